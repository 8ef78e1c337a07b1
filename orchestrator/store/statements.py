"""What the queries share, for either database."""

from importlib import import_module
from typing import Any

from sqlalchemy import Connection

from orchestrator.store.database import Transaction


def plain(tx: Transaction) -> Connection:
    """For writes between rounds, where the ORM would cost more than the database does."""
    tx.flush()
    return tx.connection()


def insert_once(tx: Transaction, table: Any) -> Any:
    """An INSERT that does nothing where the key is taken, in either dialect."""
    dialect = import_module(f"sqlalchemy.dialects.{tx.get_bind().dialect.name}")
    return dialect.insert(table).on_conflict_do_nothing()
