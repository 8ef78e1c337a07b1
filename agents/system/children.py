"""Child processes that can't outlive us, even if we are killed with SIGKILL."""

import os
import select
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from agents.system.locks import card_locks

# A double-forked watchdog sits in the child's process group and reads a pipe that only we hold.
# However we die, the pipe closes and it ends the group. PR_SET_PDEATHSIG would miss grandchildren
# and fire when the spawning thread ends; Ray kills a direct supervisor before it can clean up.
# The command arrives as arguments: the shell never reads it as code. `unset` drops what the
# shell itself exports, so that the child's environment is exactly the one recorded.
_WATCHDOG = """exec 3<&0 </dev/null
( (trap '' TERM INT HUP; read _ <&3; kill -TERM 0; sleep 2; kill -KILL 0) >/dev/null 2>&1 & )
unset PWD OLDPWD SHLVL _
exec "$@" 3<&-"""

# llama-server exits within milliseconds when idle, and may never when stuck in a request.
_GRACE_S = 5.0


@contextmanager
def supervised(
    argv: Sequence[str],
    *,
    env: Mapping[str, str],
    output: IO[bytes] | int,
    cwd: Path | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Run `argv` with stdout and stderr on `output`; on leaving, end it and its descendants.

    The pid and the exit code are the command's own.
    """
    watched, held = os.pipe()
    try:
        try:
            child = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, "paddock-watchdog", *argv],
                stdin=watched,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=env,
                cwd=cwd,
                start_new_session=True,
                pass_fds=card_locks.get(),
            )
        finally:
            os.close(watched)
        try:
            yield child
        finally:
            _end(child)
    finally:
        os.close(held)


def _end(child: subprocess.Popen[bytes]) -> None:
    # The watchdog keeps the group alive, so its id can't have gone to another process.
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGTERM)
    if not _exits_within(child, _GRACE_S):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def _exits_within(child: subprocess.Popen[bytes], seconds: float) -> bool:
    """`Popen.wait` with a timeout polls, and would leave the card idle for up to 50 ms."""
    if child.poll() is not None:
        return True
    try:
        descriptor = os.pidfd_open(child.pid)
    except (OSError, AttributeError):
        # An old kernel, or a Python built against one.
        with suppress(subprocess.TimeoutExpired):
            child.wait(seconds)
        return child.returncode is not None
    try:
        watcher = select.poll()
        watcher.register(descriptor, select.POLLIN)
        return bool(watcher.poll(seconds * 1000))
    finally:
        os.close(descriptor)
