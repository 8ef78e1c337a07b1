"""A comparison of two builds, worded."""

from collections.abc import Iterator, Sequence

from orchestrator.model import figures
from orchestrator.model.metrics import METRICS
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.cells import Cell
from orchestrator.render.charts.kinds import Chart, chart, series
from orchestrator.render.studies.verdicts import gain_cell, reasons
from orchestrator.render.tables import Table, table
from orchestrator.results.measured import grouped
from orchestrator.results.result import Result
from orchestrator.results.studies.comparison import Change, Comparison, Delta


def comparison_sections(comparison: Comparison, results: Sequence[Result]) -> list[Section]:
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
        rest = {cell.at_any_temperature for cell in cells}
        if len(rest) == 1:
            return [f"temperature {cell.temperature:g}" for cell in cells]
    return names


def _table(
    heading: str, rows: Sequence[tuple[str, Delta]], note: str | None = None
) -> Table | None:
    speed = (
        "Δ speed"
        if any(row.metric and METRICS[row.metric].unit != "t/s" for _, row in rows)
        else "Δ t/s"
    )
    return table(
        [heading, "Δ accepted length", speed],
        [[label, _cell(row.accepted_length), _cell(row.speed)] for label, row in rows],
        footnotes=[note],
    )


def _cell(change: Change | None) -> Cell:
    if change is None:
        return gain_cell(None, beyond_noise=False)
    return gain_cell(change.gain, beyond_noise=change.beyond_noise)


def _charts(cells: Sequence[Delta]) -> Iterator[Chart | None]:
    def line(cell: Delta) -> str:
        return f"{cell.config} · {cell.at_any_temperature}"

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
