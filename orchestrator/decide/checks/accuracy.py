"""Whether a config gets more problems wrong than a control that was set the same ones."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.protocol.attempt import Answer
from agents.protocol.config import Point
from agents.protocol.speculation import speculates
from orchestrator.decide.checks.replies import Entrant, Pairing, Replies, nearest

# Refusing a sound config costs less than crowning a broken one, so this is the usual 5%, not α.
FALSE_ALARMS = 0.05


@dataclass(frozen=True, slots=True)
class Flips:
    problems: int
    """Those that both configs have a score for."""
    lost: tuple[str, ...]
    """The ids of those that only the control got right."""
    gained: tuple[str, ...]

    @property
    def p_value(self) -> float:
        return sign_test(len(self.lost), len(self.gained))


class Accuracy:
    def __init__(self, replies: Replies) -> None:
        self._replies = replies

    def is_owed(self, config: str, point: Point) -> bool:
        scored = any(problem.scorer for problem in point.problems)
        return scored and (config, point.name) not in self._replies.answers

    def alarm(self, config: str) -> str | None:
        by_control: dict[str, dict[str, Flips]] = {}
        for pairing in (p for p in self.pairings if p.config == config):
            by_control.setdefault(pairing.control, {})[pairing.point] = self.flips(pairing)
        for control, sets in by_control.items():
            for where, found in (*sets.items(), ("all sets together", pooled([*sets.values()]))):
                if is_significant(found, len(sets)):
                    return (
                        f"is less accurate than {control} on {where}: of {found.problems} problems "
                        f"it loses {len(found.lost)} and gains {len(found.gained)} "
                        f"(p = {found.p_value:.2g})"
                    )
        return None

    @cached_property
    def pairings(self) -> list[Pairing]:
        """Each config with its control on the same weights, and then with the lane's holder."""
        return [
            Pairing(point.name, name, control)
            for point in self._replies.points
            for name, config in self._replies.entrants.items()
            if (name, point.name) in self._replies.answers
            for control in self._controls(config, point.name)
        ]

    def flips(self, pairing: Pairing) -> Flips:
        answers = self._replies.answers
        return flips(
            answers[pairing.config, pairing.point], answers[pairing.control, pairing.point]
        )

    def _controls(self, config: Entrant, point: str) -> Iterator[str]:
        replies, lane = self._replies, config.lanes[point]
        # Other weights are another model, which may fairly know less.
        alike = [
            other
            for other in replies.entrants.values()
            if (other.name, point) in replies.answers
            and other.config.model.sha256 == config.config.model.sha256
        ]
        first = min(alike, key=lambda c: (speculates(c.config), c.name != config.baseline))
        if first is not config:
            plain = [c for c in alike if c.lanes[point] == lane and not speculates(c.config)]
            first = (speculates(config.config) and nearest(config, plain)) or first
            yield first.name
        holder = replies.holders[lane].config if lane in replies.holders else None
        if (
            holder
            and (holder, point) in replies.answers
            and holder not in (first.name, config.name)
        ):
            yield holder


def sign_test(losses: int, gains: int) -> float:
    """McNemar's exact test, one-sided: the chance of so many losses if flips are random."""
    flips = losses + gains
    ways: int = sum(math.comb(flips, count) for count in range(losses, flips + 1))
    return ways / (1 << flips)


def flips(ours: Sequence[Answer], control: Sequence[Answer]) -> Flips:
    theirs = {answer.problem_id: answer.correct for answer in control}
    both = [a for a in ours if a.correct is not None and theirs.get(a.problem_id) is not None]
    flipped = [answer for answer in both if answer.correct != theirs[answer.problem_id]]
    return Flips(
        problems=len(both),
        lost=tuple(answer.problem_id for answer in flipped if not answer.correct),
        gained=tuple(answer.problem_id for answer in flipped if answer.correct),
    )


def pooled(sets: Sequence[Flips]) -> Flips:
    return Flips(
        problems=sum(one.problems for one in sets),
        lost=tuple(problem for one in sets for problem in one.lost),
        gained=tuple(problem for one in sets for problem in one.gained),
    )


def is_significant(loss: Flips, sets: int) -> bool:
    """Each of several sets is tested, and so is their pool; these tests share the false alarms."""
    return loss.p_value <= FALSE_ALARMS / (sets + 1 if sets > 1 else 1)
