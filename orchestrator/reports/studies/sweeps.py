"""Speed and acceptance against a swept number."""

from collections.abc import Iterator, Sequence

from agents.contract import Metric
from agents.frozen import Frozen
from orchestrator.decide.steps import Estimate
from orchestrator.reports.measured import Measured
from orchestrator.reports.result import Results
from orchestrator.reports.studies.layout import as_number, chart, grouped, series
from orchestrator.reports.studies.sections import Chart, Level
from orchestrator.reports.studies.verdicts import metric_name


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
    baseline_value: float | None
    """Where the baseline is not itself on the curve."""


def sweeps_of(measured: Measured, results: Results) -> Iterator[Sweep]:
    planned = {config.name: config for config in measured.plan.configs}
    curves: dict[tuple[str, str, str], list[SweptValue]] = {}
    for (config, point), result in results.items():
        for axis, label in planned[config].swept.items() if config in planned else ():
            if (value := as_number(label)) is not None and result.figure:
                name = f"{config}/".replace(f"/{axis}={label}/", "/").removesuffix("/")
                curves.setdefault((point, axis, name), []).append(
                    SweptValue(
                        config=config,
                        value=value,
                        figure=result.figure,
                        acceptance=result.acceptance,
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
                baseline_value=baseline.value if baseline else None,
            )


def charts(sweeps: Sequence[Sweep]) -> Iterator[Chart | None]:
    """Of one point on one model of card."""
    for axis, own in grouped(sweeps, lambda sweep: sweep.axis).items():
        label = metric_name(own[0].metric)
        levels = {s.baseline: s.baseline_value for s in own}
        yield chart(
            Chart(
                f"{label} against {axis}",
                axis,
                label,
                tuple(series(s.name, ((v.value, v.figure) for v in s.values)) for s in own),
                levels=tuple(Level(name, y) for name, y in levels.items() if name and y),
            )
        )
        yield chart(
            Chart(
                f"acceptance against {axis}",
                axis,
                "drafted tokens accepted",
                tuple(series(s.name, ((v.value, v.acceptance) for v in s.values)) for s in own),
                y_unit="share",
            )
        )
