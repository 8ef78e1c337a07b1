"""What a build is compiled for."""

import platform
import re
from dataclasses import dataclass

from agents.protocol.backends import Backend
from agents.protocol.builds import BuildRequest
from agents.protocol.devices import Device
from agents.system.errors import InputError

_INTEL_FAMILIES = "dg1|dg2|acm|ats|pvc|bmg|tgl|rkl|adl|rpl|mtl|arl|lnl|ptl|wcl|nvl|cri|xe|intel"
_ARCHS: dict[Backend, str] = {
    "cuda": r"sm_\d{2,3}[af]?",
    "hip": r"gfx[0-9a-f]{3,4}",
    "sycl": rf"sycl|({_INTEL_FAMILIES})[-_a-z0-9]*",
    "vulkan": r"vulkan",
}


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
    for backend, pattern in _ARCHS.items():
        if re.fullmatch(pattern, arch):
            return Target(backend, arch)
    raise InputError(
        f'This host can\'t build for "{arch}". Name an NVIDIA architecture (sm_89), an AMD one '
        f"(gfx906), an Intel one (bmg-g31, or sycl), vulkan, or cpu ({platform.machine()})."
    )


def _target(native: Backend, arch: str, request: BuildRequest) -> Target:
    backend = request.backend or native
    if backend == "cpu" and native != "cpu":
        return Target("cpu", platform.machine())
    if backend not in (native, "vulkan"):
        raise InputError(
            f'A build with "backend: {backend}" can\'t run on {arch}. Remove "backend", or keep '
            f'the build to its own cards with "only: [{backend}]".'
        )
    if backend in ("cuda", "hip") and not re.fullmatch(_ARCHS[backend], arch):
        raise InputError(
            f'"{arch}" is no architecture that {backend} compiles for. Check the driver with '
            '"paddock doctor", or use "backend: vulkan".'
        )
    return Target(backend, arch)
