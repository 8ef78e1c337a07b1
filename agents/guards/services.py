"""Stops the services that own a card for the work, and brings them back whatever happens.

A service is written into a journal before it is stopped. Whoever needs services to stay down
holds a shared lock on the journal, and restoring takes it exclusively: so the last one restores.
"""

import fcntl
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from pydantic import ValidationError

from agents.guards.rescuer import dismiss_rescuer, start_rescuer
from agents.guards.service_commands import (
    POLL_S,
    await_health,
    is_healthy,
    run_command,
    services_folder,
)
from agents.protocol.devices import Device
from agents.protocol.host_settings import Service
from agents.protocol.selectors import matches
from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.locks import try_lock
from agents.system.progress import Activity, Progress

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
        if is_healthy(service):
            activity = Activity(label=f"Stopping {service.name}")
            progress.report(activity)
            _write_entry(service)
            run_command(service, service.stop)
            await_health(service, False, activity, progress)


def restore_services(progress: Progress) -> None:
    """Start what the journal holds, unless another live process still needs it down."""
    journal = services_folder()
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
            if not is_healthy(service):
                run_command(service, service.start)
            started.append((entry, service))
        except ValidationError:
            problems.append(f"{entry} is damaged. Start {entry.stem} by hand and delete that file.")
        except PaddockError as error:
            problems.append(str(error))
    for entry, service in started:
        try:
            await_health(service, True, Activity(label=f"Starting {service.name}"), progress)
            entry.unlink()
        except PaddockError as error:
            problems.append(str(error))
    if problems:
        raise PaddockError("\n".join(problems))


def _claim(progress: Progress) -> None:
    journal = services_folder()
    if journal in _claims:
        return
    with ExitStack() as claim:
        lock = _open_lock(claim)
        while not try_lock(lock, fcntl.LOCK_SH):
            progress.report(Activity(label="Waiting for services to be restored"))
            progress.sleep(POLL_S)
        claim.callback(dismiss_rescuer, start_rescuer(folders.home(), journal / "rescue.log"))
        _claims[journal] = lock, claim.pop_all()


def _open_lock(stack: ExitStack) -> int:
    services_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    return stack.enter_context((services_folder() / "lock").open("a")).fileno()


def _write_entry(service: Service) -> None:
    draft = services_folder() / f"{service.name}.{os.getpid()}.part"
    try:
        with draft.open("w") as file:
            file.write(service.model_dump_json())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(services_folder() / f"{service.name}.json")
    except OSError as error:
        raise PaddockError(
            f"{service.name} was left running, since {draft.parent} can't be written to "
            f"({error.strerror}) and a crash would have left it stopped. Make room there."
        ) from error


if __name__ == "__main__":
    restore_services(Progress())
