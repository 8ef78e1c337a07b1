"""Dips in imported figures, by the rules for trials.

Repetitions within one process say nothing of the noise between trials, so there is no pooled noise
to go by: as in an experiment that has only begun, only a gross fall is a dip.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from orchestrator.decide.dips import allowance, gaps
from orchestrator.exchange.repeats import slot_of
from orchestrator.model.imported import Figure, ImportedMeasurement


def dipping_samples(figure: Figure) -> tuple[float, ...]:
    """A long wait for the first token is usually a warm-up, so only rates are judged."""
    if len(figure.samples) < 2 or not figure.metric.endswith("_tps"):
        return ()
    paces = sorted(map(math.log, figure.samples))
    # Every sample in the lower half has this as its siblings' median.
    lowest_healthy = median(paces[1:]) - allowance(gaps(paces), None)
    return tuple(sample for sample in figure.samples if math.log(sample) < lowest_healthy)


def with_dips_on_curves(measurements: Sequence[ImportedMeasurement]) -> list[ImportedMeasurement]:
    """Mark those of one file that lie far under both of their neighbours in depth."""
    curves: dict[tuple[str, int], list[int]] = defaultdict(list)
    passes: Counter[tuple[str, int]] = Counter()
    for at, measurement in enumerate(measurements):
        curve = slot_of(measurement.model_copy(update={"depth": 0}))
        # A sweep that the file holds twice is two curves.
        passes[curve, measurement.depth] += 1
        curves[curve, passes[curve, measurement.depth]].append(at)
    marked = list(measurements)
    for places in curves.values():
        places.sort(key=lambda at: measurements[at].depth)
        for three in zip(places, places[1:], places[2:], strict=False):
            before, value, after = (measurements[at].figures[0].value for at in three)
            if math.log(min(before, after)) - math.log(value) > allowance((), None):
                at = three[1]
                marked[at] = marked[at].model_copy(update={"dip_between": (before, after)})
    return marked


def has_dip(measurement: ImportedMeasurement) -> bool:
    leading = (figure for figure in measurement.figures if figure.headline)
    return bool(measurement.dip_between) or any(map(dipping_samples, leading))
