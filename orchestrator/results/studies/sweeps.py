"""Speed and acceptance against a swept number."""

import math
from collections import Counter
from collections.abc import Iterator

from agents.protocol.config import Metric
from agents.system.frozen import Frozen
from orchestrator.model.figures import Estimate, Speed
from orchestrator.results.measured import Measured
from orchestrator.results.result import Results


class SweptValue(Frozen):
    config: str
    value: float
    figure: Estimate
    acceptance: float | None


class Sweep(Frozen):
    """Configs that differ in one number alone."""

    device: str
    workload: str
    metric: Metric
    axis: str
    name: str
    values: tuple[SweptValue, ...]
    baseline: str | None
    baseline_value: Speed | None
    """Where the baseline is not itself on the curve."""


def sweeps_of(measured: Measured, results: Results) -> Iterator[Sweep]:
    curves: dict[tuple[str, str, str], list[SweptValue]] = {}
    # A value that is swept twice gives two configs of one origin.
    repeats: Counter[tuple[str, str]] = Counter()
    for (config, point), result in results.items():
        origin = measured.past.config(config).origin
        repeats[alike := (point, origin.model_dump_json())] += 1
        for axis, label in origin.swept.items():
            if (value := as_number(label)) is not None and result.figure:
                name = origin.name_without(axis, repeats[alike])
                curves.setdefault((point, axis, name), []).append(
                    SweptValue(
                        config=config,
                        value=value,
                        figure=result.figure,
                        acceptance=result.shown.acceptance,
                    )
                )
    for (point, axis, name), values in curves.items():
        first = results[values[0].config, point]
        apart = first.baseline not in {value.config for value in values}
        baseline = results.get((first.baseline or "", point)) if apart else None
        if len(values) > 1:
            yield Sweep(
                device=measured.device,
                workload=point,
                metric=first.metric,
                axis=axis,
                name=name,
                values=tuple(sorted(values, key=lambda value: value.value)),
                baseline=first.baseline,
                baseline_value=baseline.figure.value if baseline and baseline.figure else None,
            )


def as_number(label: str) -> float | None:
    """A swept value, if it has a place on an axis."""
    try:
        return float(label) if math.isfinite(float(label)) else None
    except ValueError:
        return None
