"""Where a toolchain is looked for and run: this host, or a container image."""

import glob
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from agents.system.folders import expand_home

# A compiler on a cold network disk may take this long to print its version.
PROBE_TIMEOUT_S = 60


@dataclass(frozen=True)
class Launch:
    """A command as it is handed to `agents.system.children.supervised`."""

    argv: Sequence[str]
    env: Mapping[str, str]

    def server_pid(self, child_pid: int) -> int | None:
        """The host's pid of the program itself, once it has started; None if it never does."""
        return child_pid

    def kill(self) -> None:
        """End whatever would outlive the child. Here the child is the program itself."""


class Machine(Protocol):
    @property
    def env(self) -> Mapping[str, str]: ...

    def which(self, program: str) -> str | None: ...

    def find(self, folder: str, pattern: str) -> list[str]:
        """Paths under `folder` that match the shell pattern."""

    def output(self, *argv: str) -> str | None:
        """What the command prints; None if it fails."""

    def launch(
        self, argv: Sequence[str], env: Mapping[str, str], mounts: Sequence[Path]
    ) -> AbstractContextManager[Launch]:
        """`env` adds to the machine's own. The command may write in `mounts`."""


@dataclass(frozen=True)
class Host:
    env: Mapping[str, str]

    def which(self, program: str) -> str | None:
        return shutil.which(str(expand_home(program)), path=self.env["PATH"])

    def find(self, folder: str, pattern: str) -> list[str]:
        return sorted(glob.glob(f"{glob.escape(folder)}/{pattern}"))  # noqa: PTH207

    def output(self, *argv: str) -> str | None:
        try:
            done = subprocess.run(argv, env=self.env, capture_output=True, timeout=PROBE_TIMEOUT_S)
        except (OSError, subprocess.TimeoutExpired):
            return None
        return None if done.returncode else done.stdout.decode(errors="replace").strip()

    def launch(
        self, argv: Sequence[str], env: Mapping[str, str], mounts: Sequence[Path]
    ) -> AbstractContextManager[Launch]:
        return nullcontext(Launch(argv, {**self.env, **env}))
