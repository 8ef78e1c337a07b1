"""Opening the store, and its transactions."""

import os
import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, Engine
from sqlalchemy.orm import Session

from agents.system.errors import InputError, PaddockError
from orchestrator.store import damage, sqlite, upgrading
from orchestrator.store.address import configured_url, sqlite_file, sqlite_url
from orchestrator.store.store_registry import leave_note
from orchestrator.store.troubles import Troubles

# PostgreSQL's advisory locks are named by number. This one spells "paddock".
_SCHEMA_LOCK = 0x706164646F636B

Transaction = Session


class NoStore(InputError):
    """Reading makes none: a mistyped home would pass for a lab that has measured nothing."""

    def __init__(self, store: "Store") -> None:
        super().__init__(
            f"There is no store at {store}. If you have results, check PADDOCK_HOME, PADDOCK_DB "
            "and PADDOCK_ADDRESS. If not, `paddock init` writes a first spec to run."
        )


class Store:
    def __init__(self, url: URL) -> None:
        self.url = url
        path = sqlite_file(url)
        self.file = sqlite.SqliteFile(path) if path else None
        self.engine = self._reader = self.file.engine(url) if self.file else _postgres_engine(url)
        self._writer = self.engine.execution_options(writes=True)
        if not self.file:
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
        self.troubles = Troubles(str(self), self.file, self.engine.dispose)
        # At the latest on exit: only then does SQLite fold its log into the file.
        weakref.finalize(self, self.engine.dispose)

    @classmethod
    def open(cls) -> "Store":
        """The user's store, to write to. It is created or upgraded if need be."""
        store = cls(configured_url())
        store.require_writable()
        return store._made_current()

    @classmethod
    def open_existing(cls) -> "Store":
        """As `open`, but it creates nothing, and the store may be read-only."""
        store = cls(configured_url())
        try:
            revision = store.existing_revision()
        except BaseException:
            store.close()
            raise
        if store.file and store.file.is_read_only and revision != upgrading.SCHEMA_REVISION:
            upgrading.refuse_if_newer(store, revision)
            return _ReadThroughCopy(store.url)
        return store._made_current()

    def _made_current(self) -> Self:
        try:
            upgrading.bring_up_to_date(self)
        except BaseException:
            self.close()
            raise
        leave_note(self.url)
        return self

    def shrink(self) -> None:
        """Give a SQLite file's free pages back, unless it is busy or its disk is full."""
        with (
            closing(self.engine.raw_connection()) as connection,
            suppress(sqlite3.OperationalError),
        ):
            connection.cursor().execute("VACUUM")

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view of the store."""
        with self.troubles.checked(), self.troubles.undisturbed(), Session(self._reader) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All of it is stored, or none."""
        self.require_writable()
        with (
            self.troubles.checked(),
            Session(self._writer, expire_on_commit=False) as tx,
            tx.begin(),
        ):
            yield tx

    def close(self) -> None:
        self.engine.dispose()

    def revision(self) -> str | None:
        """The schema that it has now. None for an empty database, or a file that is not there."""
        with self.troubles.checked():
            if self.file and not self.file.path.exists():
                return None
        with self.read() as tx:
            return upgrading.revision_in(self, tx.connection())

    def existing_revision(self) -> str:
        if (revision := self.revision()) is None:
            raise NoStore(self)
        return revision

    def check_every_page(self) -> None:
        """Slow on a large store. PostgreSQL looks after its own files."""
        with self.troubles.checked(), self.troubles.undisturbed():
            if self.file:
                self.file.check_every_page()

    def copy_pages(self, file: Path) -> None:
        """A SQLite store as it was at one moment, into a new file."""
        with self.read() as tx:
            original = tx.connection().connection.driver_connection
            assert original
            try:
                with closing(sqlite3.connect(file)) as copy:
                    original.backup(copy)
            except sqlite3.Error as error:
                if damage.sign_in(error):
                    raise
                raise PaddockError(
                    f"Could not copy {self}: {error}. Check that {file.parent.parent} has room."
                ) from None

    @contextmanager
    def exclusively(self) -> Iterator[Connection]:
        """A transaction that may be slow, and that takes turns with others of its kind."""
        self.require_writable()
        engine = self.engine.execution_options(writes=True, patient=True)
        with self.troubles.checked(), engine.begin() as connection:
            if not self.file:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})")
            yield connection

    def require_writable(self) -> None:
        if self.file and self.file.is_read_only:
            self.file.refuse_unless(os.W_OK)

    def __str__(self) -> str:
        shown = self.url.set(drivername="postgresql", query={})
        return str(sqlite_file(self.url) or shown.render_as_string())


class _ReadThroughCopy(Store):
    """An older store that can't be written to, and so is upgraded in a temporary copy."""

    def __init__(self, url: URL) -> None:
        super().__init__(url)
        self._original = Store(url)
        self._copy: tuple[object, Store] | None = None
        self._copying = threading.Lock()

    def read(self) -> AbstractContextManager[Transaction]:  # type: ignore[override]
        assert self.file
        with self._copying:
            stamp = self.file.stamp(), self.file.stamp("-wal")
            if self._copy is None or self._copy[0] != stamp:
                copy, file = temporary_store()
                self._original.check_every_page()
                self._original.copy_pages(file)
                upgrading.upgrade(copy)
                self._copy = stamp, copy
            return self._copy[1].read()


def temporary_store() -> tuple[Store, Path]:
    """And its file, which is not made yet, and which goes when the store does."""
    file = Path(tempfile.mkdtemp(prefix="paddock-copy-"), "paddock.db")
    store = Store(sqlite_url(file))
    weakref.finalize(store, shutil.rmtree, file.parent, ignore_errors=True)
    return store, file


def _postgres_engine(url: URL) -> Engine:
    try:
        from orchestrator.store.postgres import postgres_engine
    except ImportError:
        raise InputError(
            "PostgreSQL needs its driver: install Paddock with the [postgres] extra."
        ) from None
    return postgres_engine(url)
