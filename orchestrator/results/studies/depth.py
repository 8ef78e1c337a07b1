"""Prefill and decode against the depth of the context, from llama-server or llama-bench."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from agents.protocol.config import Metric, Point
from agents.system.frozen import Frozen
from orchestrator.decide.intervals import Mean
from orchestrator.decide.pooling import beyond_noise
from orchestrator.model import figures
from orchestrator.model.figures import Estimate
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.results.footing import Footing, footings_of, reading
from orchestrator.results.measured import Measured, as_gain
from orchestrator.results.result import Result, Results
from orchestrator.results.short_names import shared_parts, short_names

_SERVED: tuple[Metric, ...] = ("prefill_tps", "decode_tps")
# A smaller change in acceptance moves the speed by a few percent at most.
_TELLING_ACCEPTANCE = 0.05


class AtDepth(Frozen):
    workload: str
    depth: int
    figure: Estimate | None
    acceptance: float | None
    gain: Estimate | None
    """Over the curve's `against`, paired."""
    beyond_noise: bool
    """Allowing for how many depths there are."""
    scaled: bool = False


class Curve(Frozen):
    device: str
    name: str
    """The workload without its depth; for llama-bench, the test, such as pp512."""
    llama_bench: bool
    config: str
    metric: Metric
    points: tuple[AtDepth, ...]
    """By rising depth."""
    decay: Estimate | None
    """From its first measured point to its last."""
    against: str | None
    """Its baseline; for a second model, its counterpart on the first."""
    same_lane: bool
    model: str | None = None


def curves_of(measured: Measured, results: Results) -> Iterator[Curve]:
    def shape(point: Point) -> tuple[str, str]:
        workload = measured.plan.origins[point.name].workload
        return workload, point.model_dump_json(exclude={"name", "depth", "problems"})

    footings = footings_of(measured, results)
    for points in grouped(measured.plan.points, shape).values():
        first = points[0]
        if len(points) < 2 and not first.llama_bench:
            continue
        names = [point.name for point in sorted(points, key=lambda point: point.depth)]
        rows = (r for name in names for (_, point), r in results.items() if point == name)
        by_config = grouped(rows, lambda result: result.config)
        metrics = [first.metric] if first.llama_bench else dict.fromkeys([*_SERVED, first.metric])
        for metric in metrics:
            for own in by_config.values():
                against = _against(measured, own[0], list(by_config))
                curve = _curve(measured, footings, first, own, metric, against)
                if any(point.figure for point in curve.points):
                    yield curve


def _against(measured: Measured, result: Result, configs: Sequence[str]) -> str | None:
    if result.baseline in configs and result.baseline != result.config:
        return result.baseline
    is_own = not measured.past.config(result.config).is_brought_in
    return configs[0] if is_own and result.config != configs[0] else None


def _name(measured: Measured, point: Point) -> str:
    if point.llama_bench:
        return f"pp{point.prompt_tokens}" if point.prompt_tokens else f"tg{point.tokens}"
    return measured.plan.origins[point.name].name_without("depth")


def _curve(
    measured: Measured,
    footings: Mapping[str, Footing],
    point: Point,
    results: Sequence[Result],
    metric: Metric,
    against: str | None,
) -> Curve:
    read = reading(metric)
    rows = [(footings[result.workload], result.config) for result in results]
    speeds = [footing.figure(config, read) for footing, config in rows]
    gains = [footing.gain(config, against, metric) if against else None for footing, config in rows]
    logs = [
        {t.block[0]: math.log(value) for t in footing.own_trials(config) if (value := read(t))}
        for footing, config in rows
    ]
    extended = [measured.is_extended(result.config, result.workload) for result in results]
    first = results[0]
    return Curve(
        device=measured.device,
        name=_name(measured, point),
        llama_bench=point.llama_bench is not None,
        config=first.config,
        model=first.model,
        metric=metric,
        points=tuple(
            AtDepth(
                workload=result.workload,
                depth=result.depth,
                figure=figure,
                acceptance=result.shown.acceptance,
                gain=as_gain(mean),
                beyond_noise=marked,
                scaled=result.shown.scaled,
            )
            for result, figure, mean, marked in zip(
                results, speeds, gains, beyond_noise(gains, extended), strict=True
            )
        ),
        decay=_decay([speed for speed in speeds if speed], [own for own in logs if own]),
        against=against,
        same_lane=against is None or measured.lane(against, first.workload) == first.lane,
    )


