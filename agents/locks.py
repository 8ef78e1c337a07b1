"""Locks between Paddock's processes on one host. The kernel frees them when the holder dies."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from agents import folders
from agents.activity import Activity
from agents.progress import Progress


@contextmanager
def hold(path: Path, waiting_for: str, progress: Progress) -> Iterator[None]:
    """Hold the lock at `path`, saying what is waited for while another process has it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except Timeout:
            progress.report(Activity(label=f"Waiting for {waiting_for}"))
            progress.sleep(0.2)
    try:
        yield
    finally:
        lock.release()


def host_to_ourselves(progress: Progress) -> AbstractContextManager[None]:
    """Held to compile and to measure, so that a host never does both at once."""
    path = folders.cache() / "locks" / "host.lock"
    return hold(path, "another Paddock build or round on this host", progress)
