"""A store in a SQLite file: making it, connecting to it, and reading it where it is read-only."""

import fcntl
import os
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, QueuePool, create_engine, event

from agents.system import folders
from agents.system.errors import PaddockError
from orchestrator.store import damage
from orchestrator.store.columns import strict_json
from orchestrator.store.damage import beside, size_of

_LOCK_TIMEOUT_S = 60
_PASSING_CODES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PROTOCOL,
)


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_read_only = self._obstacle(os.W_OK, [path]) is not None
        self._checked_size: int | None = None

    def engine(self, url: URL) -> Engine:
        engine = create_engine(
            url,
            creator=self._connect,
            # How a read-only file must be opened depends on what is beside it just then.
            poolclass=NullPool if self.is_read_only else QueuePool,
            json_serializer=strict_json,
            json_deserializer=partial(damage.parse_json, self.path),
        )

        @event.listens_for(engine, "begin")
        def begin(connection: Connection) -> None:
            # A writer takes the lock at once: upgrading a read lock fails instead of waiting.
            writes = connection.get_execution_options().get("writes")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

        return engine

    def check_if_shorter(self) -> None:
        """At first, and whenever it has shrunk, which only restoring a backup makes it do."""
        size = size_of(self.path)
        if size is None or self._checked_size is None or size < self._checked_size:
            damage.check_size(self.path)
            if size is not None:
                self._check(damage.check_length)
        self._checked_size = size

    def check_every_page(self) -> None:
        self._check(damage.check_every_page)

    def _check(self, check: Callable[[Path, sqlite3.Connection], None]) -> None:
        try:
            with closing(self._connect(to_look=True)) as looking:
                check(self.path, looking)
        except sqlite3.OperationalError as error:
            # A killed upgrade is for the next writer to undo.
            if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                raise

    def close_unchanged(self, close: Callable[[], None]) -> None:
        """The last connection to close folds the log into the file, unless it is read-only."""
        with ExitStack() as held:
            with suppress(sqlite3.Error, damage.Damaged):
                damage.check_size(self.path)
                last = held.enter_context(closing(self._connect(to_look=True)))
                last.execute("PRAGMA schema_version")
            close()

    def refuse_unless(self, access: int) -> None:
        if obstacle := self._obstacle(access, self._parts()):
            done = "written to" if access == os.W_OK else "read"
            raise PaddockError(
                f"The store at {self.path} can't be {done}: this user has no permission for that "
                f"on {obstacle}. Check its owner, its permissions, and whether its disk is "
                "mounted read-only."
            )

    def _obstacle(self, access: int, files: list[Path]) -> Path | None:
        real = self.path.resolve()
        folder = next(folder for folder in real.parents if os.path.lexists(folder))
        if not os.access(folder, access & os.W_OK | os.X_OK):
            return folder
        return next((x for x in files if x.exists() and not os.access(x, access)), None)

    def _parts(self) -> list[Path]:
        return [beside(self.path, ending) for ending in ("", "-wal", "-shm")]

    def stamp(self, ending: str = "") -> object:
        """Changes when the file is written."""
        with suppress(FileNotFoundError):
            found = beside(self.path, ending).stat()
            return found.st_ino, found.st_size, found.st_mtime_ns
        return None

    def is_read_without_locks(self) -> bool:
        return self.is_read_only and self._way_to_read() != "mode=ro"

    def _way_to_read(self) -> str:
        """SQLite's usual way needs a -wal and a -shm file, and would have to make them."""
        has_log = size_of(beside(self.path, "-wal")) is not None
        if beside(self.path, "-journal").exists() or (
            has_log and beside(self.path, "-shm").exists()
        ):
            return "mode=ro"
        return "mode=ro&vfs=unix-none" if size_of(beside(self.path, "-wal")) else "immutable=1"

    def _connect(self, *, to_look: bool = False) -> sqlite3.Connection:
        way = self._way_to_read() if self.is_read_only else "mode=ro" if to_look else "mode=rw"
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?{way}",
            uri=True,
            timeout=_LOCK_TIMEOUT_S,
            check_same_thread=False,
            # The driver would start transactions late, and never for schema changes.
            isolation_level=None,
        )
        connection.execute("PRAGMA foreign_keys = ON")
        if "unix-none" in way:
            # This keeps the log's index in memory.
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        return connection

    def create(self, fill: Callable[[Path], Any]) -> bool:
        """It appears whole, so that an empty file is always damage. False if another was first."""
        real = self.path.resolve()
        folders.make_folder(real.parent)
        folder = os.open(real.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if real.exists():
                return False
            damage.check_size(real)
            draft = beside(real, "-new")
            for ending in ("-new", "-new-journal", "-new-wal", "-new-shm", "-journal", "-shm"):
                beside(real, ending).unlink(missing_ok=True)
            draft.touch(mode=0o600)
            with closing(sqlite3.connect(draft)) as new:
                new.execute("PRAGMA journal_mode = WAL")
            fill(draft)
            with closing(sqlite3.connect(draft)) as new:
                # Closing does this too, but says nothing of a full disk.
                new.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            draft.rename(real)
            os.fsync(folder)
            return True
        finally:
            os.close(folder)

    def make_private(self) -> None:
        for part in (*self._parts(), self.path.with_name(f"{self.path.name}-spool")):
            folders.restrict(part)
        folders.restrict_home()


def may_pass(error: BaseException | None) -> bool:
    return damage.code_of(error) in _PASSING_CODES
