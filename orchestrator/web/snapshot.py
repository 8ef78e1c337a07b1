"""The site as static files. It replaces and removes only files that an earlier export wrote."""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from agents.system.errors import InputError
from agents.system.file_changes import change_files
from orchestrator import api
from orchestrator.model.figures import counted
from orchestrator.results.status import ExperimentStatus
from orchestrator.web.json_routes import as_json
from orchestrator.web.pages import EVERY_EXPERIMENT, RECENT_EXPERIMENTS, RUNNERS_UP, Pages, assets

MANIFEST = ".paddock-site"
_IMPORTED = "api/imported.json"


def write_site(
    folder: Path, title: str, announce: Callable[[str], None], *, force: bool = False
) -> list[str]:
    """Gives the files' paths within `folder`, which is untouched until all of them are made."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the site.")
    manifest = folder / MANIFEST
    earlier = set(manifest.read_text(errors="replace").splitlines() if manifest.exists() else ())
    if not force:
        _refuse_to_unpublish(folder, earlier)
    staged: dict[str, Path] = {}
    with tempfile.TemporaryDirectory(prefix="paddock-site-") as staging:
        for name, text in _files(Pages(title, served=False), announce):
            if (folder / name).is_symlink() or ((folder / name).exists() and name not in earlier):
                raise InputError(
                    f"{folder / name} was not written by Paddock, and would be replaced. Move it, "
                    "or give another folder."
                )
            staged.setdefault(name, Path(staging, str(len(staged)))).write_text(text, "utf-8")
        outdated = [
            file
            for file in (folder / name for name in earlier.difference(staged))
            if file.is_file() and file.resolve().is_relative_to(folder.resolve())
        ]
        # Listed first, so that an export that is killed leaves no file unclaimed.
        pages = ((folder / name, file.read_bytes()) for name, file in staged.items())
        change_files(chain([(manifest, _listed(earlier.union(staged)))], pages), outdated)
    if earlier.difference(staged):
        change_files([(manifest, _listed(staged))])
    return list(staged)


def _listed(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in sorted(names)).encode()


def _refuse_to_unpublish(folder: Path, earlier: set[str]) -> None:
    """A store never loses results, so one that lacks some is not the site's own."""
    shown = {name for name in earlier if name.startswith("experiments/")}
    stored = api.in_public(api.overview(EVERY_EXPERIMENT)).experiments
    lacking = len(shown - {f"experiments/{row.id}.html" for row in stored})
    what = counted(lacking, "experiment")
    if not lacking and _IMPORTED in earlier:
        with suppress(FileNotFoundError, ValueError, TypeError):
            published = len(json.loads((folder / _IMPORTED).read_bytes()))
            lacking = max(0, published - len(api.in_public(api.public_imports())))
            what = counted(lacking, "imported figure")
    if lacking:
        raise InputError(
            f"The site in {folder} shows {what} that this store does not have, so nothing was "
            "changed. Check PADDOCK_HOME, PADDOCK_DB and PADDOCK_ADDRESS. To replace it with this "
            "store's site all the same, add --force."
        )


def _files(pages: Pages, announce: Callable[[str], None]) -> Iterator[tuple[str, str]]:
    # Records are read first: whatever they link to is then in the store, even while it grows.
    records = api.in_public(api.leaderboard(None, RUNNERS_UP))
    vacant = api.in_public(api.vacant_lanes())
    yield "index.html", pages.leaderboard(records, vacant)
    yield "api/leaderboard.json", as_json(records)
    yield from ((f"assets/{name}", text) for name, text in assets().items())
    for lane in [held.lane for held in records] + [empty.lane for empty in vacant]:
        history = api.in_public(api.lane_history(lane))
        yield f"lanes/{lane}.html", pages.lane(history)
        yield f"api/lanes/{lane}.json", as_json(history)
    status = api.in_public(api.overview(RECENT_EXPERIMENTS))
    yield "cards.html", pages.cards(status)
    yield "api/status.json", as_json(status)
    imported = api.in_public(api.public_imports())
    yield "imported.html", pages.imported(imported)
    yield _IMPORTED, as_json(imported)
    status = api.in_public(api.overview(EVERY_EXPERIMENT))
    yield "experiments.html", pages.experiments(status)
    yield "api/experiments.json", as_json(status.experiments)
    for at, row in enumerate(status.experiments, 1):
        announce(f"Writing {row.name} ({at} of {len(status.experiments)})")
        yield from _experiment(pages, row)


def _experiment(pages: Pages, row: ExperimentStatus) -> Iterator[tuple[str, str]]:
    found = api.in_public(api.report_data(row.id))
    yield f"experiments/{row.id}.html", pages.experiment(found, row)
    yield f"api/experiments/{row.id}.json", as_json(found.report)
    for attempt in api.in_public(api.attempts_of(row.id)):
        yield f"attempts/{attempt.id}.html", pages.attempt(attempt)
        yield f"api/attempts/{attempt.id}.json", as_json(attempt)
