"""Backups, and the move to PostgreSQL. Neither changes the store that it reads.

A backup of either kind of store is a SQLite file, so restoring one to PostgreSQL is a copy.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, exists, func, select

from agents.system.errors import InputError
from agents.system.frozen import Frozen
from orchestrator.store import kept_files, upgrading
from orchestrator.store.address import sqlite_file, sqlite_url
from orchestrator.store.database import Store
from orchestrator.store.transfer import tables_in, transfer
from orchestrator.store.upgrading import SCHEMA_REVISION


class Copied(Frozen):
    source: str
    target: str
    revision: str
    """The copy's schema."""
    rows: dict[str, int]
    """By table."""
    unfinished_experiments: int
    kept_sources: int = 0
    """Folders of binaries, snapshots, archives and commits that a backup carries."""
    absent_sources: tuple[str, ...] = ()
    """Those that it should carry, and that are gone."""


def back_up(store: Store, file: Path) -> Copied:
    """As it was at one moment, even while in use. The file appears whole or not at all."""
    revision = store.existing_revision()
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}. Create it, or name another file.")
    # SQLite would take an earlier store's log for this one's.
    for taken in (file, file.with_name(f"{file.name}-wal")):
        if os.path.lexists(taken):
            raise InputError(f"{taken} exists, and a backup replaces nothing. Name a new file.")
    with _snapshot(store, revision, file.parent) as snapshot:
        with snapshot.read() as tx:
            copied = _describe(tx.connection(), str(store), str(file), revision)
        kept_files.adopt(snapshot)
        carried, absent = kept_files.pack(snapshot)
        snapshot.close()
        written = Path(str(snapshot))
        written.chmod(0o600)
        _sync(written)
        written.rename(file)
        _sync(file.parent)
    return copied.model_copy(update={"kept_sources": carried, "absent_sources": tuple(absent)})


def copy_to_postgres(source: Store, target: Store) -> Copied:
    """In one transaction, verified before it commits."""
    if not (file := sqlite_file(source.url)):
        raise InputError(f"{source} is not a SQLite store. Name one, or a backup, with --from.")
    if sqlite_file(target.url):
        raise InputError("The target must be PostgreSQL. For a file, use `paddock db backup`.")
    revision = source.existing_revision()
    upgrading.restore_kept_files(source)
    if revision == SCHEMA_REVISION:
        source.check_every_page()
        return _fill(target, source, str(source))
    upgrading.refuse_if_newer(source, revision)
    folder = file.parent if os.access(file.parent, os.W_OK) else Path(tempfile.gettempdir())
    with _snapshot(source, revision, folder) as snapshot:
        upgrading.upgrade(snapshot)
        return _fill(target, snapshot, str(source))


def _fill(target: Store, source: Store, source_name: str) -> Copied:
    with source.read() as tx, target.exclusively() as writing:
        upgrading.migrate(target, writing)
        quoted = {
            t: writing.dialect.identifier_preparer.format_table(t) for t in tables_in(writing)
        }
        for table, name in quoted.items():
            writing.exec_driver_sql(f"LOCK TABLE {name} IN EXCLUSIVE MODE")
            if writing.scalar(select(exists().select_from(table))):
                raise InputError(
                    f"{target} is not empty: it has {table.name}. It was not touched. Stores are "
                    "never merged, so create a new database for the copy."
                )
        transfer(source, tx.connection(), writing)
        # Without statistics, the first queries would be planned as for empty tables.
        writing.exec_driver_sql(f"ANALYZE {', '.join(quoted.values())}")
        return _describe(writing, source_name, str(target), SCHEMA_REVISION)


@contextmanager
def _snapshot(store: Store, revision: str, folder: Path) -> Iterator[Store]:
    with tempfile.TemporaryDirectory(prefix=".paddock-copy-", dir=folder) as scratch:
        file = Path(scratch) / "paddock.db"
        with closing(Store(sqlite_url(file))) as snapshot:
            if sqlite_file(store.url):
                store.check_every_page()
                store.copy_pages(file)
            else:
                upgrading.refuse_if_newer(store, revision)
                upgrading.upgrade(snapshot, revision)
                with store.read() as tx, snapshot.exclusively() as writing:
                    transfer(store, tx.connection(), writing)
            yield snapshot


def _describe(connection: Connection, source: str, target: str, revision: str) -> Copied:
    tables = {table.name: table for table in tables_in(connection)}
    counting = select(func.count())
    unfinished = tables["experiments"].c.state.in_(("queued", "running"))
    return Copied(
        source=source,
        target=target,
        revision=revision,
        rows={n: connection.scalar(counting.select_from(tables[n])) or 0 for n in sorted(tables)},
        unfinished_experiments=connection.scalar(counting.where(unfinished)) or 0,
    )


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
