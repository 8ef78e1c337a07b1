"""Whether a config gets more problems wrong than a control that was set the same ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from agents.contract import Answer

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
        """McNemar's exact test, one-sided: the chance of so many losses if flips are random."""
        flips = len(self.lost) + len(self.gained)
        ways: int = sum(math.comb(flips, losses) for losses in range(len(self.lost), flips + 1))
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
