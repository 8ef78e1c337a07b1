"""Locks between Paddock's processes on one host. The kernel frees them when the holder dies."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

from agents.system import folders
from agents.system.frozen import content_hash
from agents.system.progress import Activity, Progress

# Clear of the descriptors that the watchdog's shell uses.
_FIRST_DESCRIPTOR = 10

card_locks: ContextVar[tuple[int, ...]] = ContextVar("card_locks", default=())
"""For a server to inherit: if we are killed, its card stays locked until the server is gone."""


@contextmanager
def hold(
    path: Path, waiting_for: str, progress: Progress, *, shared: bool = False
) -> Iterator[int]:
    """Hold the lock at `path`, saying what is waited for while another process has it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        descriptor = fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, _FIRST_DESCRIPTOR)
    try:
        while not try_lock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX):
            progress.report(Activity(label=f"Waiting for {waiting_for}"))
            progress.sleep(0.2)
        yield descriptor
    finally:
        # Closing alone would leave it held by whatever inherited it.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def is_held(path: Path) -> bool:
    try:
        with path.open() as file:
            return not try_lock(file.fileno(), fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def host_to_ourselves(progress: Progress, *, shared: bool = False) -> AbstractContextManager[int]:
    """Held to compile and to measure, so that a host never does both at once."""
    path = folders.cache() / "locks" / "host.lock"
    return hold(path, "another Paddock build or round on this host", progress, shared=shared)


@contextmanager
def cards_to_ourselves(
    device_ids: Sequence[str], progress: Progress, *, whole_host: bool
) -> Iterator[None]:
    """The last word on who has a card: a cut-off agent runs on after its lease has gone."""
    with ExitStack() as held:
        held.enter_context(host_to_ourselves(progress, shared=not whole_host))
        descriptors = []
        for device_id in sorted(device_ids):
            path = folders.cache() / "locks" / f"card-{content_hash(device_id)[:16]}.lock"
            descriptors.append(held.enter_context(hold(path, f"a server on {device_id}", progress)))
        held.callback(card_locks.reset, card_locks.set(tuple(descriptors)))
        yield


def try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
