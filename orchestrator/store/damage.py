"""Finding that a SQLite store's file is damaged, without changing it.

The file itself is opened only through SQLite: closing any other descriptor of it would drop the
locks of all this process's connections.
"""

import json
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agents.system.errors import PaddockError

_SMALLEST_PAGE_BYTES = 512
# SQLite never writes the page at this offset, which it keeps for locks.
_LOCK_OFFSET = 1 << 30
_WAL_HEADER = struct.Struct(">16x8s8x")
_FRAME_HEADER = struct.Struct(">I4x8s8x")


class Damaged(PaddockError):
    def __init__(self, file: Path, sign: str) -> None:
        super().__init__(
            f"The store at {file} is damaged: {sign}. It was left as it is. To restore it, stop "
            f"Paddock, move {file.name} away with any -wal and -shm files beside it, and copy a "
            "backup in its place. Without a backup, the next run then starts a new store."
        )
        self.file = file


def beside(file: Path, ending: str) -> Path:
    """SQLite keeps its further files where a link leads."""
    real = file.resolve()
    return real.with_name(real.name + ending)


def size_of(file: Path) -> int | None:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return None


def code_of(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def sign_in(error: BaseException | None) -> str | None:
    """What this error, from reading a store, says about its file."""
    if code_of(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return str(error)
    # SQLite gives these no code of their own.
    unreadable = ("Could not decode to UTF-8", "malformed JSON")
    if isinstance(error, sqlite3.Error) and str(error).startswith(unreadable):
        return "some of its text is overwritten"
    return None


def check_size(file: Path) -> None:
    """Before any connection: SQLite takes such a file for a new store, and deletes its log."""
    # In this order, or a store that is made meanwhile would seem to have only a log.
    logged, size = size_of(beside(file, "-wal")), size_of(file)
    if size is None and logged:
        raise Damaged(file, "it is gone, and only its -wal file is left")
    if size is not None and size < _SMALLEST_PAGE_BYTES:
        raise Damaged(file, "it is cut short" if size else "it is empty")


def check_length(file: Path, reading: sqlite3.Connection) -> None:
    """Quick at any size. SQLite itself reads what is missing from a page as zeros."""
    with _findings(file, reading):
        [pages] = reading.execute("PRAGMA page_count").fetchone()
        [page_bytes] = reading.execute("PRAGMA page_size").fetchone()
        missing = set(range(file.stat().st_size // page_bytes + 1, pages + 1))
        if missing and missing - {_LOCK_OFFSET // page_bytes + 1} - _logged(file, page_bytes):
            raise Damaged(file, "it is cut short")


def check_every_page(file: Path, reading: sqlite3.Connection) -> None:
    """Reads it all. Pages have no checksums, so a changed digit would still pass."""
    with _findings(file, reading):
        [verdict] = reading.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise Damaged(file, verdict.splitlines()[-1])
        documents = reading.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND c.type = 'JSON'"
        )
        for table, column in documents.fetchall():
            doubtful = f'SELECT "{column}" FROM "{table}" WHERE NOT json_valid("{column}")'
            # Python also takes a bare NaN, which a store may hold until it is upgraded.
            for [written] in reading.execute(f'{doubtful} AND "{column}" IS NOT NULL'):
                parse_json(file, written)


def parse_json(file: Path, written: str | bytes) -> object:
    try:
        return json.loads(written)
    except ValueError:
        raise Damaged(file, "some of its JSON is overwritten") from None


@contextmanager
def _findings(file: Path, reading: sqlite3.Connection) -> Iterator[None]:
    """In one transaction, during which no writer can start the log afresh."""
    try:
        reading.execute("BEGIN")
        yield
    except sqlite3.Error as error:
        if sign := sign_in(error):
            raise Damaged(file, sign) from error
        raise
    finally:
        reading.rollback()


def _logged(file: Path, page_bytes: int) -> set[int]:
    """The pages in its write-ahead log, which the file need not have yet."""
    pages = set()
    with suppress(FileNotFoundError, struct.error), beside(file, "-wal").open("rb", 0) as log:
        [salt] = _WAL_HEADER.unpack(log.read(_WAL_HEADER.size))
        while True:
            page, frames_salt = _FRAME_HEADER.unpack(log.read(_FRAME_HEADER.size))
            if frames_salt != salt:
                break
            pages.add(page)
            log.seek(page_bytes, 1)
    return pages
