"""The third rung: the leader against the incumbent, on rounds that did not choose it."""

import math
from typing import Literal

from orchestrator.decide.intervals import Mean, t_quantile
from orchestrator.decide.pairs import Fit

# Dense where clear gains are proven, sparse later to save α; even, so that ABBA is complete.
LOOKS = (3, 4, 6, 8, 10, 12, 16, 20, 26, 34, 48)
# The looks overlap, so all of them at this level give a false record under once in a hundred.
ALPHA_PER_LOOK = 0.0013
# The chance, at any one pair, of abandoning a gain just large enough for the last look to prove.
HOPELESS_TAIL = 0.075
# A challenger's dip is a transient if it is this far under every trial of its opponent.
CLEARLY_SLOWER = 0.03
# From here on, pairs are too many to be alike by luck, whatever the shape of the noise.
ENOUGH_PAIRS = 10

Result = Literal["won", "ruled out", "unprovable"]


def alpha_per_look(lanes: int) -> float:
    return ALPHA_PER_LOOK / max(lanes, 1)


def provable(deviation: float, pairs: int, alpha: float) -> float:
    """The mean log gain at which so many pairs of this deviation are just proof."""
    return t_quantile(pairs - 1, alpha) * deviation / math.sqrt(pairs)


def clears_the_races_noise(gain: Mean, race: Fit, alpha: float) -> bool:
    """Where a device has two speeds, a few pairs can agree closely, and all of them be luck."""
    if gain.count >= ENOUGH_PAIRS or not race.df:
        return True
    df = race.df + gain.df
    variance = (race.df * 2 * race.deviation**2 + gain.df * gain.deviation**2) / df
    return Mean(gain.value, gain.count, math.sqrt(variance), df).low(alpha) > 0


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
