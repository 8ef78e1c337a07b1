"""When each llama-server below this process began and ended, by the kernel's account."""

import os
import select
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.workbench import now

# No server lives for less. Its start is read afterwards, so this does not blur it.
_LOOK_S = 0.05
_TICK_S = 1 / os.sysconf("SC_CLK_TCK")


@dataclass
class Life:
    pid: int
    began_s: float
    """To within half a tick of the kernel's clock, which is 5 ms."""
    ended_s: float | None = None


@contextmanager
def server_lives() -> Iterator[list[Life]]:
    """The list grows as they come. Only one may run at a time."""
    lives: list[Life] = []
    done = threading.Event()
    strangers = set(psutil.pids())

    def watch() -> None:
        while not done.wait(_LOOK_S):
            for pid in sorted(set(psutil.pids()) - strangers):
                with suppress(psutil.Error, OSError):
                    _follow(psutil.Process(pid), lives, strangers)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield lives
    finally:
        done.set()
        watcher.join()


def _follow(process: psutil.Process, lives: list[Life], strangers: set[int]) -> None:
    words = process.cmdline()
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    began_s = (int(fields[19]) + 0.5) * _TICK_S
    is_server = bool(words) and Path(words[0]).name == "llama-server" and "--port" in words
    if not is_server or psutil.Process() not in process.parents():
        # A young one may be a shell that is about to become a server.
        if now() - began_s > 1:
            strangers.add(process.pid)
        return
    strangers.add(process.pid)
    descriptor = os.pidfd_open(process.pid)
    lives.append(life := Life(process.pid, began_s))
    select.select([descriptor], [], [])
    life.ended_s = now()
    os.close(descriptor)
