"""One scheduler acts on a store at a time.

On one machine a lock file settles it, at once and even after a SIGKILL. Across machines a newcomer
takes over once it has watched the leader stay silent; the old leader's next write then fails.
"""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.frozen import content_hash
from agents.system.locks import hold, is_held
from agents.system.progress import Activity, Progress
from orchestrator.store import leadership
from orchestrator.store.address import sqlite_file
from orchestrator.store.cluster_tables import LeaderRow
from orchestrator.store.database import Store, Transaction
from orchestrator.store.tables import now

HEARTBEAT_S = 5.0
# Several heartbeats, and a start of Ray on a loaded host.
SILENCE_S = 45.0


class LeadershipLost(PaddockError):
    """Another scheduler has taken over. Nothing was written."""


@dataclass(frozen=True)
class Leadership:
    store: Store
    term: int

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self.store.write() as tx:
            if not leadership.keep(tx, self.term):
                raise LeadershipLost(
                    f"Another scheduler has taken over the store at {self.store}, so this one "
                    "stops. Nothing measured is lost. `paddock status` shows the queue."
                )
            yield tx


@contextmanager
def take_leadership(
    store: Store, experiment_id: str | None, progress: Progress, head_address: str | None = None
) -> Iterator[Leadership]:
    """For one experiment, or with `head_address` for all of them."""
    lock = spool_folder(store) / "scheduler.lock"
    folders.make_folder(lock.parent)
    with hold(lock, "the scheduler that is running now", progress):
        leader = Leadership(
            store, _await_turn(store, _place(lock), head_address, experiment_id, progress)
        )
        try:
            yield leader
        finally:
            with suppress(PaddockError), store.write() as tx:
                leadership.leave(tx, leader.term)


def current_leader(tx: Transaction) -> LeaderRow | None:
    """None unless it is alive."""
    leader = leadership.get(tx)
    if leader is None or leader.place is None:
        return None
    lock = Path(leader.place.split(":", 2)[2])
    with suppress(OSError):
        if leader.place == _place(lock):
            return leader if is_held(lock) else None
    return leader if now() - leader.seen_at < timedelta(seconds=SILENCE_S) else None


def spool_folder(store: Store) -> Path:
    """One for each store, so that no result is offered to a store that did not ask for it."""
    if file := sqlite_file(store.url):
        return file.with_name(f"{file.name}-spool")
    url = store.url
    return folders.home() / f"spool-{content_hash([url.host, url.port, url.database])[:12]}"


def _place(lock: Path) -> str:
    return f"{socket.gethostname()}:{lock.stat().st_ino}:{lock}"


def _await_turn(
    store: Store,
    place: str,
    head_address: str | None,
    experiment_id: str | None,
    progress: Progress,
) -> int:
    last_sign, since = None, time.monotonic()
    while True:
        with store.write() as tx:
            leader = leadership.get_or_add(tx)
            # By our own clock alone: the holder's may differ.
            if (leader.term, leader.seen_at) != last_sign:
                last_sign, since = (leader.term, leader.seen_at), time.monotonic()
            is_free = leader.place in (None, place) or time.monotonic() - since > SILENCE_S
            if is_free and (
                term := leadership.take(tx, leader, place, head_address, experiment_id)
            ):
                return term
        machine = (leader.place or "").partition(":")[0]
        progress.report(Activity(label=f"Waiting for the scheduler that is running on {machine}"))
        progress.sleep(1)
