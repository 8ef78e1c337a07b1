"""Figures that other tools measured. Nothing links them to lanes or records."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Mapped, mapped_column

from agents.system.errors import InputError
from orchestrator.model.imported import ImportedMeasurement
from orchestrator.store.columns import Document, Prose, Row
from orchestrator.store.database import Transaction
from orchestrator.store.ids import complete
from orchestrator.store.statements import insert_once
from orchestrator.store.tables import now

# Far under either database's limit on the values in one statement.
_KEYS_AT_ONCE = 5000


class ImportRow(Row):
    __tablename__ = "imports"

    id: Mapped[str] = mapped_column(primary_key=True)
    """From its content, so that two imports at once store it once."""
    content: Mapped[str] = mapped_column(index=True)
    batch: Mapped[str | None] = mapped_column(index=True)
    """Shared by the rows without a time that came in one file."""
    path: Mapped[str] = mapped_column(Prose)
    position: Mapped[int]
    imported_at: Mapped[datetime]
    measurement: Mapped[ImportedMeasurement] = mapped_column(Document(ImportedMeasurement))


@dataclass(frozen=True)
class NewImport:
    key: str
    content: str
    batch: str | None
    measurement: ImportedMeasurement


def add(tx: Transaction, path: str, new: Sequence[NewImport]) -> int:
    """How many of them were not there yet."""
    if not new:
        return 0
    moment = now()
    rows = [
        {
            "id": "i" + item.key[:15],
            "content": item.content,
            "batch": item.batch,
            "path": path,
            "position": position,
            "imported_at": moment,
            "measurement": item.measurement,
        }
        for position, item in enumerate(new)
    ]
    return len(tx.execute(insert_once(tx, ImportRow).returning(ImportRow.id), rows).all())


def every(tx: Transaction) -> Sequence[ImportRow]:
    order = (ImportRow.imported_at, ImportRow.path, ImportRow.position)
    return tx.scalars(select(ImportRow).order_by(*order)).all()


def find(tx: Transaction, start_of_id: str) -> ImportRow:
    found = complete(tx, ImportRow.id, start_of_id)
    if found is None:
        raise InputError(f'Nothing imported has the id "{start_of_id}". See `paddock imports`.')
    return tx.get_one(ImportRow, found)


def with_content(tx: Transaction, contents: Collection[str]) -> list[ImportRow]:
    return list(_where_in(tx, ImportRow.content, contents))


def batches_with(tx: Transaction, contents: Collection[str]) -> list[list[ImportedMeasurement]]:
    """Every batch that holds one of these, whole."""
    keys = {row.batch for row in with_content(tx, contents) if row.batch}
    batches = defaultdict(list)
    for row in _where_in(tx, ImportRow.batch, keys):
        batches[row.batch].append(row.measurement)
    return list(batches.values())


def _where_in(
    tx: Transaction, column: InstrumentedAttribute[Any], keys: Collection[str]
) -> Iterator[ImportRow]:
    ordered = sorted(keys)
    for at in range(0, len(ordered), _KEYS_AT_ONCE):
        yield from tx.scalars(select(ImportRow).where(column.in_(ordered[at : at + _KEYS_AT_ONCE])))
