"""Imported figures beside the leaderboard. They have no lane, so they are never ranked in it."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.exchange.imports import ImportedFigure, imported_figures
from orchestrator.questions import question
from orchestrator.reports.filters import LeaderboardFilter
from orchestrator.reports.imported import setup_in_words, short_id, varied_settings
from orchestrator.reports.leaderboard_tables import Section
from orchestrator.reports.spreadsheets import Cell
from orchestrator.reports.terminal import figures
from orchestrator.store.database import Transaction

_HEADERS = ("test", "settings", "figure ± deviation", "dip", "import")
_QUANTISATION = re.compile(r"(?<![a-z0-9])(?:[it]?q\d(?:_[a-z0-9]+)*|b?f16|f32|mxfp4)", re.I)
# llama-bench writes Q4_K_M as "Q4_K - Medium".
_SPELT_OUT = re.compile(r"(?<=_K) - ([SML])[a-z]+")


@question
def imported_beside(tx: Transaction, wanted: LeaderboardFilter) -> list[ImportedFigure]:
    """Those that the filter admits. What a file does not say matches no filter on it."""
    return [
        figure
        for figure in imported_figures(tx)
        if wanted.admits(
            device=" ".join(filter(None, (figure.device, figure.backend))),
            model=figure.model,
            quantisation=_quantisation(figure),
            workload=f"{figure.workload}/depth={figure.depth}",
            metric=figure.metric,
            at=figure.measured_at,
        )
    ]


def imported_sections(imported: Sequence[ImportedFigure]) -> Iterator[Section]:
    groups = _grouped(imported)
    for at, (setup, own) in enumerate(groups, start=1):
        rows = [_row(figure, settings) for figure, settings in own]
        notes = ["Imported figures were not guarded or paired, and hold no record."]
        yield Section(f"Imported: {setup}", _HEADERS, rows, notes if at == len(groups) else [])


def imported_rows(imported: Sequence[ImportedFigure]) -> list[dict[str, Cell]]:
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
            "quantisation": _quantisation(figure),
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
    for figure in imported:
        setup = " · ".join([setup_in_words(figure), figure.tool, figure.file])
        groups.setdefault(setup, []).append(figure)
    return [
        (setup, list(zip(own, varied_settings(own), strict=True)))
        for setup, own in sorted(groups.items())
    ]


def _row(figure: ImportedFigure, settings: str) -> tuple[str, ...]:
    spread = "" if figure.deviation is None else f" ± {figures.number(figure.deviation)}"
    unit = "ms" if figure.metric.endswith("_ms") else "t/s"
    shown = f"{figures.number(figure.value)}{spread} {unit}"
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


def _quantisation(figure: ImportedFigure) -> str | None:
    found = _QUANTISATION.search(_SPELT_OUT.sub(r"_\1", figure.model or ""))
    return found[0].upper() if found else None