def _decay(speeds: Sequence[Estimate], logs: Sequence[dict[int, float]]) -> Estimate | None:
    """Always the ratio of the two figures; it has an interval if they share their rounds."""
    if len(speeds) < 2:
        return None
    change = math.log(speeds[-1].value / speeds[0].value)
    first, last = logs[0], logs[-1]
    if first.keys() != last.keys():
        return Estimate(math.expm1(change))
    paired = Mean.of([last[number] - first[number] for number in first])
    return replace(paired, value=change).as_gain()


def has_intervals(curves: Sequence[Curve]) -> bool:
    return any(p.gain and p.gain.low is not None for curve in curves for p in curve.points)


def measured_ends(curve: Curve) -> tuple[AtDepth, AtDepth]:
    measured = [point for point in curve.points if point.figure]
    return measured[0], measured[-1]


def lead_of(curve: Curve, names: Mapping[str, str] | None = None) -> str | None:
    compared = [point for point in curve.points if point.gain]
    if not compared:
        return None
    what = curve.name if curve.llama_bench else METRICS[curve.metric].label.removesuffix(" t/s")
    clear = (point for point in compared if point.beyond_noise)
    sides = grouped(clear, lambda p: "ahead" if p.gain and p.gain.value > 0 else "behind")
    if not has_intervals([curve]):
        gains = [point.gain.value for point in compared if point.gain]
        said = [figures.gain_span(gains), "unproven in one round"]
    elif len(curve.points) == 1:
        said = [figures.gain_with_interval(compared[0].gain), *(sides or ["within noise"])]
    else:
        said = [
            f"{side} at every depth"
            if len(points) == len(compared)
            else f"{side} at {figures.listed([str(point.depth) for point in points])}"
            for side, points in sides.items()
        ]
        if not all(point.beyond_noise for point in compared):
            said.append(f"within noise {'elsewhere' if said else 'at every depth'}")
    mark = "" if curve.same_lane else " (in another lane)"
    ours, theirs = ((names or {}).get(name, name) for name in (curve.config, curve.against or ""))
    return f"In {what}, against {theirs}{mark}, {ours} is {', '.join(said)}."


def summaries(curves: Sequence[Curve]) -> Iterator[str]:
    falling = [c for c in curves if c.decay and c.metric == "decode_tps"]
    served = [curve for curve in falling if not curve.llama_bench] or falling
    models = {curve.config: curve.model for curve in served}
    names = short_names(models)
    # A model's name alone would blame it for what its config does.
    shared = "/".join(shared_parts(models)) if list(names.values()) != list(names) else ""
    cards = len({curve.device for curve in served})
    spans = grouped(served, lambda c: (c.device, c.name, *(end.depth for end in measured_ends(c))))
    for (device, name, first, last), own in spans.items():
        said = [f"{figures.gain_with_interval(c.decay)} for {names[c.config]}" for c in own]
        where = f" at {name}" * (len({c.name for c in served}) > 1) + f" on {device}" * (cards > 1)
        where += f" with {shared}" * bool(shared)
        yield (
            f"From depth {first} to {last}{where}, decode changes by {figures.listed(said, 3)}"
            f"{_doubt(own)}.{_drafts(own, names)}"
        )
    # Within a lane, the verdicts have said it.
    across = [curve for curve in served if not curve.same_lane]
    yield from filter(None, (lead_of(curve, names) for curve in across if len(across) <= 2))


def _doubt(curves: Sequence[Curve]) -> str:
    bare = [curve for curve in curves if curve.decay and curve.decay.low is None]
    if not bare:
        return ""
    if len(bare) < len(curves):
        return ", unproven where it has no interval"
    ends = (end.figure for curve in bare for end in measured_ends(curve))
    return ", unproven" + " in one round" * all(end and end.low is None for end in ends)


def _drafts(curves: Sequence[Curve], names: Mapping[str, str]) -> str:
    """Each depth has its own text, which may be easier or harder to draft."""
    said = []
    for curve in curves:
        first, last = (end.acceptance for end in measured_ends(curve))
        if first is not None and last is not None and abs(last - first) >= _TELLING_ACCEPTANCE:
            said.append(
                f"from {figures.share(first)} to {figures.share(last)} for {names[curve.config]}"
            )
    listed = figures.listed(said, 3)
    return listed and f" That includes the drafter's acceptance, which goes {listed}."
