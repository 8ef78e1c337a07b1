"""Saying what a database's errors mean, and leaving a damaged store untouched."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, IntegrityError, NoResultFound
from sqlalchemy.exc import TimeoutError as PoolTimeout

from agents.system.errors import PaddockError
from orchestrator.store import damage, sqlite
from orchestrator.store.damage import Damaged

# What a row with overwritten bytes makes of the code that reads it.
_SURPRISES = (ValueError, TypeError, LookupError, AttributeError, AssertionError, NoResultFound)


class Conflict(PaddockError):
    """Another process changed the same thing first. Nothing was written."""


class Unavailable(PaddockError):
    """The database is down, restarting, locked or out of room. The same work may succeed later.

    A write that ends like this has probably not been stored, but may have: a connection can be
    lost between the commit and its answer.
    """


class Troubles:
    def __init__(
        self, name: str, file: sqlite.SqliteFile | None, close: Callable[[], None]
    ) -> None:
        self._name = name
        self._file = file
        self._close = close
        self._damage: Damaged | None = None

    @contextmanager
    def checked(self) -> Iterator[None]:
        if self._damage:
            raise self._damage.with_traceback(None)
        with self.explained():
            if self._file:
                self._file.check_if_shorter()
            yield

    @contextmanager
    def undisturbed(self) -> Iterator[None]:
        """Without locks, a user who may write could change the pages in mid-read."""
        file = self._file if self._file and self._file.is_read_without_locks() else None
        before = file and file.stamp()
        try:
            yield
        finally:
            if file and file.stamp() != before:
                raise Unavailable(
                    f"The store at {self._name} changed while it was read. Try again."
                )

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            with self._noticing_damage():
                yield
        except IntegrityError as error:
            raise Conflict(f"The store at {self._name} refused a change: {error.orig}") from error
        except (DBAPIError, sqlite3.Error) as error:
            if self._file:
                self._file.refuse_unless(os.R_OK)
                if damage.code_of(_original(error)) == sqlite3.SQLITE_READONLY:
                    self._file.refuse_unless(os.W_OK)
            kind = Unavailable if self.may_pass(_original(error)) else PaddockError
            check = "PADDOCK_DB, PADDOCK_HOME" if self._file else "its URL, its server"
            raise kind(
                f"The store at {self._name} can't be used: {cause_of(error)}. Check {check}, and "
                "that the disk has room."
            ) from error
        except PoolTimeout as error:
            raise Unavailable(f"Every connection to {self._name} is busy. Try again.") from error

    @contextmanager
    def _noticing_damage(self) -> Iterator[None]:
        """Once it is found, this process neither reads nor writes any more."""
        try:
            try:
                yield
            except (DBAPIError, sqlite3.Error, *_SURPRISES) as error:
                if self._file and (sign := damage.sign_in(_original(error))):
                    raise Damaged(self._file.path, sign) from error
                if self._file and isinstance(error, _SURPRISES):
                    self._file.check_every_page()
                raise
        except Damaged as error:
            if self._file and error.file == self._file.path and not self._damage:
                self._damage = error
                self._file.close_unchanged(self._close)
            raise

    def may_pass(self, error: BaseException | None) -> bool:
        if self._file:
            return sqlite.may_pass(error)
        from orchestrator.store.postgres import may_pass

        return may_pass(error)


def _original(error: BaseException) -> BaseException:
    return error.orig if isinstance(error, DBAPIError) and error.orig else error


def cause_of(error: BaseException) -> str:
    return str(_original(error)).strip().partition("\n")[0].rstrip(".")
