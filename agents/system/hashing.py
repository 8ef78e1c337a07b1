"""Content hashes of large files, remembered by size and modification time."""

import hashlib
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agents.system import folders
from agents.system.errors import InputError, PaddockError
from agents.system.frozen import content_hash
from agents.system.progress import Activity, Progress

_CHUNK_BYTES = 8 << 20
# File times advance in ticks of up to 10 ms, and a second write within one leaves them unchanged.
SETTLED_NS = 20_000_000
# Some filesystems keep only whole seconds, or even ones.
_COARSE_SETTLED_NS = 2_000_000_000


class FileStamp(NamedTuple):
    """Inode and ctime as well: `cp -p` and rsync replace content and restore the mtime."""

    size_bytes: int
    modified_ns: int
    inode: int
    changed_ns: int


def stamp_of(path: Path) -> FileStamp:
    status = path.stat()
    return FileStamp(status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns)


def was_settled(changed_ns: int, at_ns: int) -> bool:
    """Whether any write after `at_ns` is sure to give the file another ctime."""
    is_coarse = changed_ns % 1_000_000_000 == 0
    return abs(at_ns - changed_ns) > (_COARSE_SETTLED_NS if is_coarse else SETTLED_NS)


def all_settled_before(changes_ns: Iterable[int], at_ns: int) -> bool:
    """As `was_settled`, for files that were looked at only after `at_ns`."""
    return all(ns < at_ns and was_settled(ns, at_ns) for ns in changes_ns)


def checked_sha256(text: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", text):
        raise InputError(f'"{text}" is not a SHA-256: that is 64 digits, as sha256sum prints.')
    return text.lower()


def file_sha256(path: Path, progress: Progress) -> str:
    """The file's SHA-256. It is read again only if it has changed since the last time."""
    memo = _memo_for(path)
    if remembered := _recalled(memo):
        return remembered
    settled = was_settled(stamp_of(path).changed_ns, time.time_ns())
    digest = hashlib.sha256()
    feed(digest, path, progress)
    if memo != _memo_for(path):
        raise PaddockError(f"{path} changed while it was read. Wait until it is fully written.")
    if settled:
        remember_sha256(path, digest.hexdigest())
    return digest.hexdigest()


def feed(digest: "hashlib._Hash", path: Path, progress: Progress) -> None:
    """Pass the file's content to `digest`, reporting progress."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
            if size > _CHUNK_BYTES:
                label = f"Hashing {path.name}"
                progress.report(Activity(label=label, done=file.tell(), total=size, unit="bytes"))


def remember_sha256(path: Path, sha256: str) -> None:
    """Note a hash that was just computed some other way."""
    memo = _memo_for(path)
    # The memo only saves time: a full or read-only cache is no reason to fail.
    with suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(sha256)


def remembered_sha256(path: Path) -> str | None:
    """None if the file has not been hashed since it last changed."""
    return _recalled(_memo_for(path))


def _recalled(memo: Path) -> str | None:
    with suppress(OSError, ValueError):
        if len(remembered := memo.read_text()) == 64:
            return remembered
    return None


def _memo_for(path: Path) -> Path:
    return folders.cache() / "hashes" / content_hash([str(path.resolve()), *stamp_of(path)])
