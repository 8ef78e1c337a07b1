"""A terminal that is closed under a command. That stops it as Ctrl-C does, and breaks nothing."""

import errno
import io
import signal
import sys
from typing import Any, TextIO


class _Terminal(io.FileIO):
    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            return len(content)


def expect_hang_up() -> None:
    """Only the signal ends a command, so one under nohup or disown goes on."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, _interrupt_once)
    sys.stdout, sys.stderr = _closable(sys.stdout), _closable(sys.stderr)


def _interrupt_once(*_: object) -> None:
    # The shell sends one and the kernel another, which would cut the orderly stop short.
    signal.signal(signal.SIGHUP, lambda *_: None)
    raise KeyboardInterrupt


def _closable(stream: TextIO) -> TextIO:
    if not stream.isatty():
        return stream
    terminal = io.BufferedWriter(_Terminal(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(terminal, stream.encoding, line_buffering=True)
