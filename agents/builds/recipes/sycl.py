"""Intel cards, through oneAPI."""

import os
from pathlib import Path

from agents.builds.container_engine import render_node_flags
from agents.builds.machine import Machine
from agents.builds.recipes.recipe import Recipe, Toolchain, named_root, version_of
from agents.protocol.host_settings import ToolchainSettings
from agents.system.errors import PaddockError
from agents.system.folders import expand_home


def _options(arch: str) -> dict[str, str]:
    # SPIR-V, which the driver compiles for the card. Compiling ahead needs ocloc, and llama.cpp's
    # own notes record slower kernels from it; a spec can ask for it with GGML_SYCL_DEVICE_ARCH.
    return {"GGML_SYCL": "ON", "GGML_SYCL_F16": "ON"}


def _usual_script(settings: ToolchainSettings) -> Path | None:
    if root := named_root(settings):
        return Path(root) / "setvars.sh"
    roots = (os.environ.get("ONEAPI_ROOT"), "/opt/intel/oneapi", "~/intel/oneapi")
    scripts = (expand_home(root) / "setvars.sh" for root in roots if root)
    return next((script for script in scripts if script.is_file()), None)


def _find_toolchain(machine: Machine, arch: str, settings: ToolchainSettings) -> Toolchain:
    names = (settings.cc or "icx", settings.cxx or "icpx")
    cc, cxx = map(machine.which, names)
    if not cc or not cxx:
        raise PaddockError(
            f"oneAPI's compilers ({' and '.join(names)}) were not found. Install Intel's oneAPI "
            'Toolkit, or set "builds.sycl.script" in host.yaml to its setvars.sh.'
        )
    prefixes = {"MKLROOT", "MKL_ROOT", "MKL_DIR", "CMAKE_PREFIX_PATH"}
    if prefixes.isdisjoint([*machine.env, *settings.cmake]):
        raise PaddockError(
            "oneMKL was not found: the environment has no MKLROOT. Install "
            'intel-oneapi-mkl-devel and set "builds.sycl.script" in host.yaml to setvars.sh.'
        )
    return Toolchain((version_of(machine, cxx),), cc, cxx)


# Twice the usual memory: device and host code are compiled together, and the heaviest
# objects have not been measured.
RECIPE = Recipe(
    _options,
    _find_toolchain,
    job_bytes=4 << 30,
    usual_script=_usual_script,
    container_flags=lambda engine, through_vulkan: render_node_flags(engine),
)
