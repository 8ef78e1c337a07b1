"""Depth curves and llama-bench's tests, with configs side by side."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import fmean

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Block, Section, section, sentences
from orchestrator.render.cells import Cell
from orchestrator.render.charts.kinds import Chart, chart, series
from orchestrator.render.studies.overview import title_of, varying
from orchestrator.render.studies.verdicts import ACROSS_LANES, gain_cell, reasons
from orchestrator.render.tables import Row, Table, table
from orchestrator.results.result import Result
from orchestrator.results.short_names import shared_parts, short_names
from orchestrator.results.studies.depth import AtDepth, Curve, has_intervals, lead_of, measured_ends

# A wider table keeps its best columns.
_MOST_CURVES = 4


def depth_overview(every: Sequence[Curve]) -> list[Section]:
    """For the answer: a few curves in one table."""
    deep = [curve for curve in every if len(curve.points) > 1]
    curves = [curve for curve in deep if not curve.llama_bench] or deep
    if not curves:
        return []
    rest = None
    if len(curves) > _MOST_CURVES:
        rest = "The details have the other curves."
        curves = _fastest([c for c in curves if c.metric != "prefill_tps"] or curves)
    # Decode first, as it is what most people ask about.
    curves.sort(key=lambda curve: curve.metric == "prefill_tps")
    kinds = [[getattr(curve, key) for curve in curves] for key in ("name", "config", "device")]
    models = {curve.config: curve.model for curve in curves}
    short = short_names(models)
    kinds[1] = [short[curve.config] for curve in curves]
    headers = []
    for curve, *names in zip(curves, *map(varying, kinds), strict=True):
        lines = [_header(name) for name in names if name]
        headers.append("\n".join([*lines, METRICS[curve.metric].label]))
    rows = _rows(curves, lambda point: cells.number(point.figure and point.figure.value))
    rows.append(["decay", *(cells.gain(c.decay and c.decay.value) for c in curves)])
    return section(
        title_of(["Depth"], ["/".join(shared_parts(models))], *kinds),
        table(["depth", *headers], rows, footnotes=[rest, *_bench_notes(every)]),
    )


def _bench_notes(curves: Sequence[Curve]) -> list[str]:
    """llama-bench's tests at a single depth, which every report on a new model begins with."""
    flat = [c for c in curves if c.llama_bench and len(c.points) == 1]
    devices = varying([curve.device for curve in flat])
    short = short_names({curve.config: curve.model for curve in flat})
    by_config = grouped(zip(flat, devices, strict=True), lambda p: (short[p[0].config], p[1]))
    return [
        f"llama-bench, {' on '.join(filter(None, who))}: "
        + ", ".join(f"{c.name} {figures.estimate(c.points[0].figure)} t/s" for c, _ in own)
        + "."
        for who, own in by_config.items()
    ][:_MOST_CURVES]


def _fastest(curves: Sequence[Curve]) -> list[Curve]:
    """Of each card and workload: the base, the best, the next best, as far as there is room."""

    def score(curve: Curve) -> tuple[bool, float]:
        scores = (METRICS[curve.metric].score(p.figure.value) for p in curve.points if p.figure)
        return curve.against is None, fmean(scores)

    rivals = grouped(curves, lambda curve: (curve.device, curve.name, curve.metric)).values()
    ranked = zip_longest(*(sorted(own, key=score, reverse=True) for own in rivals))
    kept = list(filter(None, chain(*ranked)))[:_MOST_CURVES]
    return [curve for curve in curves if curve in kept]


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
