"""The site as static files. It replaces and removes only files that an earlier export wrote.

The manifest lists those files. The pages of a lane or of a finished experiment share a seal there,
made of the store's stamp and of their own bytes, and they are kept for as long as it fits.
"""

import json
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from agents.system.errors import InputError
from agents.system.file_changes import change_files
from agents.system.progress import Activity, Progress
from orchestrator import api
from orchestrator.model.figures import counted
from orchestrator.results.redaction import names_in
from orchestrator.results.site_stamps import stamp, this_paddock
from orchestrator.results.status import ExperimentStatus
from orchestrator.store.experiments import UNFINISHED
from orchestrator.web.json_routes import as_json
from orchestrator.web.pages import EVERY_EXPERIMENT, RECENT_EXPERIMENTS, RUNNERS_UP, Pages, assets

MANIFEST = ".paddock-site"
_IMPORTED = "api/imported.json"
_BY_NAME = "by name"
"""In place of a seal, for the copy of an experiment's page that goes by its name."""
_OF_AN_EXPERIMENT = ("experiments/{}.html", "api/experiments/{}.json")
# File systems allow 255, with the ending.
_LONGEST_NAME_BYTES = 250

Files = Iterable[tuple[str, str]]
"""Each one's path and text."""


class _Draft:
    """The site as it will be. What differs from the folder waits in `staging`."""

    def __init__(self, folder: Path, staging: Path) -> None:
        self.folder, self._staging = folder, staging
        manifest = folder / MANIFEST
        lines = manifest.read_text("utf-8", "replace").splitlines() if manifest.exists() else ()
        self.earlier = dict(line.partition("\t")[::2] for line in lines)
        self._sealed: dict[str, list[str]] = {}
        for name, seal in self.earlier.items():
            self._sealed.setdefault(seal, []).append(name)
        self.seals: dict[str, str] = {}
        self.staged: dict[str, Path] = {}

    def add(self, files: Files, state: str | None = None) -> None:
        """Without the state that they show, the next export makes them again."""
        checks = {name: self._put(name, text.encode()) for name, text in files}
        self.seals |= dict.fromkeys(checks, _seal(state, checks) if state else "")

    def keeps(self, page: str, state: str | None) -> bool:
        """Whether the folder has that page and its fellows, whole, as they are in that state."""
        seal = self.earlier.get(page)
        if not (seal and state):
            return False
        checks = {name: zlib.crc32(self._in_folder(name) or b"") for name in self._sealed[seal]}
        if seal != _seal(state, checks):
            return False
        self.seals |= dict.fromkeys(checks, seal)
        return True

    def copy(self, name: str, copy: str) -> None:
        self._put(copy, self.staged.get(name, self.folder / name).read_bytes())
        self.seals[copy] = _BY_NAME

    def publish(self, progress: Progress) -> None:
        folder, manifest = self.folder, self.folder / MANIFEST
        gone = self.earlier.keys() - self.seals.keys()
        outdated = [
            file
            for file in (folder / name for name in gone)
            if file.is_file() and file.resolve().is_relative_to(folder.resolve())
        ]
        pages = (
            (folder / name, self.staged[name].read_bytes())
            for name in _counting("Writing files", list(self.staged), progress)
        )
        # Listed first, so that an export that is killed leaves no file unclaimed.
        change_files(chain([(manifest, _listed(self.earlier | self.seals))], pages), outdated)
        if gone:
            change_files([(manifest, _listed(self.seals))])

    def _put(self, name: str, content: bytes) -> int:
        file = self.folder / name
        if file.is_symlink() or (name not in self.earlier and file.exists()):
            raise InputError(
                f"{file} was not written by Paddock, and would be replaced. Move it, or give "
                "another folder."
            )
        if content != self._in_folder(name):
            self.staged.setdefault(name, self._staging / str(len(self.staged))).write_bytes(content)
        return zlib.crc32(content)

    def _in_folder(self, name: str) -> bytes | None:
        with suppress(OSError):
            if (file := self.folder / name).is_file():
                return file.read_bytes()
        return None


