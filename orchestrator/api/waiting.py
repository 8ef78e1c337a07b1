"""Seeing an experiment to its end from inside someone else's process, such as a notebook's."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from agents.service.head import Unreachable
from agents.system.errors import PaddockError
from orchestrator import api
from orchestrator.api.calls import head_is_up

_LOOK_S = 0.5
# Enough of what the child said for the longest message, a failed build's.
_LAST_LINES = 20


def wait_for(wanted: str, timeout_s: float | None, *, progress: bool) -> str:
    """Its id, once it has ended."""
    deadline = None if timeout_s is None else time.monotonic() + timeout_s
    experiment_id, ended = api.whether_ended(wanted)
    if not ended and head_is_up():
        _watch(experiment_id, deadline)
    elif not ended:
        _drive(experiment_id, deadline, progress=progress)
    return experiment_id


def _watch(experiment_id: str, deadline: float | None) -> None:
    while head_is_up():
        # A head that restarts goes on where it was.
        with suppress(Unreachable):
            if api.whether_ended(experiment_id)[1]:
                return
        _pause(deadline, f"{experiment_id} has not ended yet. It goes on in the cluster.")
    raise PaddockError(
        f"The head was stopped. `paddock up` goes on with {experiment_id}, and so does waiting "
        "again, on this machine alone."
    )


def _drive(experiment_id: str, deadline: float | None, *, progress: bool) -> None:
    """In a child: Ray starts only on a main thread, and it changes its process's environment."""
    # -P, or a folder named `agents` beside the notebook would be imported in place of ours.
    command = [sys.executable, "-P", "-m", "orchestrator", "resume", experiment_id, "--json"]
    late = f"{experiment_id} has not ended yet, and was stopped. Wait again to go on with it."
    said = ""
    # A file and not a pipe, so that the measuring never waits for a reader.
    with (
        tempfile.NamedTemporaryFile(prefix="paddock-progress-") as written,
        Path(written.name).open(errors="replace") as news,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=written,
            # An interrupt reaches it once, from here, and not from the terminal too.
            start_new_session=True,
        ) as child,
    ):
        try:
            while True:
                exited = child.poll() is not None
                said += (text := news.read())
                if progress:
                    print(text, end="", file=sys.stderr, flush=True)
                if exited:
                    break
                _pause(deadline, late)
        finally:
            child.terminate()
            child.wait()
    if not api.whether_ended(experiment_id)[1]:
        cause = "\n".join(said.splitlines()[-_LAST_LINES:])
        raise PaddockError(f"{experiment_id} stopped early (status {child.returncode}):\n{cause}")


def _pause(deadline: float | None, message_if_late: str) -> None:
    left_s = _LOOK_S if deadline is None else deadline - time.monotonic()
    if left_s <= 0:
        raise TimeoutError(message_if_late)
    time.sleep(min(left_s, _LOOK_S))
