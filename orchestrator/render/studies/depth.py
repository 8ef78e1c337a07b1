"""Depth curves and llama-bench's tests, with configs side by side."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Block, Section, section, sentences
from orchestrator.render.cells import Cell
from orchestrator.render.charts.kinds import Chart, chart, series
from orchestrator.render.studies.verdicts import ACROSS_LANES, gain_cell, reasons
from orchestrator.render.tables import Row, Table, table
from orchestrator.results.result import Result
from orchestrator.results.studies.depth import AtDepth, Curve, has_intervals, lead_of, measured_ends


def depth_sections(curves: Sequence[Curve], results: Sequence[Result]) -> list[Section]:
    found = []
    studies = grouped(curves, lambda c: (c.device, "llama-bench" if c.llama_bench else c.name))
    for (device, name), own in studies.items():
        points = {point.workload for curve in own for point in curve.points}
        decided = [r for r in results if r.device == device and r.workload in points]
        parts = _bench(own) if own[0].llama_bench else _served(own)
        title = name if own[0].llama_bench else f"Depth · {name}"
        said = [*filter(None, map(lead_of, own)), *_verdicts(decided)]
        found += section(f"{title} · {device}", *parts, sentences(said))
    return found


def _bench(curves: Sequence[Curve]) -> Iterator[Block | None]:
    configs = dict.fromkeys(curve.config for curve in curves)
    rows: dict[str, dict[str, Cell]] = {}
    for curve in curves:
        for point in curve.points:
            test = curve.name + (f" @ d{point.depth}" if point.depth else "")
            rows.setdefault(test, {})[curve.config] = cells.number(point.figure)
        if curve.decay:
            rows.setdefault(f"{curve.name} decay", {})[curve.config] = _decay(curve)
    yield table(
        ["t/s (95% interval)", *map(_header, configs)],
        [[test, *(row.get(c) for c in configs)] for test, row in rows.items()],
        footnotes=_notes(curves),
    )
    for name, own in grouped(curves, lambda curve: curve.name).items():
        yield _chart(own, f"{name} t/s")


def _served(curves: Sequence[Curve]) -> Iterator[Block | None]:
    for metric, own in grouped(curves, lambda curve: curve.metric).items():
        label = METRICS[metric].label
        yield table(
            [f"{label}\nat depth", *(_header(curve.config) for curve in own)],
            [*_rows(own, lambda p: cells.number(p.figure)), ["decay", *map(_decay, own)]],
            footnotes=_notes(own),
        )
        yield _gains([curve for curve in own if any(p.gain for p in curve.points)], label)
        yield _chart(own, label)
    decoding = [curve for curve in curves if curve.metric == "decode_tps"]
    drafting = [curve for curve in decoding if any(point.acceptance for point in curve.points)]
    yield table(
        ["acceptance\nat depth", *(_header(curve.config) for curve in drafting)],
        _rows(drafting, lambda point: cells.share(point.acceptance)),
    )


def _notes(curves: Sequence[Curve]) -> Iterator[str]:
    if any(curve.decay for curve in curves):
        yield "Decay is the change from the shallowest depth to the deepest."


def _gains(curves: Sequence[Curve], label: str) -> Table | None:
    def cell(point: AtDepth) -> Cell:
        return gain_cell(point.gain, beyond_noise=point.beyond_noise)

    doubt = "~ This gain could be noise, given how many depths are compared."
    if not has_intervals(curves):
        doubt = "~ This gain is unproven, because one round does not measure the noise."
    return table(
        [
            f"gain in\n{label}",
            *(f"{c.config}\nover {c.against}{'' if c.same_lane else '*'}" for c in curves),
        ],
        _rows(curves, cell),
        footnotes=[
            doubt if any(p.gain and not p.beyond_noise for c in curves for p in c.points) else None,
            None if all(curve.same_lane for curve in curves) else ACROSS_LANES,
        ],
    )


def _rows(curves: Sequence[Curve], cell: Callable[[AtDepth], Cell]) -> list[Row]:
    columns = [{point.depth: cell(point) for point in curve.points} for curve in curves]
    depths = sorted({depth for own in columns for depth in own})
    return [[cells.fixed(depth), *(own.get(depth) for own in columns)] for depth in depths]


def _header(config: str) -> str:
    return config.replace("/", "\n/")


def _decay(curve: Curve) -> Cell:
    first, last = measured_ends(curve)
    whole = (first, last) == (curve.points[0], curve.points[-1])
    if whole or curve.decay is None:
        return cells.gain(curve.decay)
    return replace(cells.gain(curve.decay), interval=f"({first.depth}→{last.depth})")


def _chart(curves: Sequence[Curve], label: str) -> Chart | None:
    lines = tuple(series(c.config, ((p.depth, p.figure) for p in c.points)) for c in curves)
    return chart(Chart(f"{label} against depth", "context depth (tokens)", label, lines))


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
