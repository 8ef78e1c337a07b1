"""How imported figures are worded, wherever they are listed."""

from collections.abc import Sequence

from orchestrator.exchange.imports import ImportedFigure

# Enough of an id to tell a hundred thousand apart.
_ID_SHOWN = 10


def short_id(figure: ImportedFigure) -> str:
    return figure.id[:_ID_SHOWN]


def setup_in_words(figure: ImportedFigure) -> str:
    count = f"{figure.cards} × " if (figure.cards or 1) > 1 else ""
    device = f"{count}{figure.device or 'unnamed device'}"
    build = figure.commit and f"build {figure.commit}"
    return " · ".join(filter(None, (figure.model, device, figure.backend, build)))


def varied_settings(group: Sequence[ImportedFigure]) -> list[str]:
    """For each figure, those of its settings that differ within the group."""
    names = dict.fromkeys(name for figure in group for name in figure.settings)
    varied = [name for name in names if len({f.settings.get(name) for f in group}) > 1]
    return [" ".join(f"{n}={f.settings[n]}" for n in varied if n in f.settings) for f in group]
