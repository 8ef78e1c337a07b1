"""Moves every row between two databases of the same schema, and proves that they all arrived.

The tables are read from the database, not from the models, so that an old schema moves too.
"""

import hashlib
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import sqlalchemy as sa

from agents.system.errors import PaddockError
from orchestrator.store.columns import Moment
from orchestrator.store.database import Store
from orchestrator.store.upgrading import CARRIED_TABLE

Values = tuple[Any, ...]
# An attempt's log can be large.
_BATCH_ROWS = 200


def tables_in(connection: sa.Connection) -> list[sa.Table]:
    """Each after those that it refers to."""
    found = sa.MetaData()
    found.reflect(connection, only=lambda name, _: name not in ("alembic_version", CARRIED_TABLE))
    return found.sorted_tables


def transfer(source: Store, reading: sa.Connection, writing: sa.Connection) -> dict[str, int]:
    """Into empty tables. Gives the number of rows in each."""
    counts = {}
    for table in tables_in(writing):
        sent, arrived = _Tally(), _Tally()
        _write(writing, table, map(sent.add, _blaming(source, _rows(reading, table))))
        for row in _rows(writing, table):
            arrived.add(row)
        if (arrived.count, arrived.digest) != (sent.count, sent.digest):
            raise PaddockError(
                f"The table {table.name} did not read back as it was written ({sent.count:,} rows "
                f"sent, {arrived.count:,} read), so nothing was kept. Please report it."
            )
        counts[table.name] = sent.count
    return counts


class _Tally:
    """The same for the same rows, in any order."""

    def __init__(self) -> None:
        self.count = self.digest = 0

    def add(self, row: Values) -> Values:
        # SQLite holds NaN as NULL, and has only one zero.
        same = [(None if math.isnan(x) else x + 0.0) if isinstance(x, float) else x for x in row]
        self.count += 1
        self.digest += int.from_bytes(hashlib.sha256(repr(same).encode()).digest())
        return row


def _plain(table: sa.Table) -> sa.TableClause:
    """JSON stays the text that it is, and times keep their zone."""

    def type_of(column: sa.Column[Any]) -> sa.types.TypeEngine[Any]:
        if isinstance(column.type, sa.DateTime):
            return Moment()
        return sa.Text() if isinstance(column.type, sa.JSON) else column.type.as_generic()

    return sa.table(table.name, *(sa.column(column.name, type_of(column)) for column in table.c))


def _rows(connection: sa.Connection, table: sa.Table) -> Iterator[Values]:
    documents = {column.name for column in table.c if isinstance(column.type, sa.JSON)}
    columns = [sa.cast(c, c.type) if c.name in documents else c for c in _plain(table).c]
    with connection.execute(sa.select(*columns).execution_options(yield_per=_BATCH_ROWS)) as rows:
        yield from map(tuple, rows)


def _blaming(source: Store, rows: Iterator[Values]) -> Iterator[Values]:
    with source.troubles.explained():
        yield from rows


def _write(connection: sa.Connection, table: sa.Table, rows: Iterable[Values]) -> None:
    if connection.dialect.name == "postgresql":
        from orchestrator.store.postgres import load_table

        load_table(connection, table, rows)
        return
    # A row may refer to a later one of its own table.
    connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
    named = (dict(zip(table.c.keys(), row, strict=True)) for row in rows)
    while batch := list(itertools.islice(named, _BATCH_ROWS)):
        connection.execute(_plain(table).insert(), batch)
