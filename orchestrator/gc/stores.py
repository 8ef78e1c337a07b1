"""Asks every store that uses this cache. One that can't answer stops the collection."""

from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from agents.system.errors import PaddockError
from orchestrator.gc.needs import Needs, needs
from orchestrator.store import store_registry
from orchestrator.store.address import configured_url, home_file, parse_url, sqlite_url
from orchestrator.store.database import SCHEMA_REVISION, NoStore, Store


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
    try:
        url = configured_url()
        if store_registry.note_of(url) != note:
            url = parse_url(note.read_text(errors="surrogateescape"), str(note))
        with closing(Store(url)) as store:
            if (revision := store.revision()) is None:
                return None
            if revision != SCHEMA_REVISION:
                raise PaddockError(f"{store} has schema {revision}, not {SCHEMA_REVISION}.")
            with store.read() as tx:
                return needs(tx, used_since)
    except PaddockError as error:
        raise PaddockError(
            f"Nothing was removed: another store uses this cache, and could not be asked what it "
            f"needs. {error} A password for it can go in ~/.pgpass. If it is no longer used, "
            f"delete {note}."
        ) from None
