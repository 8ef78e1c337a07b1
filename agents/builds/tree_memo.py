"""A working tree's hash, remembered for as long as none of its files changes."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from agents import folders
from agents.frozen import content_hash
from agents.hashing import all_settled_before


class TreeMemo:
    """Make it before reading the files: an edit after that gives the next memo another key."""

    def __init__(self, tree: Path, names: Sequence[str]) -> None:
        states, began_ns = [], time.time_ns()
        for name in names:
            # A link and what it leads to can each change.
            for status in (os.lstat(path := f"{tree}/{name}"), os.stat(path)):  # noqa: PTH116
                states.append([status.st_ino, status.st_size, status.st_ctime_ns])
        self._settled = all_settled_before((ns for _, _, ns in states), began_ns)
        self._file = folders.cache() / "hashes" / content_hash([str(tree), names, states])

    def recall(self) -> str | None:
        with suppress(OSError, ValueError):
            if len(sha256 := self._file.read_text()) == 64:
                return sha256
        return None

    def remember(self, sha256: str) -> None:
        if self._settled:
            with suppress(OSError):
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._file.write_text(sha256)
