"""The site as static files. It replaces and removes only files that an earlier export wrote."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from agents.errors import InputError
from orchestrator.reports.document.dossier import dossier
from orchestrator.reports.document.public import ask_in_public
from orchestrator.reports.lane_history import lane_history
from orchestrator.reports.leaderboard import leaderboard
from orchestrator.reports.status import ExperimentStatus
from orchestrator.reports.web import readings
from orchestrator.reports.web.api import as_json
from orchestrator.reports.web.pages import (
    EVERY_EXPERIMENT,
    RECENT_EXPERIMENTS,
    RUNNERS_UP,
    Pages,
    assets,
)

MANIFEST = ".paddock-site"


def write_site(folder: Path, title: str, announce: Callable[[str], None]) -> list[str]:
    """Gives the files' paths within `folder`, which is untouched until all of them are made."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the site.")
    manifest = folder / MANIFEST
    earlier = set(manifest.read_text(errors="replace").splitlines() if manifest.exists() else ())
    names = []
    with tempfile.TemporaryDirectory(prefix="paddock-site-") as staging:
        for name, text in _files(Pages(title, served=False), announce):
            if (folder / name).is_symlink() or ((folder / name).exists() and name not in earlier):
                raise InputError(
                    f"{folder / name} was not written by Paddock, and would be replaced. Move it, "
                    "or give another folder."
                )
            _with_parent(Path(staging, name)).write_text(text, encoding="utf-8")
            names.append(name)
        # Listed first, so that an export that is cut off leaves no file unclaimed.
        _with_parent(manifest).write_text("\n".join(sorted(earlier.union(names))) + "\n")
        for name in names:
            shutil.copyfile(Path(staging, name), _with_parent(folder / name))
    for stale in (folder / name for name in earlier.difference(names)):
        if stale.is_file() and stale.resolve().is_relative_to(folder.resolve()):
            stale.unlink()
    manifest.write_text("\n".join(sorted(names)) + "\n")
    return names


def _with_parent(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def _files(pages: Pages, announce: Callable[[str], None]) -> Iterator[tuple[str, str]]:
    # Records are read first: whatever they link to is then in the store, even while it grows.
    records = ask_in_public(leaderboard, None, RUNNERS_UP)
    yield "index.html", pages.leaderboard(records)
    yield "api/leaderboard.json", as_json(records)
    yield from ((f"assets/{name}", text) for name, text in assets().items())
    for record in records:
        history = ask_in_public(lane_history, record.lane)
        yield f"lanes/{record.lane}.html", pages.lane(history)
        yield f"api/lanes/{record.lane}.json", as_json(history)
    status = ask_in_public(readings.overview, RECENT_EXPERIMENTS)
    yield "cards.html", pages.cards(status)
    yield "api/status.json", as_json(status)
    imported = ask_in_public(readings.imported)
    yield "imported.html", pages.imported(imported)
    yield "api/imported.json", as_json(imported)
    status = ask_in_public(readings.overview, EVERY_EXPERIMENT)
    yield "experiments.html", pages.experiments(status)
    yield "api/experiments.json", as_json(status.experiments)
    for at, row in enumerate(status.experiments, 1):
        announce(f"Writing {row.name} ({at} of {len(status.experiments)})")
        yield from _experiment(pages, row)


def _experiment(pages: Pages, row: ExperimentStatus) -> Iterator[tuple[str, str]]:
    found = ask_in_public(dossier, row.id)
    yield f"experiments/{row.id}.html", pages.experiment(found, row)
    yield f"api/experiments/{row.id}.json", as_json(found.report)
    for attempt in ask_in_public(readings.attempts_of, row.id):
        yield f"attempts/{attempt.id}.html", pages.attempt(attempt)
        yield f"api/attempts/{attempt.id}.json", as_json(attempt)
