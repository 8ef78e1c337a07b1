"""A comparison of two builds, worded."""

from collections.abc import Iterator, Sequence

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.cells import Cell
from orchestrator.render.charts.kinds import Chart, chart, series
from orchestrator.render.studies.verdicts import gain_cell, reasons
from orchestrator.render.tables import Table, table
from orchestrator.results.result import Result
from orchestrator.results.studies.comparison import Change, Comparison, Delta

# With more cases than this, the answer has their pools instead.
_MOST_CASES = 12


def overview_sections(comparison: Comparison) -> list[Section]:
    """For the answer: each case where there are few, and otherwise their pools."""
    is_small = len(comparison.cells) <= _MOST_CASES
    shown = comparison.cells if is_small else comparison.by_table
    kinds = [[getattr(row, key) or "" for row in shown] for key in ("device", "model", "config")]
    shared = [own[0] for own in kinds[:2] if len(set(own)) == 1]
    if len(set(zip(*kinds[1:], strict=True))) == len(set(kinds[1])):
        kinds.pop()  # Each model has one config, whose name adds nothing.
    varying = [own for own in [*kinds, _labels(shown)] if len(set(own)) > 1]
    names = [" · ".join(own) for own in zip(*varying, strict=True)]
    rows = list(zip(names or [row.workload or "" for row in shown], shown, strict=True))
    if not is_small:
        rows = rows * bool(names)
        rows += [(f"temperature {row.temperature:g}", row) for row in comparison.by_temperature]
    rows += [("all cases", comparison.overall)] * (len(comparison.cells) > 1)
    title = " · ".join([f"{comparison.head} against {comparison.base}", *filter(None, shared)])
    return section(
        title,
        _table(comparison, "case", rows, "Intervals are 95%. ~ marks what is not proven."),
    )


def comparison_sections(comparison: Comparison, results: Sequence[Result]) -> list[Section]:
    found = []
    has_configs = len({cell.config for cell in comparison.cells}) > 1
    for device, on_card in grouped(comparison.cells, lambda cell: cell.device).items():
        tables = []
        for pooled in (row for row in comparison.by_table if row.device == device):
            own = [cell for cell in on_card if cell.config == pooled.config]
            rows = [*zip(_labels(own), own, strict=True), *[("pooled", pooled)] * (len(own) > 1)]
            heading = "\n".join(
                filter(None, [pooled.model, pooled.config if has_configs else None])
            )
            tables.append(_table(comparison, heading, rows))
        decided = [
            result
            for result in results
            if result.device == device
            if result.verdict in ("invalid", "record") or result.record_id or result.unstable
            # A record that it merely met is no outcome of the comparison.
            if not result.record_set_as or result.record_fate or result.unstable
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
        f"by side: {figures.counted(count, 'case')}, or a pool's rows. More `rounds` narrow it."
    )
    rows.append(("all cases", comparison.overall))
    pools = _table(comparison, "pool", rows, note) if count else None
    return found + section("Pooled over cards and models", pools)


def _labels(cases: Sequence[Delta]) -> list[str]:
    """The temperature alone, where nothing else varies."""
    is_swept = len({case.temperature for case in cases}) > 1
    if is_swept and len({case.at_any_temperature for case in cases}) == 1:
        return [f"temperature {case.temperature:g}" for case in cases]
    return [case.workload or "" for case in cases]


def _table(
    comparison: Comparison, heading: str, rows: Sequence[tuple[str, Delta]], note: str | None = None
) -> Table | None:
    metrics = [METRICS[m] for m in dict.fromkeys(row.metric for _, row in rows) if m]
    label = metrics[0].label if len(metrics) == 1 else ""
    sides = (f"{name}\n{label}" for name in (comparison.base, comparison.head))
    return table(
        [heading, "of", *sides, "Δ accepted length", "Δ speed"],
        [
            [
                name,
                METRICS[row.metric].label if row.metric and len(metrics) > 1 else "",
                *(cells.number(x) if x else "" for x in (row.base_value, row.head_value)),
                _cell(row.accepted_length),
                _cell(row.speed),
            ]
            for name, row in rows
        ],
        left=(0, 1),
        footnotes=[note],
    )


def _cell(change: Change | None) -> Cell:
    if change is None:
        return gain_cell(None, beyond_noise=False)
    return gain_cell(change.gain, beyond_noise=change.beyond_noise)


def _charts(cases: Sequence[Delta]) -> Iterator[Chart | None]:
    def line(cell: Delta) -> str:
        return f"{cell.config} · {cell.at_any_temperature}"

    lines = grouped(cases, line)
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
