"""Opening the store, and bringing it to this release's schema."""

import os
import re
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm import Session

from agents import folders
from agents.errors import InputError, PaddockError
from agents.folders import expand_home
from orchestrator.shipped import shipped_folder
from orchestrator.store.columns import strict_json
from orchestrator.store.sharers import leave_note

if TYPE_CHECKING:
    from alembic.config import Config

# The newest migration. A store that is already there opens without importing Alembic.
SCHEMA_REVISION = "0006"

# PostgreSQL's advisory locks are named by number. This one spells "paddock".
_SCHEMA_LOCK = 0x706164646F636B
_PASSING_SQLITE_CODES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PROTOCOL,
)
_SQLITE_LOCK_TIMEOUT_S = 60

Transaction = Session


class Conflict(PaddockError):
    """Another process changed the same thing first. Nothing was written."""


class Unavailable(PaddockError):
    """The database is down, restarting, locked or out of room. The same work may succeed later.

    A write that ends like this has probably not been stored, but may have: a connection can be
    lost between the commit and its answer.
    """


class Store:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.engine = self._reader = _engine_for(url)
        self._writer = self.engine.execution_options(writes=True)
        if not sqlite_file(url):
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
        # At the latest on exit: only then does SQLite fold its log into the file.
        weakref.finalize(self, self.engine.dispose)

    @classmethod
    def open(cls) -> Self:
        """The user's store, created or upgraded if need be."""
        store = cls(configured_url())
        try:
            store.upgrade()
        except BaseException:
            store.close()
            raise
        leave_note(store.url)
        return store

    @classmethod
    def open_existing(cls) -> Self | None:
        """As `open`, but None rather than a new SQLite file."""
        file = sqlite_file(configured_url())
        return None if file and not file.exists() else cls.open()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view of the store."""
        with self.explained(), Session(self._reader) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All of it is stored, or none."""
        with self.explained(), Session(self._writer, expire_on_commit=False) as tx, tx.begin():
            yield tx

    def close(self) -> None:
        self.engine.dispose()

    def revision(self) -> str | None:
        """The schema that it has now. None for an empty database."""
        with self.read() as tx:
            return self._revision(tx.connection())

    def upgrade(self) -> str | None:
        """Bring it to this release's schema, or leave it as it was. Gives the schema it had."""
        if self.revision() == SCHEMA_REVISION:
            return SCHEMA_REVISION
        with self.exclusively() as connection:
            found = self.migrate(connection)
        if sqlite_file(self.url):
            self.let_readers_pass_writers()
        return found

    @contextmanager
    def exclusively(self) -> Iterator[Connection]:
        """A transaction that may be slow, and that takes turns with others of its kind."""
        engine = self.engine.execution_options(writes=True, patient=True)
        with self.explained(), engine.begin() as connection:
            if not sqlite_file(self.url):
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
            if found is None or self._may_pass(error):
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
            return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]
        if tables:
            raise InputError(
                f"{self} holds tables that are not Paddock's. It was not touched. Give "
                "Paddock an empty database."
            )
        return None

    def let_readers_pass_writers(self) -> None:
        connection = self.engine.raw_connection()
        try:
            connection.cursor().execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError:
            pass  # Another process is creating the same store, and will set it.
        finally:
            connection.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError as error:
            raise Conflict(f"The store at {self} refused a change: {error.orig}") from error
        except DBAPIError as error:
            kind = Unavailable if self._may_pass(error) else PaddockError
            check = "PADDOCK_DB, PADDOCK_HOME" if sqlite_file(self.url) else "its URL, its server"
            raise kind(
                f"The store at {self} can't be used: {_cause(error)}. Check {check}, and "
                "that the disk has room."
            ) from error
        except PoolTimeout as error:
            raise Unavailable(f"Every connection to {self} is busy. Try again.") from error

    def _may_pass(self, error: DBAPIError) -> bool:
        if sqlite_file(self.url):
            return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in _PASSING_SQLITE_CODES
        from orchestrator.store.postgres import may_pass

        return may_pass(error.orig)

    def __str__(self) -> str:
        shown = self.url.set(drivername="postgresql", query={})
        return str(sqlite_file(self.url) or shown.render_as_string())


def plain(tx: Transaction) -> Connection:
    """For writes between rounds, where the ORM would cost more than the database does."""
    tx.flush()
    return tx.connection()


def insert_once(tx: Transaction, table: Any) -> Any:
    """An INSERT that does nothing where the key is taken, in either dialect."""
    dialect = import_module(f"sqlalchemy.dialects.{tx.get_bind().dialect.name}")
    return dialect.insert(table).on_conflict_do_nothing()


def configured_url() -> URL:
    if written := os.environ.get("PADDOCK_DB"):
        return parse_url(written, "PADDOCK_DB")
    return sqlite_url(folders.home() / "paddock.db")


def parse_url(written: str, origin: str) -> URL:
    """No message quotes `written`, and the URL keeps its password where `repr` hides it."""
    try:
        url = make_url(re.sub("^postgres://", "postgresql://", written))
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return sqlite_url(expand_home(url.database))
    if url.get_backend_name() != "postgresql":
        raise InputError(
            f"{origin} must be a URL like sqlite:////path/to/paddock.db or postgresql://host/name."
        )
    # The rest of such a password would be taken for the host, and shown.
    if url.password is not None and written.partition("//")[2].partition(":")[2].count("@") > 1:
        raise InputError(f"{origin} has an @ within its password. Write that one as %40.")
    if passwords := url.normalized_query.get("password"):
        url = url.difference_update_query(["password"]).set(password=passwords[-1])
    return url.set(drivername="postgresql+psycopg")


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file.absolute()))


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def _alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(shipped_folder("migrations")).replace("%", "%%"))
    return config


def _cause(error: DBAPIError) -> str:
    return str(error.orig).strip().partition("\n")[0].rstrip(".")


def _engine_for(url: URL) -> Engine:
    file = sqlite_file(url)
    if file is None:
        try:
            from orchestrator.store.postgres import postgres_engine
        except ImportError:
            raise InputError(
                "PostgreSQL needs its driver: install Paddock with the [postgres] extra."
            ) from None
        return postgres_engine(url)
    file.parent.mkdir(parents=True, exist_ok=True)
    engine = create_engine(
        url, json_serializer=strict_json, connect_args={"timeout": _SQLITE_LOCK_TIMEOUT_S}
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        # The driver would start transactions late, and never for schema changes.
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes the lock at once: upgrading a read lock fails instead of waiting.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
