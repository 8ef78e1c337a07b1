"""Decides what stays in this host's cache and logs, and removes the rest."""

import glob
import os
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from agents.system.errors import PaddockError
from agents.system.frozen import Frozen
from agents.system.locks import hold
from agents.system.progress import Activity, Progress
from orchestrator.gc.inventory import Item, Kind, items
from orchestrator.gc.needs import Needs, needs
from orchestrator.store import store_registry
from orchestrator.store.address import configured_url, home_file, parse_url, sqlite_url
from orchestrator.store.database import NoStore, Store
from orchestrator.store.upgrading import SCHEMA_REVISION

# These may be the only copy in the world.
_IRREPLACEABLE: tuple[Kind, ...] = ("snapshot", "archive", "binaries", "commit", "model")
# A copy in progress holds no lock, so only time shows that it was abandoned.
_ABANDONED_AFTER = timedelta(days=1)
IN_USE = "in use now"
UNCLAIMED = "no store that was asked has used it"


class Entry(Frozen):
    kind: Kind
    path: str
    size_bytes: int
    reason: str | None = None
    """Why it was kept."""


class Collection(Frozen):
    dry_run: bool
    removed: tuple[Entry, ...]
    """In a dry run, what would be."""
    kept: tuple[Entry, ...]
    freed_bytes: int
    problems: tuple[str, ...]


def collect(
    own_needs: Callable[[datetime], Needs], *, unused_for: timedelta, unclaimed: bool, dry_run: bool
) -> Collection:
    now = datetime.now(UTC)
    # Listed first, so that what is submitted meanwhile is either unlisted or in the answer.
    measured = [(item, *item.measure()) for item in items()]
    needs = needs_of_all(own_needs, now - unused_for)
    if not needs.known and not unclaimed and any(item.kind != "log" for item, *_ in measured):
        raise PaddockError(
            "Nothing was removed: the store has no experiments, so it can't say who needs this "
            "cache. Check PADDOCK_HOME, PADDOCK_DB and PADDOCK_ADDRESS; a joined host needs its "
            "head up. If no other store uses the cache, add --unclaimed."
        )
    compiling = {tag for item, *_ in measured if _is_locked(item) for tag in item.made_from}
    open_files = _open_files()

    def reason_to_keep(item: Item, changed_at: float) -> str | None:
        if reason := _need_for(item, needs):
            return reason
        if item.tags & compiling or open_files.intersection(map(str, item.paths)):
            return IN_USE
        lockless_copy = item.kind == "partial" and not item.lock
        recent = max(unused_for, _ABANDONED_AFTER) if lockless_copy else unused_for
        if changed_at > (now - recent).timestamp():
            return "used lately"
        if item.kind in _IRREPLACEABLE and not unclaimed and not item.tags & needs.known:
            return UNCLAIMED
        return IN_USE if _is_locked(item) else None

    removed: list[Entry] = []
    kept: list[Entry] = []
    problems = []
    for item, size_bytes, changed_at in measured:
        reason = reason_to_keep(item, changed_at)
        if reason is None and not dry_run:
            try:
                reason = _remove(item, changed_at)
            except OSError as error:
                reason = "it could not be removed"
                problems.append(f"Could not remove {item.paths[0]}: {error.strerror or error}.")
        entry = Entry(kind=item.kind, path=str(item.paths[0]), size_bytes=size_bytes, reason=reason)
        (kept if reason else removed).append(entry)
    return Collection(
        dry_run=dry_run,
        removed=tuple(removed),
        kept=tuple(kept),
        freed_bytes=sum(entry.size_bytes for entry in removed),
        problems=tuple(problems),
    )


def _need_for(item: Item, needs: Needs) -> str | None:
    return next((needs.reasons[tag] for tag in sorted(item.tags) if tag in needs.reasons), None)


def _remove(item: Item, changed_at: float) -> str | None:
    """Gives a reason if it has come into use since it was listed."""
    with _lock(item) as taken:
        if not taken or item.measure()[1] > changed_at:
            return IN_USE
        for path in item.paths:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    return None


def _is_locked(item: Item) -> bool:
    if not item.lock or not item.lock.exists():
        return False
    with _lock(item) as taken:
        return not taken


@contextmanager
def _lock(item: Item) -> Iterator[bool]:
    """Never waits."""

    def give_up(_: Activity) -> None:
        raise BlockingIOError

    with ExitStack() as held:
        taken = False
        with suppress(BlockingIOError):
            if item.lock:
                held.enter_context(hold(item.lock, item.kind, Progress(give_up)))
            taken = True
        yield taken


def _open_files() -> set[str]:
    """A live process's log may have been quiet for weeks."""
    found = set()
    for descriptor in glob.iglob("/proc/[0-9]*/fd/*"):  # noqa: PTH207 - Path.glob raises as they end
        with suppress(OSError):
            found.add(os.readlink(descriptor))  # noqa: PTH115
    return found


def needs_of_all(own_needs: Callable[[datetime], Needs], used_since: datetime) -> Needs:
    """`own_needs` asks the store that this user's commands use, which may be a head's."""
    answers = []
    with suppress(NoStore):
        answers.append(own_needs(used_since))
    # Its note may have gone with the cache, and its records may need what is kept in this home.
    if (own := home_file()).exists():
        store_registry.leave_note(sqlite_url(own))
    # On a joined host that was the head's store, so the local one is asked by its note too.
    answers += filter(None, (_ask_sharer(note, used_since) for note in store_registry.notes()))
    return Needs(
        reasons={tag: why for answer in reversed(answers) for tag, why in answer.reasons.items()},
        known=frozenset().union(*(answer.known for answer in answers)),
    )


def _ask_sharer(note: Path, used_since: datetime) -> Needs | None:
    """None if the store has been deleted. It is never upgraded: an older release may use it."""
    advice = ""
    try:
        url = configured_url()
        if store_registry.note_of(url) != note:
            url = parse_url(note.read_text(errors="surrogateescape"), str(note))
        with closing(Store(url)) as store:
            # A note holds no password.
            advice = "" if store.file else " A password for it can go in ~/.pgpass."
            revision, advice = store.revision(), ""
            if revision is None:
                return None
            if revision != SCHEMA_REVISION:
                raise PaddockError(_other_schema(store, revision))
            with store.read() as tx:
                return needs(tx, used_since)
    except PaddockError as error:
        raise PaddockError(
            f"Nothing was removed: another store uses this cache, and could not be asked what it "
            f"needs. {error}{advice} If it is no longer used, delete {note}."
        ) from None


def _other_schema(store: Store, revision: str) -> str:
    has = f"{store} has schema {revision}, not {SCHEMA_REVISION}."
    if revision > SCHEMA_REVISION:
        return f"{has} Run `paddock gc` with the newer Paddock that wrote it."
    place = f"PADDOCK_DB={shlex.quote(store_registry.address_of(store.url))}"
    if store.file and store.file.path.name == home_file().name:
        place = f"PADDOCK_HOME={shlex.quote(str(store.file.path.parent))}"
    return f"{has} Unless an older Paddock still uses it, run `{place} paddock db upgrade`."
