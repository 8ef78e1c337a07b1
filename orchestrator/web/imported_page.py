"""Imported figures by file: what a file's rows share is said once, above its table."""

from collections.abc import Sequence
from dataclasses import dataclass

from orchestrator.exchange.imports import ImportedFigure
from orchestrator.model import figures
from orchestrator.render import cells
from orchestrator.render.cells import Cell
from orchestrator.render.imported import varied_settings
from orchestrator.render.tables import Row, Table, table


@dataclass(frozen=True)
class ImportedFile:
    name: str
    summary: tuple[str, ...]
    dips: int
    table: Table | None


def by_file(imported: Sequence[ImportedFigure]) -> list[ImportedFile]:
    files: dict[tuple[str, str], list[ImportedFigure]] = {}
    for figure in imported:
        files.setdefault((figure.file, figure.tool), []).append(figure)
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
            row.workload + (f", {row.concurrency} at once" if row.concurrency > 1 else ""),
            str(row.depth) if has_depths else "",
            _figure(row),
            row.metric,
            *(own[name] for name in varying),
            settings,
            cells.text(_remarks(row, everywhere), "poor"),
        ]
        for row, own, settings in zip(rows, facts, varied_settings(rows), strict=True)
    ]
    headers = ["test", "depth", "figure", "metric", *varying, "settings", "remarks"]
    return ImportedFile(
        name=rows[0].file,
        summary=(rows[0].tool, figures.counted(len(rows), "figure"), *shared),
        dips=sum(bool(row.dip) for row in rows),
        table=table(headers, lines, left=(0, *range(3, len(headers))), footnotes=everywhere),
    )


def _facts(row: ImportedFigure) -> dict[str, str]:
    return {
        "model": row.model or "",
        "device": row.device or "",
        "backend": row.backend or "",
        "label": row.label or "",
        "commit": (row.commit or "")[:9],
        "measured": f"{row.measured_at:%Y-%m-%d}" if row.measured_at else "",
    }


def _figure(row: ImportedFigure) -> Cell:
    spread = "" if row.deviation is None else f"(± {figures.number(row.deviation)})"
    return Cell(row.value, figures.number(row.value), spread)


def _remarks(row: ImportedFigure, said_of_all: Sequence[str]) -> str:
    own = [caveat for caveat in row.caveats if caveat not in said_of_all]
    return " ".join([f"Dip: {row.dip}", *own] if row.dip else own)
