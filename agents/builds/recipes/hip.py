"""AMD cards, through ROCm."""

import re
from dataclasses import replace

from agents.builds.container_engine import Engine, render_node_flags
from agents.builds.machine import Machine
from agents.builds.recipes.recipe import (
    Recipe,
    Toolchain,
    find_compilers,
    first_program,
    named_root,
    version_of,
)
from agents.protocol.host_settings import ToolchainSettings
from agents.system.errors import PaddockError

# What older llama.cpp accepts. Current llama.cpp asks for 6.3, and says so when configured.
_OLDEST_ROCM = (6, 1)
_LIBRARY_FOLDERS = ("lib", "lib64", "lib/*-linux-gnu")


def _options(arch: str) -> dict[str, str]:
    # Older trees read only the second name.
    return {"GGML_HIP": "ON", "GPU_TARGETS": arch, "AMDGPU_TARGETS": arch}


def _find_toolchain(machine: Machine, arch: str, settings: ToolchainSettings) -> Toolchain:
    hipconfig = _find_hipconfig(machine, settings)
    version = machine.output(hipconfig, "--version") or "of unknown version"
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_ROCM:
        raise PaddockError(
            f"ROCm {version} is too old for llama.cpp. Install ROCm 6.3 or later; for gfx906, "
            "6.3 is the last whose rocBLAS supports the card."
        )
    root = named_root(settings) or machine.output(hipconfig, "-R") or "/opt/rocm"
    llvm = [machine.output(hipconfig, "-l"), f"{root}/llvm/bin"]
    if not (clang := first_program(machine, (f"{each}/clang" for each in llvm if each))):
        raise PaddockError(f"The ROCm in {root} has no clang. Install rocm-llvm.")
    if not _find_library(machine, root, "cmake/hipblas"):
        raise PaddockError(f"The ROCm in {root} has no hipBLAS. Install hipblas-dev.")
    # A host may build for a sibling of its card, as HSA_OVERRIDE_GFX_VERSION needs.
    for built in settings.cmake.get("GPU_TARGETS", arch).split(";"):
        _check_rocblas(machine, root, built.partition(":")[0])
    compilers = find_compilers(machine, arch, settings)
    return replace(
        compilers,
        versions=(f"HIP {version}", version_of(machine, clang), *compilers.versions),
        options={"CMAKE_HIP_COMPILER": clang},
        build_env={"HIP_PATH": root, "ROCM_PATH": root},
        library_folders=() if root == "/usr" else (f"{root}/lib",),
    )


def _find_hipconfig(machine: Machine, settings: ToolchainSettings) -> str:
    root = named_root(settings) or machine.env.get("ROCM_PATH")
    places = [f"{root}/bin/hipconfig"] if root else ["hipconfig", "/opt/rocm/bin/hipconfig"]
    if hipconfig := first_program(machine, places):
        return hipconfig
    raise PaddockError(
        f"ROCm was not found{f' in {root}' if root else ''}: there is no hipconfig. Install ROCm "
        '6.3 or later with hipblas-dev and rocblas-dev, or set "builds.hip.root" in host.yaml.'
    )


def _check_rocblas(machine: Machine, root: str, arch: str) -> None:
    """Without the card's kernels the build succeeds, and the first long prompt aborts."""
    if folder := machine.env.get("ROCBLAS_TENSILE_LIBPATH"):
        found = bool(machine.find(folder, f"*{arch}*"))
    else:
        patterns = (f"rocblas/library/*{arch}*", f"rocblas/*/library/*{arch}*")
        found = any(_find_library(machine, root, pattern) for pattern in patterns)
    if not found:
        dropped = "AMD's packages dropped gfx906 in 6.4: use ROCm 6.3. Or install"
        raise PaddockError(
            f"rocBLAS in {folder or root} has no kernels for {arch}, so llama.cpp would build and "
            f"then abort. {dropped if arch == 'gfx906' else 'Install'} a rocBLAS built for "
            f'{arch}, or use "backend: vulkan".'
        )


def _find_library(machine: Machine, root: str, pattern: str) -> bool:
    return any(machine.find(root, f"{folder}/{pattern}") for folder in _LIBRARY_FOLDERS)


def _container_flags(engine: Engine, through_vulkan: bool) -> list[str]:
    # ROCm maps memory with calls that the default filter forbids.
    rocm = [] if through_vulkan else ["--device=/dev/kfd", "--security-opt=seccomp=unconfined"]
    return rocm + render_node_flags(engine)


RECIPE = Recipe(_options, _find_toolchain, container_flags=_container_flags)
