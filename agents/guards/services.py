"""Stops the services that own a card for the work, and brings them back whatever happens.

A service is written into a journal before it is stopped. Whoever needs services to stay down
holds a shared lock on the journal, and restoring takes it exclusively: so the last one restores.
"""

import fcntl
import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from pydantic import ValidationError

from agents import folders
from agents.activity import Activity
from agents.devices.device import Device
from agents.devices.selectors import matches
from agents.devices.variables import RESERVED_VARIABLES
from agents.errors import PaddockError
from agents.guards.rescuer import dismiss_rescuer, start_rescuer
from agents.guards.settings import Service
from agents.locks import try_lock
from agents.progress import Progress

_POLL_S = 0.2
# A health check that takes longer than this has failed.
_HEALTH_S = 30.0

# For a journal that this process has a claim on: its lock, and what ends the claim.
_claims: dict[Path, tuple[int, ExitStack]] = {}


def take_devices(
    services: Sequence[Service], devices: Sequence[Device], progress: Progress
) -> None:
    """Stop the owners of these devices. One that is not running is left alone, now and later."""
    for service in services:
        if not any(matches(each, device) for each in service.devices for device in devices):
            continue
        _claim(progress)
        if _healthy(service):
            activity = Activity(label=f"Stopping {service.name}")
            progress.report(activity)
            _write_entry(service)
            _run(service, service.stop)
            _await_health(service, False, activity, progress)


def restore_services(progress: Progress) -> None:
    """Start what the journal holds, unless another live process still needs it down."""
    journal = _journal()
    if journal in _claims:
        lock, claim = _claims.pop(journal)
    elif any(journal.glob("*.json")):
        claim = ExitStack()
        lock = _open_lock(claim)
    else:
        return
    # The rescuer stays until the end, in case we are killed while restoring.
    with claim:
        fcntl.flock(lock, fcntl.LOCK_UN)
        if try_lock(lock, fcntl.LOCK_EX):
            _restore(journal, progress)


def _restore(journal: Path, progress: Progress) -> None:
    problems, started = [], []
    # Nothing here asks `progress`: cancelled work must still start every service.
    for entry in sorted(journal.glob("*.json")):
        try:
            service = Service.model_validate_json(entry.read_bytes())
            if not _healthy(service):
                _run(service, service.start)
            started.append((entry, service))
        except ValidationError:
            problems.append(f"{entry} is damaged. Start {entry.stem} by hand and delete that file.")
        except PaddockError as error:
            problems.append(str(error))
    for entry, service in started:
        try:
            _await_health(service, True, Activity(label=f"Starting {service.name}"), progress)
            entry.unlink()
        except PaddockError as error:
            problems.append(str(error))
    if problems:
        raise PaddockError("\n".join(problems))


def _journal() -> Path:
    return folders.home() / "services"


def _claim(progress: Progress) -> None:
    journal = _journal()
    if journal in _claims:
        return
    with ExitStack() as claim:
        lock = _open_lock(claim)
        while not try_lock(lock, fcntl.LOCK_SH):
            progress.report(Activity(label="Waiting for services to be restored"))
            progress.sleep(_POLL_S)
        claim.callback(dismiss_rescuer, start_rescuer(folders.home(), journal / "rescue.log"))
        _claims[journal] = lock, claim.pop_all()


def _open_lock(stack: ExitStack) -> int:
    _journal().mkdir(parents=True, exist_ok=True, mode=0o700)
    return stack.enter_context((_journal() / "lock").open("a")).fileno()


def _write_entry(service: Service) -> None:
    draft = _journal() / f"{service.name}.{os.getpid()}.part"
    try:
        with draft.open("w") as file:
            file.write(service.model_dump_json())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(_journal() / f"{service.name}.json")
    except OSError as error:
        raise PaddockError(
            f"{service.name} was left running, since {draft.parent} can't be written to "
            f"({error.strerror}) and a crash would have left it stopped. Make room there."
        ) from error


def _await_health(service: Service, up: bool, activity: Activity, progress: Progress) -> None:
    deadline = time.monotonic() + service.timeout_s
    while _healthy(service) != up:
        if time.monotonic() > deadline:
            state = "is not healthy" if up else "is still up"
            raise PaddockError(
                f"{service.name} {state} {service.timeout_s:g} s after it was told to "
                f"{'start' if up else 'stop'}. See {_log(service)}, and check its commands and "
                f"timeout_s in {folders.host_file()}."
            )
        progress.report(activity)
        progress.sleep(_POLL_S)


def _healthy(service: Service) -> bool:
    timeout_s = min(_HEALTH_S, service.timeout_s)
    return _exit_status(service, service.health, timeout_s, Path(os.devnull)) == 0


def _run(service: Service, command: Sequence[str]) -> None:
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
    return _journal() / f"{service.name}.log"


if __name__ == "__main__":
    restore_services(Progress())
