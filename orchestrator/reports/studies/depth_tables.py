"""Depth curves and llama-bench's tests, with configs side by side."""

from collections.abc import Callable, Iterator, Sequence

from orchestrator.reports.result import Result
from orchestrator.reports.studies.depth import AtDepth, Curve
from orchestrator.reports.studies.layout import chart, grouped, section, sentences, series, table
from orchestrator.reports.studies.sections import Cell, Chart, Part, Section, Table
from orchestrator.reports.studies.verdicts import ACROSS_LANES, gain_cell, metric_name, reasons
from orchestrator.reports.terminal import figures


def sections(curves: Sequence[Curve], results: Sequence[Result]) -> list[Section]:
    found = []
    studies = grouped(curves, lambda c: (c.device, "llama-bench" if c.llama_bench else c.name))
    for (device, name), own in studies.items():
        points = {point.workload for curve in own for point in curve.points}
        decided = [r for r in results if r.device == device and r.workload in points]
        parts = _bench(own) if own[0].llama_bench else _served(own)
        title = name if own[0].llama_bench else f"Depth · {name}"
        said = [*filter(None, map(_leads, own)), *_verdicts(decided)]
        found += section(f"{title} · {device}", *parts, sentences(said))
    return found


def _bench(curves: Sequence[Curve]) -> Iterator[Part | None]:
    configs = dict.fromkeys(curve.config for curve in curves)
    rows: dict[str, dict[str, str]] = {}
    for curve in curves:
        for point in curve.points:
            test = curve.name + (f" @ d{point.depth}" if point.depth else "")
            rows.setdefault(test, {})[curve.config] = figures.estimate(point.figure)
        if curve.decay:
            rows.setdefault(f"{curve.name} decay", {})[curve.config] = _decay(curve)
    yield table(
        ["t/s (95% interval)", *map(_header, configs)],
        [[test, *(row.get(c, figures.UNKNOWN) for c in configs)] for test, row in rows.items()],
    )
    for name, own in grouped(curves, lambda curve: curve.name).items():
        yield _chart(own, f"{name} t/s")


def _served(curves: Sequence[Curve]) -> Iterator[Part | None]:
    for metric, own in grouped(curves, lambda curve: curve.metric).items():
        label = metric_name(metric)
        yield table(
            [f"{label}\nat depth", *(_header(curve.config) for curve in own)],
            [*_rows(own, lambda p: figures.estimate(p.figure)), ["decay", *map(_decay, own)]],
        )
        yield _gains([curve for curve in own if any(p.gain for p in curve.points)], label)
        yield _chart(own, label)
    decoding = [curve for curve in curves if curve.metric == "decode_tps"]
    drafting = [curve for curve in decoding if any(point.acceptance for point in curve.points)]
    yield table(
        ["acceptance\nat depth", *(_header(curve.config) for curve in drafting)],
        _rows(drafting, lambda point: figures.share(point.acceptance)),
    )


def _gains(curves: Sequence[Curve], label: str) -> Table | None:
    def cell(point: AtDepth) -> Cell:
        return gain_cell(point.gain, beyond_noise=point.beyond_noise)

    return table(
        [
            f"gain in\n{label}",
            *(f"{c.config}\nover {c.against}{'' if c.same_lane else '*'}" for c in curves),
        ],
        _rows(curves, cell),
        footnotes=[
            "~ Inside the noise, allowing for how many depths there are."
            if _has_intervals(curves)
            else "~ Unproven: one round does not measure the noise.",
            None if all(curve.same_lane for curve in curves) else ACROSS_LANES,
        ],
    )


def _has_intervals(curves: Sequence[Curve]) -> bool:
    return any(p.gain and p.gain.low is not None for curve in curves for p in curve.points)


def _rows(curves: Sequence[Curve], cell: Callable[[AtDepth], str | Cell]) -> list[list[str | Cell]]:
    cells = [{point.depth: cell(point) for point in curve.points} for curve in curves]
    depths = sorted({depth for own in cells for depth in own})
    return [[str(depth), *(own.get(depth, figures.UNKNOWN) for own in cells)] for depth in depths]


def _header(config: str) -> str:
    return config.replace("/", "\n/")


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
    if not _has_intervals([curve]):
        gains = [point.gain.value for point in compared if point.gain]
        ends = dict.fromkeys(figures.gain(end(gains)) for end in (min, max))
        said = [" to ".join(ends), "unproven in one round"]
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
    return f"In {what}, {curve.config} against {curve.against}{mark}: {', '.join(said)}."


def _verdicts(results: Sequence[Result]) -> Iterator[str]:
    """A curve has a lane at each depth, too many to give each its sentences."""
    holders = (result for result in results if result.verdict == "record")
    total = len({result.workload for result in results})
    for (config, beaten), own in grouped(
        holders, lambda r: (r.config, bool(r.record_fate))
    ).items():
        where = figures.listed([result.workload for result in own])
        holds = "held" if beaten else "holds"
        yield f"{config} {holds} the record at {'every point' if len(own) == total else where}."
    yield from reasons([r for r in results if r.verdict == "invalid" or r.unstable])


def summaries(curves: Sequence[Curve]) -> Iterator[str]:
    falling = [c for c in curves if c.decay and c.metric == "decode_tps"]
    served = [curve for curve in falling if not curve.llama_bench] or falling
    cards = len({curve.device for curve in served})
    spans = grouped(served, lambda c: (c.device, c.name, *(end.depth for end in _ends(c))))
    for (device, _, first, last), own in spans.items():
        said = [f"{figures.gain_with_interval(c.decay)} for {c.config}" for c in own]
        where = f" on {device}" if cards > 1 else ""
        yield f"From depth {first} to {last}{where}, decode changes by {figures.listed(said, 3)}."
    # Within a lane, the verdicts have said it.
    across = [curve for curve in served if not curve.same_lane]
    yield from filter(None, map(_leads, across if len(across) <= 2 else ()))
