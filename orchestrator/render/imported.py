"""Imported figures, wherever they are listed. They have no lane, so they are never ranked."""

from collections.abc import Iterator, Sequence

from orchestrator.exchange.imports import ImportedFigure, file_names, quantisation_of
from orchestrator.exchange.spreadsheets import CsvValue
from orchestrator.model import figures
from orchestrator.render import cells
from orchestrator.render.blocks import Section
from orchestrator.render.cells import Cell
from orchestrator.render.leaderboard import leaderboard_section
from orchestrator.render.tables import Row, Table
from orchestrator.render.terminal.page import Page

# Enough of an id to tell a hundred thousand apart.
_ID_SHOWN = 10
_HEADERS = ("test", "settings", "figure ± deviation", "dip", "import")


def short_id(figure: ImportedFigure) -> str:
    return figure.id[:_ID_SHOWN]


def cards_in_words(figure: ImportedFigure) -> str:
    count = f"{figure.cards} × " if (figure.cards or 1) > 1 else ""
    return f"{count}{figure.device or 'unnamed device'}"


def setup_in_words(figure: ImportedFigure) -> str:
    device = cards_in_words(figure)
    build = figure.commit and f"build {figure.commit}"
    return " · ".join(filter(None, (figure.model, device, figure.backend, build)))


def varied_settings(group: Sequence[ImportedFigure]) -> list[str]:
    """For each figure, those of its settings that differ within the group."""
    names = dict.fromkeys(name for figure in group for name in figure.settings)
    varied = [name for name in names if len({f.settings.get(name) for f in group}) > 1]
    return [" ".join(f"{n}={f.settings[n]}" for n in varied if n in f.settings) for f in group]


def imported_sections(imported: Sequence[ImportedFigure]) -> Iterator[Section]:
    groups = _grouped(imported)
    for at, (setup, own) in enumerate(groups, start=1):
        rows = [_leaderboard_row(figure, settings) for figure, settings in own]
        notes = ["Imported figures were not guarded or paired, and hold no record."]
        yield leaderboard_section(
            f"Imported: {setup}", _HEADERS, rows, notes if at == len(groups) else []
        )


def imported_rows(imported: Sequence[ImportedFigure]) -> list[dict[str, CsvValue]]:
    """For the leaderboard's CSV. A deviation is no interval, so `low` and `high` stay empty."""
    return [
        {
            "standing": "imported",
            "device": figure.device,
            "model": figure.model,
            "workload": figure.workload,
            "depth": figure.depth,
            "metric": figure.metric,
            "config": settings,
            "value": figure.value,
            "set_at": figure.measured_at,
            "backend": figure.backend,
            "quantisation": quantisation_of(figure),
            "lane_words": " · ".join([setup, _test(figure), *(["dip"] if figure.dip else [])]),
        }
        for setup, own in _grouped(imported)
        for figure, settings in own
    ]


def _grouped(
    imported: Sequence[ImportedFigure],
) -> list[tuple[str, list[tuple[ImportedFigure, str]]]]:
    """By setup, each figure with the settings that differ within its group."""
    groups: dict[str, list[ImportedFigure]] = {}
    files = file_names(imported)
    for figure in imported:
        setup = " · ".join([setup_in_words(figure), figure.tool, files[figure.path]])
        groups.setdefault(setup, []).append(figure)
    return [
        (setup, list(zip(own, varied_settings(own), strict=True)))
        for setup, own in sorted(groups.items())
    ]


def _leaderboard_row(figure: ImportedFigure, settings: str) -> Row:
    spread = "" if figure.deviation is None else f" ± {figures.number(figure.deviation)}"
    unit = "ms" if figure.metric.endswith("_ms") else "t/s"
    shown = Cell(figure.value, f"{figures.number(figure.value)}{spread} {unit}")
    return _test(figure), settings, shown, "dip" if figure.dip else "", short_id(figure)


def _test(figure: ImportedFigure) -> str:
    words = [figure.workload]
    if figure.depth:
        words.append(f"depth {figure.depth}")
    if figure.concurrency > 1:
        words.append(f"concurrency {figure.concurrency}")
    if figure.metric not in ("decode_tps", "prefill_tps"):
        words.append(figure.metric)
    return ", ".join(words)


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
