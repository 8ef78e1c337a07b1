"""One scheduler acts on a store at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from agents import folders
from agents.frozen import content_hash
from agents.locks import hold
from agents.progress import Progress
from orchestrator.store.database import Store, sqlite_file


@contextmanager
def take_seat(store: Store, experiment_id: str, progress: Progress) -> Iterator[None]:
    folder = spool_folder(store)
    with hold(folder / "scheduler.lock", "the experiment that is running now", progress):
        (folder / "driving").write_text(experiment_id)
        yield


def being_driven(store: Store) -> str | None:
    """The id of the experiment that a live scheduler is working on."""
    folder = spool_folder(store)
    if not (folder / "driving").exists():
        return None
    try:
        with FileLock(folder / "scheduler.lock", blocking=False):
            return None
    except Timeout:
        return (folder / "driving").read_text()


def spool_folder(store: Store) -> Path:
    """One for each store, so that no result is offered to a store that did not ask for it."""
    if file := sqlite_file(store.url):
        return file.with_name(f"{file.name}-spool")
    url = store.url
    return folders.home() / f"spool-{content_hash([url.host, url.port, url.database])[:12]}"
