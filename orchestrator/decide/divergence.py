"""Where greedy output leaves plain decoding's, and whether rounding can explain it."""

from dataclasses import dataclass
from typing import Literal

from agents.contract import Transcript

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
