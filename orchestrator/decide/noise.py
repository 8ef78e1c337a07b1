"""A card's noise, from a calibration, and the smallest gain that it lets a budget prove."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from orchestrator.decide import confirm
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.intervals import TAIL, t_quantile
from orchestrator.decide.ledger import Block, counted, sheets_of
from orchestrator.model.plan import Policy

# "Provable" means promoted about nine times in ten, where the published figure can be trusted.
MISS_RATE = 0.1


@dataclass(frozen=True, slots=True)
class Noise:
    """The CV between launches and its 95% interval, as fractions; None with no two to compare."""

    cv: float | None
    low: float | None
    high: float | None
    trials: int


def noise_of(evidence: Evidence, lane_id: str) -> Noise:
    """From the spread within rounds, where identical configs met the same prompts."""
    from scipy.special import chdtri  # Slow to import, and most commands never need it.

    blocks: dict[Block, list[float]] = {}
    for cells in sheets_of(evidence)[lane_id].values():
        for reading in counted(cells):
            blocks.setdefault(reading.block, []).append(reading.score)
    trials = sum(len(scores) for scores in blocks.values())
    df = trials - len(blocks)
    if not df:
        return Noise(None, None, None, trials)
    squares = math.fsum(
        (score - math.fsum(scores) / len(scores)) ** 2
        for scores in blocks.values()
        for score in scores
    )
    # For noise this small, the deviation of the logs is the CV.
    cv, low, high = (math.sqrt(squares / x) for x in (df, chdtri(df, TAIL), chdtri(df, 1 - TAIL)))
    return Noise(cv, low, high, trials)


def smallest_provable_gain(cv: float, pairs: int, policy: Policy, lanes: int = 1) -> float | None:
    """The true gain that a confirmation of so many pairs promotes; None if it reaches no look."""
    looks = [look for look in confirm.LOOKS if look <= pairs]
    if not looks:
        return None
    count = looks[-1]
    deviation = cv * math.sqrt(2)
    error = deviation / math.sqrt(count)
    t = t_quantile(count - 1, confirm.alpha_per_look(lanes))
    z = -NormalDist().inv_cdf(MISS_RATE)
    # The estimated deviation varies as well as the mean, and with few pairs by far more.
    proof = error * (t + z * math.sqrt(1 + t**2 / (2 * (count - 1))))
    return math.expm1(max(proof, math.log1p(policy.margin) + z * error))
