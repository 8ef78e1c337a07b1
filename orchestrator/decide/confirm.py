"""The third rung: the leader against the incumbent, on rounds that did not choose it."""

import math
from typing import Literal

from orchestrator.decide.intervals import Mean, t_quantile

# Spaced by half as much again, so that each look has enough new pairs to be worth its share of α.
LOOKS = (3, 5, 8, 12, 18, 27, 40)
# The looks overlap, so seven at this level give a false record less than once in a hundred.
ALPHA_PER_LOOK = 0.0015
# The chance, at any one pair, of abandoning a gain just large enough for the last look to prove.
HOPELESS_TAIL = 0.05

Result = Literal["won", "ruled out", "unprovable"]


def alpha_per_look(lanes: int) -> float:
    return ALPHA_PER_LOOK / max(lanes, 1)


def provable(deviation: float, pairs: int, alpha: float) -> float:
    """The mean log gain at which so many pairs of this deviation are just proof."""
    return t_quantile(pairs - 1, alpha) * deviation / math.sqrt(pairs)


def judge(gain: Mean, margin: float, alpha: float) -> Result | None:
    """Judge a challenger by its paired log gains; None asks for another pair.

    Only promotion waits for a look. Giving up can't make a false record, so any pair may end it.
    """
    if gain.count < LOOKS[0]:
        return None
    if gain.count in LOOKS and gain.value >= margin and gain.low(alpha) > 0:
        return "won"
    if gain.high() < margin:
        return "ruled out"
    hopeless = gain.high(HOPELESS_TAIL) < provable(gain.deviation, LOOKS[-1], alpha)
    return "unprovable" if hopeless or gain.count >= LOOKS[-1] else None
