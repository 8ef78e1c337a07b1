"""Opening the store, and bringing it to this release's schema."""

import os
import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sqlalchemy import URL, Connection, Engine, inspect, text
from sqlalchemy.exc import DBAPIError, IntegrityError, NoResultFound
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm import Session

from agents.system import folders
from agents.system.errors import InputError, PaddockError
from agents.system.folders import shipped_folder
from orchestrator.store import damage, sqlite
from orchestrator.store.address import configured_url, home_file, sqlite_file, sqlite_url
from orchestrator.store.damage import Damaged
from orchestrator.store.store_registry import leave_note

if TYPE_CHECKING:
    from alembic.config import Config

# The newest migration. A store that is already there opens without importing Alembic.
SCHEMA_REVISION = "0008"
CARRIED_TABLE = "kept_files"
_FIRST_TO_KEEP = "0007"

# PostgreSQL's advisory locks are named by number. This one spells "paddock".
_SCHEMA_LOCK = 0x706164646F636B
# What a row with overwritten bytes makes of the code that reads it.
_SURPRISES = (ValueError, TypeError, LookupError, AttributeError, AssertionError, NoResultFound)

Transaction = Session


class Conflict(PaddockError):
    """Another process changed the same thing first. Nothing was written."""


class Unavailable(PaddockError):
    """The database is down, restarting, locked or out of room. The same work may succeed later.

    A write that ends like this has probably not been stored, but may have: a connection can be
    lost between the commit and its answer.
    """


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
        self._damage: Damaged | None = None
        # At the latest on exit: only then does SQLite fold its log into the file.
        weakref.finalize(self, self.engine.dispose)

    @classmethod
    def open(cls) -> "Store":
        """The user's store, to write to. It is created or upgraded if need be."""
        store = cls(configured_url())
        store._require_writable()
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
        if store.file and store.file.is_read_only and revision != SCHEMA_REVISION:
            store.refuse_if_newer(revision)
            return _ReadThroughCopy(store.url)
        return store._made_current()

    def _made_current(self) -> Self:
        try:
            self.bring_up_to_date()
        except BaseException:
            self.close()
            raise
        leave_note(self.url)
        return self

    def bring_up_to_date(self) -> str | None:
        """`upgrade`, with the kept sources of a restored backup or of an older release."""
        if found := self.revision():
            self.restore_kept_files()
        if found and found < _FIRST_TO_KEEP:
            from orchestrator.store.kept_files import adopt

            # First, so that it is tried again if it is cut off.
            adopt(self)
        return self.upgrade()

    def restore_kept_files(self) -> None:
        with self.read() as tx:
            is_backup = self.file and inspect(tx.connection()).has_table(CARRIED_TABLE)
        if self.file and is_backup:
            from orchestrator.store.kept_files import unpack

            # A backup that is only being looked at must stay whole.
            is_restored = self.file.path == home_file()
            unpack(self, then_drop=is_restored and not self.file.is_read_only)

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
        with self._checked(), self._undisturbed(), Session(self._reader) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All of it is stored, or none."""
        self._require_writable()
        with self._checked(), Session(self._writer, expire_on_commit=False) as tx, tx.begin():
            yield tx

    def close(self) -> None:
        self.engine.dispose()

    def revision(self) -> str | None:
        """The schema that it has now. None for an empty database, or a file that is not there."""
        with self._checked():
            if self.file and not self.file.path.exists():
                return None
        with self.read() as tx:
            return self._revision(tx.connection())

    def existing_revision(self) -> str:
        if (revision := self.revision()) is None:
            raise NoStore(self)
        return revision

    def upgrade(self, revision: str = SCHEMA_REVISION) -> str | None:
        """Bring it to this release's schema, or leave it as it was. Gives the schema it had."""
        found = self.revision()
        if found != revision and not self._create(revision):
            with self.exclusively() as connection:
                found = self.migrate(connection, revision)
            if self.file:
                self._let_readers_pass_writers()
        if self.file:
            self.file.make_private()
        else:
            folders.restrict_home()
        return found

    def _create(self, revision: str) -> bool:
        def fill(draft: Path) -> None:
            with closing(Store(sqlite_url(draft))) as new, new.exclusively() as connection:
                new.migrate(connection, revision)

        self._require_writable()
        with self.explained():
            return bool(self.file and not self.file.path.exists() and self.file.create(fill))

    def check_every_page(self) -> None:
        """Slow on a large store. PostgreSQL looks after its own files."""
        with self._checked(), self._undisturbed():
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
        self._require_writable()
        engine = self.engine.execution_options(writes=True, patient=True)
        with self._checked(), engine.begin() as connection:
            if not self.file:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})")
            yield connection

    def migrate(self, connection: Connection, revision: str = SCHEMA_REVISION) -> str | None:
        """Within `exclusively`. Gives the schema it had."""
        from alembic import command

        self.refuse_if_newer(found := self._revision(connection))
        config = _alembic_config()
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, revision)
        except DBAPIError as error:
            if found is None or self._may_pass(error.orig) or damage.sign_in(error.orig):
                raise
            raise PaddockError(
                f"The store at {self} could not be upgraded from schema {found}: {_cause(error)}. "
                "It is as it was, and the release that wrote it can still use it."
            ) from error
        return found

    def refuse_if_newer(self, revision: str | None) -> None:
        from alembic.script import ScriptDirectory

        scripts = ScriptDirectory.from_config(_alembic_config()).walk_revisions()
        if revision and revision not in {script.revision for script in scripts}:
            raise PaddockError(
                f"The store at {self} was written by a newer Paddock (schema {revision}; this "
                f"release knows {SCHEMA_REVISION}). It was not touched. Upgrade Paddock, or "
                "point PADDOCK_HOME or PADDOCK_DB at another store."
            )

    def _revision(self, connection: Connection) -> str | None:
        tables = inspect(connection).get_table_names()
        if "alembic_version" in tables:
            written = connection.execute(text("SELECT version_num FROM alembic_version"))
            return str(written.scalar_one())
        if tables:
            raise InputError(
                f"{self} holds tables that are not Paddock's. It was not touched. Give "
                "Paddock an empty database."
            )
        return None

    def _let_readers_pass_writers(self) -> None:
        connection = self.engine.raw_connection()
        try:
            connection.cursor().execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError:
            pass  # Another process is creating the same store, and will set it.
        finally:
            connection.close()

    def _require_writable(self) -> None:
        if self.file and self.file.is_read_only:
            self.file.refuse_unless(os.W_OK)

    @contextmanager
    def _checked(self) -> Iterator[None]:
        if self._damage:
            raise self._damage.with_traceback(None)
        with self.explained():
            if self.file:
                self.file.check_if_shorter()
            yield

    @contextmanager
    def _undisturbed(self) -> Iterator[None]:
        """Without locks, a user who may write could change the pages in mid-read."""
        file = self.file if self.file and self.file.is_read_without_locks() else None
        before = file and file.stamp()
        try:
            yield
        finally:
            if file and file.stamp() != before:
                raise Unavailable(f"The store at {self} changed while it was read. Try again.")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            with self._noticing_damage():
                yield
        except IntegrityError as error:
            raise Conflict(f"The store at {self} refused a change: {error.orig}") from error
        except (DBAPIError, sqlite3.Error) as error:
            if self.file:
                self.file.refuse_unless(os.R_OK)
                if damage.code_of(_original(error)) == sqlite3.SQLITE_READONLY:
                    self.file.refuse_unless(os.W_OK)
            kind = Unavailable if self._may_pass(_original(error)) else PaddockError
            check = "PADDOCK_DB, PADDOCK_HOME" if self.file else "its URL, its server"
            raise kind(
                f"The store at {self} can't be used: {_cause(error)}. Check {check}, and "
                "that the disk has room."
            ) from error
        except PoolTimeout as error:
            raise Unavailable(f"Every connection to {self} is busy. Try again.") from error

    @contextmanager
    def _noticing_damage(self) -> Iterator[None]:
        """Once it is found, this process neither reads nor writes any more."""
        try:
            try:
                yield
            except (DBAPIError, sqlite3.Error, *_SURPRISES) as error:
                if self.file and (sign := damage.sign_in(_original(error))):
                    raise Damaged(self.file.path, sign) from error
                if self.file and isinstance(error, _SURPRISES):
                    self.file.check_every_page()
                raise
        except Damaged as error:
            if self.file and error.file == self.file.path and not self._damage:
                self._damage = error
                self.file.close_unchanged(self.close)
            raise

    def _may_pass(self, error: BaseException | None) -> bool:
        if self.file:
            return sqlite.may_pass(error)
        from orchestrator.store.postgres import may_pass

        return may_pass(error)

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
                copy.upgrade()
                self._copy = stamp, copy
            return self._copy[1].read()


def temporary_store() -> tuple[Store, Path]:
    """And its file, which is not made yet, and which goes when the store does."""
    file = Path(tempfile.mkdtemp(prefix="paddock-copy-"), "paddock.db")
    store = Store(sqlite_url(file))
    weakref.finalize(store, shutil.rmtree, file.parent, ignore_errors=True)
    return store, file


def _alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(shipped_folder("migrations")).replace("%", "%%"))
    return config


def _original(error: BaseException) -> BaseException:
    return error.orig if isinstance(error, DBAPIError) and error.orig else error


def _cause(error: BaseException) -> str:
    return str(_original(error)).strip().partition("\n")[0].rstrip(".")


def _postgres_engine(url: URL) -> Engine:
    try:
        from orchestrator.store.postgres import postgres_engine
    except ImportError:
        raise InputError(
            "PostgreSQL needs its driver: install Paddock with the [postgres] extra."
        ) from None
    return postgres_engine(url)
