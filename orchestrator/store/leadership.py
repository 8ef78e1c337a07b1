"""Which scheduler may act."""

import secrets

from sqlalchemy import bindparam, update

from orchestrator.store.cluster_tables import LeaderRow
from orchestrator.store.database import Transaction
from orchestrator.store.statements import insert_once
from orchestrator.store.tables import now

_KEEP = update(LeaderRow).where(LeaderRow.term == bindparam("held"))


def get(tx: Transaction) -> LeaderRow | None:
    return tx.get(LeaderRow, 1)


def get_or_add(tx: Transaction) -> LeaderRow:
    first = insert_once(tx, LeaderRow).values(
        id=1, store_id=secrets.token_hex(6), term=0, seen_at=now()
    )
    tx.execute(first)
    return tx.get_one(LeaderRow, 1)


def take(
    tx: Transaction,
    seen: LeaderRow,
    place: str,
    head_address: str | None,
    experiment_id: str | None,
) -> int | None:
    """The new term; None if the seat is no longer as it was seen."""
    # From the clock, so that terms still rise after a backup is restored.
    term = max(seen.term + 1, int(now().timestamp()))
    return tx.scalar(
        update(LeaderRow)
        .where(LeaderRow.term == seen.term, LeaderRow.seen_at == seen.seen_at)
        .values(
            term=term,
            place=place,
            head_address=head_address,
            experiment_id=experiment_id,
            seen_at=now(),
        )
        .returning(LeaderRow.term)
    )


def keep(tx: Transaction, term: int) -> bool:
    """False if another has taken it. Else none can until this transaction ends."""
    return tx.connection().execute(_KEEP, {"held": term, "seen_at": now()}).rowcount == 1


def leave(tx: Transaction, term: int) -> None:
    tx.execute(update(LeaderRow).where(LeaderRow.term == term).values(place=None))
