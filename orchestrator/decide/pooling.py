"""Many paired gains read side by side: which stand out of the noise, and what they add up to."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from statistics import fmean

from orchestrator.decide import anytime
from orchestrator.decide.intervals import TAIL, Mean


def p_value(gain: Mean) -> float:
    """Two-sided, by Student's t."""
    from scipy.special import stdtr  # Slow to import, and most commands never need it.

    if not gain.df or not gain.value:
        return 1.0
    if not gain.deviation:
        return 0.0
    return 2 * float(stdtr(gain.df, -abs(gain.value) * math.sqrt(gain.count) / gain.deviation))


def beyond_noise(
    gains: Sequence[Mean | None], extended: Sequence[bool] = (), *, with_pool: bool = False
) -> list[bool]:
    """Holm's method: where nothing differs, any cell at all is marked 1 time in 20.

    A cell that was given more rounds after it was seen is held to an extension's level. Where cells
    and their pool are both read, either can make the claim, so each has half of that chance.
    """
    ranked = sorted(
        (anytime.p_value(gain) * TAIL / anytime.ALPHA if is_extended else p_value(gain), at)
        for at, (gain, is_extended) in enumerate(zip_longest(gains, extended))
        if gain
    )
    marked, chance = [False] * len(gains), TAIL if with_pool else 2 * TAIL
    for rank, (p, at) in enumerate(ranked):
        if p > chance / (len(ranked) - rank):
            break
        marked[at] = True
    return marked


def pool(cells: Sequence[Mapping[int, float]]) -> Mean | None:
    """The mean of cells, each given as its log gains by round number.

    A round's cells share their launches, and on all cards their prompts and seeds, so the round
    stays the unit: more cells give no more degrees of freedom.
    """
    cells = [cell for cell in cells if cell]
    if not cells:
        return None
    means = [fmean(cell.values()) for cell in cells]
    # Residuals, so that a round that lacks a cell does not turn that cell's gain into noise.
    pulls: dict[int, float] = {}
    for cell, mean in zip(cells, means, strict=True):
        for number, gain in cell.items():
            pulls[number] = pulls.get(number, 0.0) + (gain - mean) / len(cell) / len(cells)
    rounds = len(pulls)
    if all(len(cell) == 1 for cell in cells):
        return Mean(fmean(means), 1)
    variance = rounds / (rounds - 1) * math.fsum(pull**2 for pull in pulls.values())
    return Mean(fmean(means), rounds, math.sqrt(variance * rounds), rounds - 1)