def write_site(
    folder: Path, title: str, progress: Progress, *, force: bool = False
) -> tuple[list[str], list[str]]:
    """All of its files, and those that changed. `folder` is untouched until all are made."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the site.")
    with tempfile.TemporaryDirectory(prefix="paddock-site-") as staging:
        draft = _Draft(folder, Path(staging))
        _make(draft, Pages(title, served=False), progress, force=force)
        draft.publish(progress)
    return sorted(draft.seals), sorted(draft.staged)


def _seal(state: str, checks: Mapping[str, int]) -> str:
    return stamp(state, sorted(checks.items()))


def _listed(seals: Mapping[str, str]) -> bytes:
    lines = (f"{name}\t{seal}" if seal else name for name, seal in sorted(seals.items()))
    return "".join(f"{line}\n" for line in lines).encode()


def _counting(label: str, names: Sequence[str], progress: Progress) -> Iterator[str]:
    for done, name in enumerate(names):
        progress.report(Activity(label=label, done=done, total=len(names)))
        yield name


def _refuse_to_unpublish(draft: _Draft, experiments: Iterable[str]) -> None:
    """A store never loses results, so one that lacks some is not the site's own."""
    own = (name for name, seal in draft.earlier.items() if seal != _BY_NAME)
    shown = {name for name in own if name.startswith("experiments/")}
    lacking = len(shown - {f"experiments/{id_}.html" for id_ in experiments})
    what = counted(lacking, "experiment")
    if not lacking and _IMPORTED in draft.earlier:
        with suppress(FileNotFoundError, ValueError, TypeError):
            published = len(json.loads((draft.folder / _IMPORTED).read_bytes()))
            lacking = max(0, published - len(api.public_imports()))
            what = counted(lacking, "imported figure")
    if lacking:
        raise InputError(
            f"The site in {draft.folder} shows {what} that this store does not have, so nothing "
            "was changed. Check PADDOCK_HOME, PADDOCK_DB and PADDOCK_ADDRESS. To replace it with "
            "this store's site all the same, add --force."
        )


def _make(draft: _Draft, pages: Pages, progress: Progress, *, force: bool) -> None:
    progress.report(Activity(label="Looking for what has changed"))
    # The store may grow meanwhile. So a page is read before those that it links to, and a stamp
    # before its page, which is then made again by the next export.
    draft.add(_leaderboard(pages))
    stamps = api.site_stamps()
    if not force:
        _refuse_to_unpublish(draft, stamps.experiments)
    common = (pages, this_paddock(), names_in(api.surroundings()))

    states = {lane: stamp(common, own) for lane, own in stamps.lanes.items()}
    due = [lane for lane, state in states.items() if not draft.keeps(f"lanes/{lane}.html", state)]
    for lane in _counting("Making the pages of lanes", due, progress):
        draft.add(_lane(pages, lane), states[lane])

    draft.add(_others(pages))
    status = api.in_public(api.overview(EVERY_EXPERIMENT))
    rows = {row.id: row for row in status.experiments}
    draft.add([("experiments.html", pages.experiments(status))])
    draft.add([("api/experiments.json", as_json(status.experiments))])
    states = {
        row.id: stamp(common, stamps.experiments[row.id], row)
        for row in rows.values()
        if row.id in stamps.experiments and row.state not in UNFINISHED
    }
    due = [id_ for id_ in rows if not draft.keeps(f"experiments/{id_}.html", states.get(id_))]
    for id_ in _counting("Making the pages of experiments", due, progress):
        draft.add(_experiment(pages, rows[id_]), states.get(id_))
    # As when it is served, a name stands for the latest experiment that has it.
    for name, id_ in {row.name: row.id for row in reversed(status.experiments)}.items():
        for path in _OF_AN_EXPERIMENT if name not in rows and _names_a_file(name) else ():
            draft.copy(path.format(id_), path.format(name))


def _names_a_file(name: str) -> bool:
    return name.isprintable() and "/" not in name and len(name.encode()) <= _LONGEST_NAME_BYTES


def _leaderboard(pages: Pages) -> Files:
    records = api.in_public(api.leaderboard(None, RUNNERS_UP))
    vacant, commands = api.in_public((api.vacant_lanes(), api.record_commands()))
    yield "index.html", pages.leaderboard(records, vacant, commands)
    yield "api/leaderboard.json", as_json(records)


def _lane(pages: Pages, lane: str) -> Files:
    history = api.in_public(api.lane_history(lane))
    yield f"lanes/{lane}.html", pages.lane(history, api.in_public(api.record_commands(lane)))
    yield f"api/lanes/{lane}.json", as_json(history)


def _others(pages: Pages) -> Files:
    yield from ((f"assets/{name}", text) for name, text in assets().items())
    status = api.in_public(api.overview(RECENT_EXPERIMENTS))
    yield "cards.html", pages.cards(status)
    yield "api/status.json", as_json(status)
    watches = api.in_public(api.list_watches())
    yield "watches.html", pages.watches(watches)
    yield "api/watches.json", as_json(watches)
    imported = api.in_public(api.public_imports())
    yield "imported.html", pages.imported(imported)
    yield _IMPORTED, as_json(imported)


def _experiment(pages: Pages, row: ExperimentStatus) -> Files:
    found = api.in_public(api.report_data(row.id))
    yield f"experiments/{row.id}.html", pages.experiment(found, row)
    yield f"api/experiments/{row.id}.json", as_json(found.report)
    for attempt in api.in_public(api.attempts_of(row.id)):
        yield f"attempts/{attempt.id}.html", pages.attempt(attempt)
        yield f"api/attempts/{attempt.id}.json", as_json(attempt)
