"""Depth curves and llama-bench's tests, with configs side by side."""

from collections.abc import Callable, Iterator, Sequence

from orchestrator.reports.result import Result
from orchestrator.reports.studies.depth import AtDepth, Curve
from orchestrator.reports.studies.layout import chart, grouped, section, sentences, series, table
from orchestrator.reports.studies.sections import Cell, Chart, Part, Section
from orchestrator.reports.studies.verdicts import ACROSS_LANES, metric_name, reasons
from orchestrator.reports.terminal import figures

# With their intervals, no more fit in 80 columns.
_SIDE_BY_SIDE = 3


def sections(curves: Sequence[Curve], results: Sequence[Result]) -> list[Section]:
    found = []
    studies = grouped(curves, lambda c: (c.device, "llama-bench" if c.llama_bench else c.name))
    for (device, name), own in studies.items():
        points = {point.workload for curve in own for point in curve.points}
        decided = [r for r in results if r.device == device and r.workload in points]
        parts = _bench(own) if own[0].llama_bench else _served(own)
        title = name if own[0].llama_bench else f"Depth · {name}"
        said = [*filter(None, map(_leads, own)), *_verdicts(decided)]
        across = ACROSS_LANES if any(c.against and not c.same_lane for c in own) else None
        found += section(f"{title} · {device}", *parts, sentences([*said, across]))
    return found


def _bench(curves: Sequence[Curve]) -> Iterator[Part | None]:
    by_config = list(grouped(curves, lambda curve: curve.config).items())
    for at in range(0, len(by_config), _SIDE_BY_SIDE):
        shown = dict(by_config[at : at + _SIDE_BY_SIDE])
        rows: dict[str, dict[str, str]] = {}
        for curve in (curve for curve in curves if curve.config in shown):
            for point in curve.points:
                test = curve.name + (f" @ d{point.depth}" if point.depth else "")
                rows.setdefault(test, {})[curve.config] = figures.estimate(point.figure)
            if curve.decay:
                rows.setdefault(f"{curve.name} decay", {})[curve.config] = _decay(curve)
        yield table(
            ["t/s (95% interval)", *map(_header, shown)],
            [[test, *(row.get(c, figures.UNKNOWN) for c in shown)] for test, row in rows.items()],
        )
    for name, own in grouped(curves, lambda curve: curve.name).items():
        yield _chart(own, f"{name} t/s")


def _served(curves: Sequence[Curve]) -> Iterator[Part | None]:
    for metric, own in grouped(curves, lambda curve: curve.metric).items():
        label = metric_name(metric)
        yield from _tables(own, f"{label}\nat depth", lambda p: figures.estimate(p.figure), _decay)
        if compared := [curve for curve in own if curve.against]:
            yield from _tables(compared, f"gain in\n{label}", _gain, None, against=True)
        yield _chart(own, label)
    drafting = [
        c for c in curves if c.metric == "decode_tps" if any(p.acceptance for p in c.points)
    ]
    yield from _tables(
        drafting, "acceptance\nat depth", lambda p: figures.share(p.acceptance), None
    )


def _tables(
    curves: Sequence[Curve],
    label: str,
    cell: Callable[[AtDepth], str | Cell],
    decay: Callable[[Curve], str] | None,
    *,
    against: bool = False,
) -> Iterator[Part | None]:
    depths = sorted({point.depth for curve in curves for point in curve.points})
    width = _SIDE_BY_SIDE - against
    for at in range(0, len(curves), width):
        shown = curves[at : at + width]
        cells = [{point.depth: cell(point) for point in curve.points} for curve in shown]
        rows = [[str(d), *(own.get(d, figures.UNKNOWN) for own in cells)] for d in depths]
        if decay:
            rows.append(["decay", *map(decay, shown)])
        headers = [
            f"{c.config}\nover {c.against}{'' if c.same_lane else '*'}"
            if against
            else _header(c.config)
            for c in shown
        ]
        note = "~ Inside the noise, allowing for how many depths there are." if against else None
        if any(point.gain if against else point.figure for c in shown for point in c.points):
            yield table([label, *headers], rows, footnotes=[note])


def _header(config: str) -> str:
    return config.replace("/", "\n") if len(config) > len("1087 (1080–1094)") else config


def _gain(point: AtDepth) -> Cell:
    text = figures.gain_with_interval(point.gain)
    return Cell(f"{text}  ") if point.beyond_noise or not point.gain else Cell(f"{text} ~", "faint")


def _decay(curve: Curve) -> str:
    first, last = _ends(curve)
    whole = (first, last) == (curve.points[0], curve.points[-1])
    if whole or curve.decay is None:
        return figures.gain_with_interval(curve.decay)
    return f"{figures.gain(curve.decay.value)} ({first.depth}→{last.depth})"


def _ends(curve: Curve) -> tuple[AtDepth, AtDepth]:
    measured = [point for point in curve.points if point.figure]
    return measured[0], measured[-1]


def _chart(curves: Sequence[Curve], label: str) -> Chart | None:
    lines = tuple(series(c.config, ((p.depth, p.figure) for p in c.points)) for c in curves)
    return chart(Chart(f"{label} against depth", "context depth (tokens)", label, lines))


def _leads(curve: Curve) -> str | None:
    compared = [point for point in curve.points if point.gain]
    if not compared:
        return None
    what = curve.name if curve.llama_bench else metric_name(curve.metric).removesuffix(" t/s")
    clear = (point for point in compared if point.beyond_noise)
    sides = grouped(clear, lambda p: "ahead" if p.gain and p.gain.value > 0 else "behind")
    if len(curve.points) == 1:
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
    mark = "" if curve.same_lane else "*"
    return f"In {what}, {curve.config} against {curve.against}{mark}: {', '.join(said)}."


def _verdicts(results: Sequence[Result]) -> Iterator[str]:
    """A curve has a lane at each depth, too many to give each its sentences."""
    holders = (result for result in results if result.verdict == "record")
    total = len({result.workload for result in results})
    for config, own in grouped(holders, lambda result: result.config).items():
        where = figures.listed([result.workload for result in own])
        yield f"{config} holds the record at {'every point' if len(own) == total else where}."
    yield from reasons([r for r in results if r.verdict == "invalid" or r.unstable])


def summaries(curves: Sequence[Curve]) -> Iterator[str]:
    falling = [c for c in curves if c.decay and c.metric == "decode_tps"]
    served = [curve for curve in falling if not curve.llama_bench] or falling
    cards = len({curve.device for curve in served})
    spans = grouped(served, lambda c: (c.device, c.name, *(end.depth for end in _ends(c))))
    for (device, _, first, last), own in spans.items():
        said = [f"{figures.gain(c.decay.value)} for {c.config}" for c in own if c.decay]
        where = f" on {device}" if cards > 1 else ""
        yield f"From depth {first} to {last}{where}, decode changes by {figures.listed(said, 3)}."
