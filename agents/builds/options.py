"""What a build is compiled for, and its CMake options."""

import platform
import re
from collections.abc import Mapping
from dataclasses import dataclass

from agents.protocol.backends import BACKENDS, GPU_BACKENDS, Backend
from agents.protocol.builds import BuildRequest
from agents.protocol.devices import Device
from agents.system.errors import InputError

# Each of these would download something, which no key could then account for.
_DOWNLOADING = (
    "LLAMA_BUILD_UI",
    "LLAMA_USE_PREBUILT_UI",
    "LLAMA_BUILD_WEBUI",
    "LLAMA_USE_PREBUILT_WEBUI",
    "LLAMA_CONNECT",
    "LLAMA_LLGUIDANCE",
    "LLAMA_BUILD_BORINGSSL",
    "LLAMA_BUILD_LIBRESSL",
    "GGML_CPU_KLEIDIAI",
    "GGML_OPENMP_FETCH",
    "GGML_CUDA_CCCL_VERSION",
)
# Old and new names together: a tree only warns about those it does not know.
COMMON_OPTIONS = {
    "CMAKE_BUILD_TYPE": "Release",
    # By default a moved build would load whatever is built next in its old folder.
    "CMAKE_BUILD_RPATH_USE_ORIGIN": "ON",
    "FETCHCONTENT_FULLY_DISCONNECTED": "ON",
    "GGML_NATIVE": "ON",
    "LLAMA_BUILD_SERVER": "ON",
    "LLAMA_BUILD_TESTS": "OFF",
    "LLAMA_BUILD_APP": "OFF",
    "LLAMA_BUILD_UI": "OFF",
    "LLAMA_USE_PREBUILT_UI": "OFF",
    "LLAMA_BUILD_WEBUI": "OFF",
    "LLAMA_USE_PREBUILT_WEBUI": "OFF",
    "LLAMA_CURL": "OFF",
    "LLAMA_OPENSSL": "OFF",
}
_FALSE = ("", "0", "OFF", "NO", "N", "FALSE")
# CMake pastes flags into the shell commands that ninja runs.
_SHELL_SYNTAX = re.compile(r"[;&|<>`$()]")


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


def check_options(options: Mapping[str, str]) -> None:
    """Refuse a spec's options that are malformed, would download, or would reach a shell."""
    for name, value in options.items():
        if not re.fullmatch(r"[A-Za-z_][\w.+-]*", name):
            raise InputError(
                f'"{name}" is not a CMake option. Write the bare name, as in "GGML_LTO: ON".'
            )
        if name in _DOWNLOADING and value.upper() not in _FALSE:
            raise InputError(
                f"{name} makes the build download code that the source does not pin. Remove it, "
                'or build llama.cpp yourself and name it with "bin".'
            )
        if re.search(r"[\0\r\n]", value) or ("FLAGS" in name and _SHELL_SYNTAX.search(value)):
            raise InputError(f"{name} holds a line break or shell syntax. Give plain values.")


def check_backend(options: Mapping[str, str], backend: str) -> None:
    """The trial is pinned to the build's backend, whatever else was compiled in."""
    for other in GPU_BACKENDS:
        value = options.get(name := f"GGML_{other.upper()}")
        if value is not None and (value.upper() not in _FALSE) != (other == backend):
            raise InputError(
                f"{name}={value} contradicts this build's backend, {backend}. Choose the backend "
                'with "backend:" or put the option under "for:".'
            )


def layered(*layers: Mapping[str, str]) -> dict[str, str]:
    """Later layers win, except that flags add up: a spec's -O2 must not drop a host's -I."""
    options: dict[str, str] = {}
    for layer in layers:
        for name, value in layer.items():
            adds = name.endswith("_FLAGS") and name in options
            options[name] = f"{options[name]} {value}".strip() if adds else value
    return options
