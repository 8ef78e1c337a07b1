"""Spares each test the work that a real process does once: migrating, and compiling queries."""

import shutil
from contextlib import closing
from functools import partial

from orchestrator.store import upgrading
from orchestrator.store.address import sqlite_url
from orchestrator.store.database import Store
from orchestrator.store.sqlite import SqliteFile


class ReadyStores:
    """Around one empty SQLite store, which the real migrations have made."""

    def __init__(self, file):
        self._file = file
        with closing(Store(sqlite_url(file))) as store:
            upgrading.upgrade(store)
            store.revision()  # A dialect learns the version of SQLite when its engine connects.
        self._dialect, self._queries = store.engine.dialect, {}

    def use(self, patch):
        create, engine_of = upgrading._create, SqliteFile.engine

        def copy(store, revision):
            if not store.file or store.file.path.exists() or revision != upgrading.SCHEMA_REVISION:
                return create(store, revision)
            store.require_writable()
            with store.troubles.explained():
                return store.file.create(partial(shutil.copyfile, self._file))

        def engine_that_shares_queries(file, url):
            engine = engine_of(file, url)
            # Compiled queries are kept by dialect. An error about damaged JSON names our file.
            engine.dialect = self._dialect
            engine.update_execution_options(compiled_cache=self._queries)
            return engine

        patch.setattr(upgrading, "_create", copy)
        patch.setattr(SqliteFile, "engine", engine_that_shares_queries)
