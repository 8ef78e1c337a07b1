"""Runs a service's own commands, and waits for its health to follow."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from agents.protocol.backends import RESERVED_VARIABLES
from agents.protocol.host_settings import Service
from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.progress import Activity, Progress

POLL_S = 0.2
# A health check that takes longer than this has failed.
_HEALTH_S = 30.0


def services_folder() -> Path:
    """Holds the journal and the commands' output."""
    return folders.home() / "services"


def await_health(service: Service, up: bool, activity: Activity, progress: Progress) -> None:
    deadline = time.monotonic() + service.timeout_s
    while is_healthy(service) != up:
        if time.monotonic() > deadline:
            state = "is not healthy" if up else "is still up"
            raise PaddockError(
                f"{service.name} {state} {service.timeout_s:g} s after it was told to "
                f"{'start' if up else 'stop'}. See {_log(service)}, and check its commands and "
                f"timeout_s in {folders.host_file()}."
            )
        progress.report(activity)
        progress.sleep(POLL_S)


def is_healthy(service: Service) -> bool:
    timeout_s = min(_HEALTH_S, service.timeout_s)
    return _exit_status(service, service.health, timeout_s, Path(os.devnull)) == 0


def run_command(service: Service, command: Sequence[str]) -> None:
    status = _exit_status(service, command, service.timeout_s, _log(service))
    if status != 0:
        what = "did not return in time" if status is None else f"exited with {status}"
        raise PaddockError(
            f"`{' '.join(command)}` {what}. See {_log(service)}, and check the commands of "
            f"{service.name} in {folders.host_file()}."
        )


def _exit_status(
    service: Service, command: Sequence[str], timeout_s: float, log: Path
) -> int | None:
    # Ray hides the cards from its workers, and a service must not inherit that.
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in RESERVED_VARIABLES and not name.startswith("RAY_")
    }
    try:
        # Not supervised: what a start command leaves running is meant to outlive us.
        with log.open("wb") as output:
            return subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=env,
                timeout=timeout_s,
                start_new_session=True,
                check=False,
            ).returncode
    except subprocess.TimeoutExpired:
        return None
    except OSError as error:
        raise PaddockError(
            f"Can't run `{command[0]}` for {service.name}: {error.strerror}. "
            f"Check its commands in {folders.host_file()}."
        ) from error


def _log(service: Service) -> Path:
    return services_folder() / f"{service.name}.log"
