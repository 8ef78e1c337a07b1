"""A t-test that may be looked at after every pair, for ever, and stopped whenever one likes.

It is the Bayes factor of a normal prior on the gain, one deviation wide. Where there is no gain,
that is a fair bet, and by Ville's inequality it ever reaches 1/p with a chance of at most p.
"""

import math

from orchestrator.decide.intervals import Mean

# For all of an experiment's extensions together, in each direction. A first pass leaves this much
# of its one false record in a hundred unspent, because it gives up early on most luck.
ALPHA = 0.003


def tail(pairs: int, alpha: float) -> float:
    """The ordinary one-sided level that so many pairs must reach; 0 if they are too few."""
    from scipy.special import stdtr  # Slow to import, and most commands never need it.

    ratio = (math.sqrt(1 + pairs) / (2 * alpha)) ** (2 / pairs)
    if ratio >= 1 + pairs:
        return 0.0
    t = math.sqrt((pairs - 1) * (ratio - 1) / (1 - ratio / (1 + pairs)))
    return float(stdtr(pairs - 1, -t))


def p_value(gain: Mean) -> float:
    """Two-sided."""
    if gain.count < 2 or not gain.value:
        return 1.0
    pairs = gain.count
    noise, signal = (pairs - 1) * gain.deviation**2, pairs * gain.value**2
    ratio = (noise + signal / (1 + pairs)) / (noise + signal)
    return min(1.0, math.sqrt(1 + pairs) * math.pow(ratio, pairs / 2))
