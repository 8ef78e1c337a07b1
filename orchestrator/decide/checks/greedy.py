"""Where greedy output leaves plain decoding's, and whether rounding can explain it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from agents.protocol.attempt import Transcript
from agents.protocol.config import Point
from agents.protocol.speculation import speculates
from orchestrator.decide.checks.replies import Entrant, Pairing, Replies, nearest

Finding = Literal["identical", "near-tie", "wide gap", "unknown"]


@dataclass(frozen=True, slots=True)
class Divergence:
    finding: Finding
    token: int | None = None
    """The first that differs, from 0. What follows it says nothing: the two texts have parted."""
    char: int | None = None
    top2_gap_nats: float | None = None
    """Between plain decoding's choice there and its runner-up."""
    taken_gap_nats: float | None = None
    """Down to the token that was taken instead. For one beyond those listed, its lower bound."""


class Greedy:
    def __init__(self, replies: Replies) -> None:
        self._replies = replies

    def is_owed(self, config: str, point: Point) -> bool:
        return (config, point.name) not in self._replies.transcripts and any(
            pairing.point == point.name and config in (pairing.config, pairing.control)
            for pairing in self.pairings
        )

    def alarm(self, config: str) -> str | None:
        for pairing in (p for p in self.pairings if p.config == config):
            for transcript, found in self.divergences(pairing):
                if found.finding == "wide gap":
                    prompt = transcript.problem_id or transcript.prompt_class
                    return (
                        f"leaves the greedy output of {pairing.control} at {pairing.point} "
                        f"({prompt}, character {found.char}), for a token at least "
                        f"{found.taken_gap_nats:.2f} nats less likely"
                    )
        return None

    @cached_property
    def pairings(self) -> list[Pairing]:
        """Each speculative config with the plain one of its lane that is most like it.

        Transcripts are greedy at any point, so a workload's cheapest point speaks for the rest.
        """
        replies = self._replies
        if replies.wide_gap_nats is None:
            return []
        served = [point for point in replies.points if not point.llama_bench]
        found: dict[object, Pairing] = {}
        for point in sorted(served, key=lambda p: (p.depth, p.concurrency, p.temperature)):
            entered = [c for c in replies.entrants.values() if point.name in c.lanes]
            plain = [
                c
                for c in entered
                if not speculates(c.config)
                and (not (c.refused or c.failed) or (c.name, point.name) in replies.transcripts)
            ]
            for config in (c for c in entered if speculates(c.config) and not c.refused):
                key = config.name, replies.workloads[point.name], point.thinking
                alike = [c for c in plain if c.lanes[point.name] == config.lanes[point.name]]
                if key not in found and (control := nearest(config, alike)):
                    found[key] = Pairing(point.name, config.name, control.name)
        return list(found.values())

    def nearest_plain(self, config: str, point: str) -> Entrant | None:
        """What a speculative config gains over."""
        entrants = self._replies.entrants
        own = entrants[config]
        rivals = (c for c in entrants.values() if c.lanes.get(point) == own.lanes.get(point))
        plain = (rival for rival in rivals if not rival.refused and not speculates(rival.config))
        return nearest(own, plain) if speculates(own.config) else None

    def divergences(self, pairing: Pairing) -> list[tuple[Transcript, Divergence]]:
        transcripts, wide_gap = self._replies.transcripts, self._replies.wide_gap_nats or 0.0
        plain = {t.prompt_sha256: t for t in transcripts.get((pairing.control, pairing.point), ())}
        return [
            (ours, divergence(ours, plain[ours.prompt_sha256], wide_gap))
            for ours in transcripts.get((pairing.config, pairing.point), ())
            if ours.prompt_sha256 in plain
        ]


def divergence(ours: Transcript, plain: Transcript, wide_gap_nats: float) -> Divergence:
    """Judged by the token that was taken: a near-tie with some other token excuses nothing."""
    if ours.token_ids == plain.token_ids:
        return Divergence("identical")
    token = _shared(ours.token_ids, plain.token_ids)
    char = _shared(ours.text, plain.text)
    rivals = plain.rivals[token] if token < len(plain.rivals) else ()
    if not rivals:
        return Divergence("unknown", token, char)
    top2 = rivals[0][1]
    stopped_short = token == len(ours.token_ids)
    listed = None if stopped_short else dict(rivals).get(ours.token_ids[token])
    gap = listed if listed is not None else top2 if stopped_short else rivals[-1][1]
    finding: Finding = "unknown" if listed is None else "near-tie"
    return Divergence("wide gap" if gap > wide_gap_nats else finding, token, char, top2, gap)


def _shared(ours: tuple[int, ...] | str, theirs: tuple[int, ...] | str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    return next(differing, min(len(ours), len(theirs)))
