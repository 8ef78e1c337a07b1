"""What a build is compiled for."""

import platform
import re
from dataclasses import dataclass

from agents.protocol.backends import BACKENDS, Backend
from agents.protocol.builds import BuildRequest
from agents.protocol.devices import Device
from agents.system.errors import InputError


@dataclass(frozen=True)
class Target:
    backend: Backend
    arch: str


def target_for(device: Device, request: BuildRequest) -> Target:
    return _target(device.backend, device.arch, request)


def native_target(arch: str) -> Target:
    """The backend and architecture that a device would report, without the device."""
    if arch in ("cpu", platform.machine()):
        return Target("cpu", platform.machine())
    for backend, facts in BACKENDS.items():
        if facts.archs and re.fullmatch(facts.archs, arch):
            return Target(backend, arch)
    raise InputError(
        f'This host can\'t build for "{arch}". Name an NVIDIA architecture (sm_89), an AMD one '
        f"(gfx906), an Intel one (bmg-g31, or sycl), vulkan, or cpu ({platform.machine()})."
    )


def _target(native: Backend, arch: str, request: BuildRequest) -> Target:
    backend = request.backend or native
    if backend == "cpu" and native != "cpu":
        return Target("cpu", platform.machine())
    facts = BACKENDS[backend]
    if facts.vendor and backend != native:
        raise InputError(
            f'A build with "backend: {backend}" can\'t run on {arch}. Remove "backend", or keep '
            f'the build to its own cards with "only: [{backend}]".'
        )
    if facts.compiles_for_arch and not re.fullmatch(facts.archs or "", arch):
        raise InputError(
            f'"{arch}" is no architecture that {backend} compiles for. Check the driver with '
            '"paddock doctor", or use "backend: vulkan".'
        )
    return Target(backend, arch)
