"""Imported figures by file: what a file's rows share is said once, above its table."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.system.short_hash import short_hash
from orchestrator.exchange.imports import ImportedFigure
from orchestrator.model import figures
from orchestrator.render import cells
from orchestrator.render.cells import Cell
from orchestrator.render.imported import cards_in_words, varied_settings
from orchestrator.render.tables import Row, Table, table


@dataclass(frozen=True)
class ImportedFile:
    name: str
    summary: tuple[str, ...]
    dips: tuple[str, ...]
    """In words. They stand above the table, where no narrow screen can cut them off."""
    table: Table | None


def by_file(imported: Sequence[ImportedFigure]) -> list[ImportedFile]:
    files: dict[tuple[str, str], list[ImportedFigure]] = {}
    for figure in imported:
        files.setdefault((figure.path, figure.tool), []).append(figure)
    return [_file(rows) for rows in files.values()]


def _file(rows: Sequence[ImportedFigure]) -> ImportedFile:
    facts = [_facts(row) for row in rows]
    varying = [name for name in facts[0] if len({own[name] for own in facts}) > 1]
    shared = [text for name, text in facts[0].items() if text and name not in varying]
    caveats = dict.fromkeys(caveat for row in rows for caveat in row.caveats)
    everywhere = [caveat for caveat in caveats if all(caveat in row.caveats for row in rows)]
    has_depths = any(row.depth for row in rows)
    lines: list[Row] = [
        [
            _test(row),
            str(row.depth) if has_depths else "",
            _figure(row),
            cells.text("dip" if row.dip else "", "poor"),
            row.metric,
            *(own[name] for name in varying),
            settings,
            " ".join(caveat for caveat in row.caveats if caveat not in everywhere),
        ]
        for row, own, settings in zip(rows, facts, varied_settings(rows), strict=True)
    ]
    headers = ["test", "depth", "figure", "", "metric", *varying, "settings", "remarks"]
    return ImportedFile(
        name=rows[0].path,
        summary=(rows[0].tool, figures.counted(len(rows), "figure"), *shared),
        dips=tuple(f"{_place(row)}: {row.dip}" for row in rows if row.dip),
        table=table(headers, lines, left=(0, *range(3, len(headers))), footnotes=everywhere),
    )


def _facts(row: ImportedFigure) -> dict[str, str]:
    return {
        "model": row.model or "",
        "device": cards_in_words(row) if row.device or (row.cards or 1) > 1 else "",
        "backend": row.backend or "",
        "label": row.label or "",
        "commit": short_hash(row.commit or ""),
        "measured": f"{row.measured_at:%Y-%m-%d}" if row.measured_at else "",
    }


def _figure(row: ImportedFigure) -> Cell:
    spread = "" if row.deviation is None else f"(± {figures.number(row.deviation)})"
    return Cell(row.value, figures.number(row.value), spread)


def _test(row: ImportedFigure) -> str:
    return row.workload + (f", {row.concurrency} at once" if row.concurrency > 1 else "")


def _place(row: ImportedFigure) -> str:
    depth = f" at depth {row.depth}" if row.depth else ""
    return f"{_test(row)}{depth}, {figures.number(row.value)} t/s (line {row.line})"
