"""The logs of all of an attempt's processes, as one text of bounded size."""

import shlex
from collections.abc import Sequence

# An n-gram config starts a server for every request, and their logs are nearly all alike.
LARGEST_ATTEMPT_LOG_CHARACTERS = 4 << 20


class Logs:
    """Past the limit, the earliest are kept, and the last, which holds any failure."""

    def __init__(self) -> None:
        self._kept: list[tuple[tuple[str, ...], str]] = []
        self._left_out = 0

    def add(self, argv: Sequence[str], log: str) -> None:
        self._kept.append((tuple(argv), log))
        size = sum(len(text) for _, text in self._kept)
        while size > LARGEST_ATTEMPT_LOG_CHARACTERS and len(self._kept) > 2:
            size -= len(self._kept.pop(-2)[1])
            self._left_out += 1

    def text(self, recorded_command: Sequence[str]) -> str:
        """A process with another command than the recorded one has its own above its log."""
        parts = [
            log if argv == tuple(recorded_command) else f"$ {shlex.join(argv)}\n{log}"
            for argv, log in self._kept
        ]
        if self._left_out:
            parts[-2] += f"\n[the logs of {self._left_out} more processes are left out]"
        return "\n[a fresh server]\n".join(parts)
