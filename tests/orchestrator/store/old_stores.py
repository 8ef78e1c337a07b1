"""Puts a released store where the test's store belongs, in either kind of database."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import inspect, text

from orchestrator.store import upgrading
from orchestrator.store.address import configured_url, sqlite_file, sqlite_url
from orchestrator.store.database import Store
from orchestrator.store.transfer import transfer

DUMPS = sorted(Path(__file__).with_name("released").glob("*.sql"))


def released_file(file, dump=DUMPS[0]):
    file.parent.mkdir(parents=True, exist_ok=True)
    opener = gzip.open if dump.suffix == ".gz" else open
    with closing(sqlite3.connect(file)) as released, opener(dump, "rt") as text:
        released.executescript(text.read())
    return file


def install_released(tmp_path, dump=DUMPS[0]):
    """Gives the store, not upgraded."""
    store = Store(configured_url())
    if file := sqlite_file(store.url):
        released_file(file, dump)
        return store
    source = Store(sqlite_url(released_file(tmp_path / "released.db", dump)))
    with source.read() as tx, store.exclusively() as writing:
        # Most tests' databases come migrated.
        writing.execute(text("DROP SCHEMA public CASCADE; CREATE SCHEMA public"))
        upgrading.migrate(store, writing, source.revision())
        transfer(source, tx.connection(), writing)
    return store


def contents(store):
    """Every table's rows as the driver gives them, for comparing within one kind of database."""
    with store.read() as tx:
        return {
            table: sorted(map(repr, tx.execute(text(f"SELECT * FROM {table}"))))
            for table in inspect(tx.connection()).get_table_names()
        }
