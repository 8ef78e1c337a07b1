"""A process of the cluster that is started again whenever it ends."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from agents.system import folders
from agents.system.children import supervised

_log = logging.getLogger("paddock")
_LONGEST_LOG_BYTES = 20 << 20
# One that ends at once is tried less and less often, up to this.
_LONGEST_PAUSE_S = 15.0
_HEALTHY_AFTER_S = 30.0


def log_file(name: str) -> Path:
    return folders.home() / "logs" / f"{name}.log"


def open_log(name: str) -> IO[bytes]:
    """On a full disk the cluster goes on without it."""
    path = log_file(name)
    try:
        folders.make_folder(path.parent)
        if path.exists() and path.stat().st_size > _LONGEST_LOG_BYTES:
            path.replace(path.with_suffix(".log.1"))
        log = path.open("ab")
        folders.restrict(path)
        return log
    except OSError:
        return Path(os.devnull).open("ab")


class Child:
    """It never outlives us, however we end."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._held = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None
        self._started = self._not_before = self._pause_s = 0.0

    @property
    def is_due(self) -> bool:
        return not self.is_running() and time.monotonic() >= self._not_before

    def is_running(self) -> bool:
        if self._process and (status := self._process.poll()) is not None:
            _log.warning(
                "%s ended with status %s; see %s", self._name, status, log_file(self._name)
            )
            is_early = time.monotonic() - self._started < _HEALTHY_AFTER_S
            self._pause_s = min(2 * self._pause_s + 0.25, _LONGEST_PAUSE_S) if is_early else 0
            self._not_before = time.monotonic() + self._pause_s
            self.stop()
        return self._process is not None

    def start(
        self,
        module: str,
        arguments: Sequence[str],
        env: Mapping[str, str],
        resources: ExitStack | None = None,
    ) -> None:
        """`resources` are released once it has ended."""
        self._held = resources or ExitStack()
        argv = [sys.executable, "-m", module, *arguments]
        with open_log(self._name) as output:
            # `-m` imports from the working directory first, and ours could hold anything.
            running = supervised(argv, env=env, output=output, cwd=Path("/"))
            self._process = self._held.enter_context(running)
        self._started = time.monotonic()

    def stop(self) -> None:
        self._process = None
        self._held.close()
