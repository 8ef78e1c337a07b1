"""AMD cards, through ROCm."""

import re
from dataclasses import replace
from pathlib import Path

from agents.builds.container_engine import Engine, render_node_flags
from agents.builds.machine import Machine
from agents.builds.recipes.recipe import (
    Recipe,
    Toolchain,
    find_compilers,
    first_program,
    has_compilers,
    named_root,
    version_of,
)
from agents.protocol.host_settings import ToolchainSettings
from agents.system.errors import PaddockError

# What older llama.cpp accepts. Current llama.cpp asks for 6.3, and says so when configured.
_OLDEST_ROCM = (6, 1)
_LIBRARY_FOLDERS = ("lib", "lib64", "lib/*-linux-gnu")
# Older trees read only the second name.
_TARGETS = ("GPU_TARGETS", "AMDGPU_TARGETS")


def _options(arch: str) -> dict[str, str]:
    return {"GGML_HIP": "ON", **dict.fromkeys(_TARGETS, arch)}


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
    # A build may be for a sibling of the card, as HSA_OVERRIDE_GFX_VERSION needs.
    targets = settings.cmake.get("CMAKE_HIP_ARCHITECTURES") or settings.cmake.get("GPU_TARGETS")
    for built in (targets or arch).split(";"):
        _check_rocblas(machine, root, built.partition(":")[0])
    compilers = _host_compilers(machine, arch, settings, clang)
    options, env, folders = {"CMAKE_HIP_COMPILER": clang}, {"ROCM_PATH": root}, [f"{root}/lib"]
    if Path(root) == Path("/usr"):
        # A distribution keeps the device libraries beside clang, and ROCM_PATH would hide them.
        # It is emptied, as the shell or an image may set it. llama.cpp then turns to /opt/rocm,
        # if there is one, but only after the prefix.
        options, env, folders = options | {"CMAKE_PREFIX_PATH": root}, {"ROCM_PATH": ""}, []
    return replace(
        compilers,
        versions=(f"HIP {version}", version_of(machine, clang), *compilers.versions),
        options=options,
        build_env={"HIP_PATH": root, **env},
        library_folders=(*folders, *compilers.library_folders),
    )


def _host_compilers(
    machine: Machine, arch: str, settings: ToolchainSettings, clang: str
) -> Toolchain:
    """The usual image for gfx906 has no compiler but ROCm's clang, which is not on its PATH."""
    named = settings.cc, settings.cxx, machine.env.get("CC"), machine.env.get("CXX")
    if any(named) or has_compilers(machine):
        return find_compilers(machine, arch, settings)
    own = settings.model_copy(update={"cc": clang, "cxx": f"{clang}++"})
    # Its OpenMP library lies where the loader does not look.
    llvm = str(Path(clang).parent.parent)
    openmp = machine.find(llvm, "lib/libomp.so") + machine.find(llvm, "lib/*/libomp.so")
    folders = tuple(str(Path(each).parent) for each in openmp[:1])
    return replace(find_compilers(machine, arch, own), library_folders=folders)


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


RECIPE = Recipe(_options, _find_toolchain, synonyms=_TARGETS, container_flags=_container_flags)
