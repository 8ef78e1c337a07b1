"""`paddock imports`: figures grouped by what they have in common."""

from collections.abc import Iterator, Sequence

from orchestrator.exchange.imports import ImportedFigure
from orchestrator.render import cells
from orchestrator.render.imported import setup_in_words, short_id, varied_settings
from orchestrator.render.tables import Row, Table
from orchestrator.render.terminal.page import Page


def print_imported(page: Page, figures: Sequence[ImportedFigure]) -> None:
    groups: dict[tuple[str, str], list[ImportedFigure]] = {}
    for figure in figures:
        groups.setdefault((figure.path, setup_in_words(figure)), []).append(figure)
    page.line("Imported: other tools measured these, without guards. They hold no record.")
    for (_, setup), group in groups.items():
        first = group[0]
        page.heading(setup)
        page.line(f"{first.tool}, {first.path}", "dim")
        _print_table(page, group)
        page.sentences(dict.fromkeys(_remarks(group)))
    page.line()
    page.line("To prove one: paddock export spec ID")


def _print_table(page: Page, group: Sequence[ImportedFigure]) -> None:
    varied = varied_settings(group)
    rows: list[Row] = [
        [
            short_id(figure),
            _test_in_words(figure),
            figure.metric + (" (median)" if figure.statistic == "median" else ""),
            cells.fixed(figure.value, 2),
            cells.fixed(figure.deviation, 2),
            " ".join(filter(None, (settings, "DIP" if figure.dip else None))),
        ]
        for figure, settings in zip(group, varied, strict=True)
    ]
    headers = ["id", "test", "metric", "value", "±", "settings" if any(varied) else ""]
    page.table(Table.of(headers, rows, right=(3, 4), folds=(1, 5)))


def _test_in_words(figure: ImportedFigure) -> str:
    depth = f" @ d{figure.depth}" if figure.depth else ""
    return figure.workload + depth + (f" (c{figure.concurrency})" if figure.concurrency > 1 else "")


def _remarks(group: Sequence[ImportedFigure]) -> Iterator[str]:
    for figure in group:
        if figure.dip:
            yield f"Dip in {short_id(figure)} (line {figure.line}): {figure.dip}"
        yield from figure.caveats
