"""Imported figures on the terminal, grouped by what they have in common."""

from collections.abc import Iterator, Sequence

from orchestrator.exchange.imports import ImportedFigure
from orchestrator.reports.terminal.figures import UNKNOWN
from orchestrator.reports.terminal.page import Page

# Enough of an id to tell a hundred thousand apart.
_ID_SHOWN = 10


def print_imported(page: Page, figures: Sequence[ImportedFigure]) -> None:
    groups: dict[tuple[str, str], list[ImportedFigure]] = {}
    for figure in figures:
        groups.setdefault((figure.path, _setup_in_words(figure)), []).append(figure)
    page.line("Imported: other tools measured these, without guards. They hold no record.")
    for (_, setup), group in groups.items():
        first = group[0]
        page.heading(setup)
        page.line(f"{first.tool}, {first.path}", "dim")
        _print_table(page, group)
        page.sentences(dict.fromkeys(_remarks(group)))
    page.line()
    page.line("To prove one: paddock export spec ID")


def _setup_in_words(figure: ImportedFigure) -> str:
    count = f"{figure.cards} × " if (figure.cards or 1) > 1 else ""
    device = f"{count}{figure.device or 'unnamed device'}"
    build = figure.commit and f"build {figure.commit}"
    return " · ".join(filter(None, (figure.model, device, figure.backend, build)))


def _print_table(page: Page, group: Sequence[ImportedFigure]) -> None:
    names = dict.fromkeys(name for figure in group for name in figure.settings)
    varied = [name for name in names if len({f.settings.get(name) for f in group}) > 1]
    rows = [
        [
            figure.id[:_ID_SHOWN],
            _test_in_words(figure),
            figure.metric + (" (median)" if figure.statistic == "median" else ""),
            f"{figure.value:.2f}",
            UNKNOWN if figure.deviation is None else f"{figure.deviation:.2f}",
            " ".join(
                [f"{name}={figure.settings[name]}" for name in varied if name in figure.settings]
                + ["DIP"] * bool(figure.dip)
            ),
        ]
        for figure in group
    ]
    headers = ["id", "test", "metric", "value", "±", "settings" if varied else ""]
    page.table(headers, rows, figures=(3, 4), foldable=(1, 5))


def _test_in_words(figure: ImportedFigure) -> str:
    depth = f" @ d{figure.depth}" if figure.depth else ""
    return figure.workload + depth + (f" (c{figure.concurrency})" if figure.concurrency > 1 else "")


def _remarks(group: Sequence[ImportedFigure]) -> Iterator[str]:
    for figure in group:
        if figure.dip:
            yield f"Dip in {figure.id[:_ID_SHOWN]} (line {figure.line}): {figure.dip}"
        yield from figure.caveats
