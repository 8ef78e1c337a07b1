"""Opening the store, and bringing it to this release's schema."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlalchemy.orm import Session

from agents import folders
from agents.errors import InputError, PaddockError
from agents.folders import expand_home
from orchestrator.shipped import shipped_folder

# The newest migration. A store that is already there opens without importing Alembic.
SCHEMA_REVISION = "0005"

Transaction = Session


class Conflict(PaddockError):
    """Another process changed the same thing first. Nothing was written."""


class Store:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.engine = _engine_for(url)

    @classmethod
    def open(cls) -> Self:
        """The user's store, created or upgraded if need be."""
        store = cls(configured_url())
        with store._explained():
            store._bring_up_to_date()
        return store

    @classmethod
    def open_existing(cls) -> Self | None:
        """As `open`, but None rather than a new SQLite file."""
        file = sqlite_file(configured_url())
        return None if file and not file.exists() else cls.open()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view of the store."""
        engine = self.engine
        if engine.dialect.name == "postgresql":
            engine = engine.execution_options(isolation_level="REPEATABLE READ")
        with self._explained(), Session(engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All of it is stored, or none."""
        engine = self.engine.execution_options(writes=True)
        with self._explained(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()

    def _bring_up_to_date(self) -> None:
        with self.engine.connect() as connection:
            if self._revision(connection) == SCHEMA_REVISION:
                return
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option(
            "script_location", str(shipped_folder("migrations")).replace("%", "%%")
        )
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with self.engine.execution_options(writes=True).begin() as connection:
            if (found := self._revision(connection)) and found not in known:
                raise PaddockError(
                    f"The store at {self} was written by a newer Paddock (schema {found}; this "
                    f"release knows {SCHEMA_REVISION}). It was not touched. Upgrade Paddock, or "
                    "point PADDOCK_HOME or PADDOCK_DB at another store."
                )
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
        if sqlite_file(self.url):
            self._let_readers_pass_writers()

    def _revision(self, connection: Connection) -> str | None:
        tables = inspect(connection).get_table_names()
        if "alembic_version" in tables:
            return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]
        if tables:
            raise InputError(
                f"{self} holds tables that are not Paddock's. It was not touched. Point "
                "PADDOCK_DB at an empty database."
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

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError as error:
            raise Conflict(f"The store at {self} refused a change: {error.orig}") from error
        except DBAPIError as error:
            cause = str(error.orig).strip().splitlines()[0]
            raise PaddockError(
                f"The store at {self} can't be used: {cause}. Check PADDOCK_DB and PADDOCK_HOME, "
                "and that the disk has room."
            ) from error

    def __str__(self) -> str:
        return str(sqlite_file(self.url) or self.url.set(query={}).render_as_string())


def insert_once(tx: Transaction, table: Any) -> Any:
    """An INSERT that does nothing where the key is taken, in either dialect."""
    dialect = import_module(f"sqlalchemy.dialects.{tx.get_bind().dialect.name}")
    return dialect.insert(table).on_conflict_do_nothing()


def configured_url() -> URL:
    written = os.environ.get("PADDOCK_DB")
    if not written:
        return URL.create("sqlite", database=str(folders.home() / "paddock.db"))
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() == "postgresql":
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return URL.create("sqlite", database=str(expand_home(url.database).absolute()))
    raise InputError(
        "PADDOCK_DB must be a URL like sqlite:////path/to/paddock.db or postgresql://host/name."
    )


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def _engine_for(url: URL) -> Engine:
    file = sqlite_file(url)
    if file is None:
        try:
            return create_engine(url, pool_pre_ping=True)
        except ImportError:
            raise InputError(
                "PostgreSQL needs its driver: install Paddock with the [postgres] extra."
            ) from None
    file.parent.mkdir(parents=True, exist_ok=True)
    engine = create_engine(url, connect_args={"timeout": 60})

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
