"""A comparison of two builds, worded."""

from collections.abc import Iterator, Sequence

from orchestrator.reports.result import Result
from orchestrator.reports.studies.comparison import Change, Comparison, Delta
from orchestrator.reports.studies.layout import (
    chart,
    grouped,
    section,
    sentences,
    series,
    table,
    without_axis,
)
from orchestrator.reports.studies.sections import Cell, Chart, Section, Table
from orchestrator.reports.studies.verdicts import gain_cell, reasons
from orchestrator.reports.terminal import figures


def sections(comparison: Comparison, results: Sequence[Result]) -> list[Section]:
    found = []
    for device, on_card in grouped(comparison.cells, lambda cell: cell.device).items():
        tables = []
        for pooled in (row for row in comparison.by_table if row.device == device):
            own = [cell for cell in on_card if cell.config == pooled.config]
            rows = [*zip(_labels(own), own, strict=True), *[("pooled", pooled)] * (len(own) > 1)]
            heading = "\n".join(filter(None, [pooled.model, pooled.config]))
            tables.append(_table(heading, rows))
        decided = [
            result
            for result in results
            if result.device == device
            if result.verdict in ("invalid", "record") or result.record_id or result.unstable
        ]
        found += section(
            f"{comparison.head} against {comparison.base} · {device}",
            *tables,
            *_charts(on_card),
            sentences(reasons(decided)),
        )
    rows = [(f"temperature {row.temperature:g}", row) for row in comparison.by_temperature]
    rows = rows if len(comparison.cells) > len(rows) else []
    count = comparison.overall.cells
    note = (
        f"Intervals are 95%. ~ marks what is inside the noise, allowing for how many are read side "
        f"by side: {figures.counted(count, 'cell')}, or a pool's rows. More `rounds` narrow it."
    )
    pools = _table("pool", [*rows, ("every cell", comparison.overall)], note) if count else None
    return found + section("Pooled over cards and models", pools)


def _labels(cells: Sequence[Delta]) -> list[str]:
    """The temperature alone, where nothing else varies."""
    names = [cell.workload or "" for cell in cells]
    if len({cell.temperature for cell in cells}) == len(cells) > 1:
        rest = {without_axis(name, "temperature") for name in names}
        if len(rest) == 1:
            return [f"temperature {cell.temperature:g}" for cell in cells]
    return names


def _table(
    heading: str, rows: Sequence[tuple[str, Delta]], note: str | None = None
) -> Table | None:
    speed = "Δ speed" if any(row.metric == "ttft_ms" for _, row in rows) else "Δ t/s"
    return table(
        [heading, "Δ accepted length", speed],
        [[label, _cell(row.accepted_length), _cell(row.speed)] for label, row in rows],
        footnotes=[note],
    )


def _cell(change: Change | None) -> Cell:
    if change is None:
        return Cell(figures.UNKNOWN)
    return gain_cell(change.gain, beyond_noise=change.beyond_noise)


def _charts(cells: Sequence[Delta]) -> Iterator[Chart | None]:
    def line(cell: Delta) -> str:
        rest = without_axis(cell.workload or "", "temperature")
        return f"{cell.config} · {rest}"

    lines = grouped(cells, line)
    for label in ("Δ accepted length", "Δ t/s"):
        drawn = tuple(
            series(
                name,
                (
                    (cell.temperature or 0.0, change.gain)
                    for cell in own
                    if (change := cell.speed if label == "Δ t/s" else cell.accepted_length)
                ),
            )
            for name, own in lines.items()
        )
        yield chart(Chart(f"{label} against temperature", "temperature", label, drawn, "gain"))


def _doubt(change: Change) -> str:
    if change.gain.low is None:
        return ", unproven in one round"
    return "" if change.beyond_noise else ", within noise"


def summaries(comparison: Comparison) -> Iterator[str]:
    overall = comparison.overall
    changes = (("accepted length", overall.accepted_length), ("speed", overall.speed))
    said = [
        f"{name} by {figures.gain_with_interval(change.gain)}{_doubt(change)}"
        for name, change in changes
        if change
    ]
    if not said:
        return
    cells = figures.counted(overall.cells, "cell")
    yield (
        f"Over {cells}, {comparison.head} against {comparison.base} changes {', and '.join(said)}."
    )
    if overall.cells > 1 and overall.speed and overall.speed.gain.low is not None:
        clear = [c.speed.gain.value for c in comparison.cells if c.speed and c.speed.beyond_noise]
        faster = sum(gain > 0 for gain in clear)
        yield (
            f"Cell by cell, it is faster in {faster}, slower in {len(clear) - faster} and inside "
            f"the noise in {overall.cells - len(clear)}."
        )
