"""Making ids, and finding a row by the start of one."""

import secrets

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute

from agents.system.errors import InputError
from orchestrator.store.database import Transaction

_MOST_LISTED = 8


def new_id(kind: str) -> str:
    """A letter for the kind of thing, so that no id reads as a number or as another kind's."""
    return kind + secrets.token_hex(6 if kind == "a" else 4)


def complete(tx: Transaction, column: InstrumentedAttribute[str], start: str) -> str | None:
    if not start.isalnum():
        return None
    beginning = select(column).where(column.startswith(start.lower())).order_by(column)
    ids = tx.scalars(beginning.limit(_MOST_LISTED + 1)).all()
    if len(ids) > 1:
        listed = ", ".join(ids[:_MOST_LISTED]) + ("…" if len(ids) > _MOST_LISTED else "")
        raise InputError(f'"{start}" begins several ids ({listed}). Give more of it.')
    return ids[0] if ids else None
