"""This host: the JSON of `paddock devices` and `paddock doctor`."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from agents.builds.options import Target
from agents.builds.toolchains import check_toolchain, script_environment
from agents.devices.diagnosis import GuardStatus, diagnose
from agents.devices.discovery import discover
from agents.devices.driver_libraries import check_driver, driver_folders
from agents.devices.reader import DeviceReader, Reading, read_in_time
from agents.protocol.backends import BACKENDS
from agents.protocol.devices import Device
from agents.protocol.host_settings import HostSettings
from agents.protocol.selectors import matches
from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.frozen import Frozen

# llama-server reads it whatever its environment says.
_SYSTEM_CONFIG = Path("/etc/llama.cpp/config.ini")


class Check(Frozen):
    works: bool
    detail: str


class DeviceReport(Device):
    reading: Reading
    guards: tuple[GuardStatus, ...]
    toolchain: Check | None = None
    driver_libraries: Check | None = None
    """None where the toolchain brings them all."""


class HostReport(Frozen):
    host: str
    home: str
    cache: str
    host_file: str
    devices: tuple[DeviceReport, ...]
    problems: tuple[str, ...]


def host_report(host: HostSettings, *, with_toolchains: bool) -> HostReport:
    found = discover(host.name)
    problems = list(found.problems)
    if _SYSTEM_CONFIG.exists():
        problems.append(f"{_SYSTEM_CONFIG} would change every trial, so trials fail. Move it away.")
    problems += _service_problems(host, found.devices)
    return HostReport(
        host=host.name,
        home=str(folders.home()),
        cache=str(folders.cache()),
        host_file=str(folders.host_file()),
        devices=tuple(
            DeviceReport(
                **dict(reader.device),
                reading=read_in_time(reader),
                guards=diagnose(reader),
                toolchain=_toolchain(reader, host) if with_toolchains else None,
                driver_libraries=_driver(reader.device, host) if with_toolchains else None,
            )
            for reader in found.readers
        ),
        problems=tuple(problems),
    )


def _service_problems(host: HostSettings, devices: Sequence[Device]) -> Iterator[str]:
    for service in host.services:
        if not any(matches(selector, device) for selector in service.devices for device in devices):
            yield f"Service {service.name} owns no device here. Check its `devices` in host.yaml."
        for program in dict.fromkeys(c[0] for c in (service.stop, service.start, service.health)):
            if not shutil.which(program):
                yield f"Service {service.name} runs {program}, which was not found."


def _toolchain(reader: DeviceReader, host: HostSettings) -> Check:
    target = Target(reader.device.backend, reader.device.arch)
    try:
        return Check(works=True, detail=check_toolchain(target, host.builds))
    except PaddockError as error:
        return Check(works=False, detail=str(error))


def _driver(device: Device, host: HostSettings) -> Check | None:
    if not BACKENDS[device.backend].driver_libraries:
        return None
    scripted = None
    with suppress(PaddockError):  # The toolchain's check says what is wrong with the script.
        env = script_environment(Target(device.backend, device.arch), host.builds)
        scripted = env.get("LD_LIBRARY_PATH")
    path = ":".join(filter(None, [scripted, *driver_folders(device.backend)]))
    try:
        return Check(works=True, detail=check_driver(device.backend, path))
    except PaddockError as error:
        return Check(works=False, detail=str(error))
