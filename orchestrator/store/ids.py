"""Making ids, and finding a row by the start of one."""

import secrets

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute

from agents.errors import InputError
from orchestrator.store.database import Transaction


def new_id(kind: str) -> str:
    """A letter for the kind of thing, so that no id reads as a number or as another kind's."""
    return kind + secrets.token_hex(6 if kind == "a" else 4)


def complete(tx: Transaction, column: InstrumentedAttribute[str], start: str) -> str | None:
    if not start:
        return None
    found = tx.scalars(select(column).where(column.startswith(start, autoescape=True)).limit(6))
    ids = list(found)
    if len(ids) > 1:
        raise InputError(f'"{start}" begins several ids ({", ".join(ids[:5])}…). Give more of it.')
    return ids[0] if ids else None
