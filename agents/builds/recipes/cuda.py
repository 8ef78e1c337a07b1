"""NVIDIA cards."""

import re
from dataclasses import replace
from pathlib import Path

from agents.builds.container_engine import Engine
from agents.builds.machine import Machine
from agents.builds.recipes.recipe import (
    Recipe,
    Toolchain,
    find_compilers,
    first_program,
    named_root,
)
from agents.protocol.host_settings import ToolchainSettings
from agents.system.errors import PaddockError

_LIBRARY_FOLDERS = ("targets/*/lib", "lib64", "lib", "lib/*-linux-gnu")


def _options(arch: str) -> dict[str, str]:
    return {
        "GGML_CUDA": "ON",
        # Without "-real", PTX for later cards is compiled as well.
        "CMAKE_CUDA_ARCHITECTURES": f"{arch.removeprefix('sm_')}-real",
        # Lets the programs link on a host that has no driver, and so no libcuda.so.1.
        "CMAKE_EXE_LINKER_FLAGS": "-Wl,--allow-shlib-undefined",
    }


def _find_toolchain(machine: Machine, arch: str, settings: ToolchainSettings) -> Toolchain:
    nvcc = _find_nvcc(machine, settings)
    root = named_root(settings) or str(Path(nvcc).parent.parent)
    release = re.search(r"release [\d.]+, V([\d.]+)", machine.output(nvcc, "--version") or "")
    if not release:
        raise PaddockError(f'"{nvcc} --version" fails. Reinstall the CUDA toolkit.')
    # With PTX for an older card, a toolkit serves a card that it does not know.
    asked = re.findall(r"\d+", settings.cmake.get("CMAKE_CUDA_ARCHITECTURES", ""))
    for built in [f"sm_{each}" for each in asked] or [arch]:
        _check_arch(machine, nvcc, release[1], built)
    options = {"CMAKE_CUDA_COMPILER": nvcc, "CUDAToolkit_ROOT": root}
    compilers = find_compilers(machine, arch, settings)
    if settings.cxx:
        options["CMAKE_CUDA_HOST_COMPILER"] = compilers.cxx
    cublas = Path(settings.cmake.get("CUDA_cublas_LIBRARY") or _find_cublas(machine, root))
    return replace(
        compilers,
        versions=(f"nvcc {release[1]}", *compilers.versions),
        options=options,
        library_folders=() if cublas.is_relative_to("/usr/lib") else (str(cublas.parent),),
    )


def _find_nvcc(machine: Machine, settings: ToolchainSettings) -> str:
    root = named_root(settings)
    hinted = [machine.env.get("CUDA_HOME"), machine.env.get("CUDA_PATH")]
    usual = [*(f"{each}/bin/nvcc" for each in hinted if each), "nvcc"]
    usual += ["/usr/local/cuda/bin/nvcc", "/opt/cuda/bin/nvcc"]
    candidates = [f"{root}/bin/nvcc"] if root else usual
    # A wrapper on PATH does not lie in its toolkit, so one that has cuBLAS beside it comes first.
    found = [path for path in map(machine.which, candidates) if path]
    complete = [path for path in found if _cublas_in(machine, str(Path(path).parent.parent))]
    if not (nvcc := first_program(machine, complete + found)):
        raise PaddockError(
            f"nvcc was not found{f' in {root}/bin' if root else ''}. Install the CUDA toolkit "
            '(the driver alone is not enough), or set "builds.cuda.root" in host.yaml.'
        )
    # /usr/local/cuda is a link that an upgrade moves, and the binaries must keep their libraries.
    real = machine.output("readlink", "-f", nvcc)
    return real if real and real.endswith("/bin/nvcc") and not root else nvcc


def _check_arch(machine: Machine, nvcc: str, version: str, arch: str) -> None:
    listed = re.findall(r"sm_(\d+)", machine.output(nvcc, "--list-gpu-code") or "")
    known = sorted(map(int, listed))
    wanted = int(arch.removeprefix("sm_").rstrip("af"))
    if wanted in known:
        return
    remedy = "an older" if known and wanted < known[0] else "a newer"
    span = f" (it knows sm_{known[0]} to sm_{known[-1]})" if known else ""
    raise PaddockError(
        f"nvcc {version} can't compile for {arch}{span}. Install {remedy} CUDA toolkit and set "
        '"builds.cuda.root" in host.yaml.'
    )


def _cublas_in(machine: Machine, root: str) -> list[str]:
    return [
        path for each in _LIBRARY_FOLDERS for path in machine.find(root, f"{each}/libcublas.so")
    ]


def _find_cublas(machine: Machine, root: str) -> str:
    if found := _cublas_in(machine, root):
        return found[0]
    raise PaddockError(
        f"The CUDA toolkit in {root} has no cuBLAS. Install its development package "
        '(libcublas-dev), or give CUDA_cublas_LIBRARY under "builds.cuda.cmake" in host.yaml.'
    )


def _container_flags(engine: Engine, through_vulkan: bool) -> list[str]:
    return [
        "--device=nvidia.com/gpu=all" if engine.is_podman else "--gpus=all",
        f"--env=NVIDIA_DRIVER_CAPABILITIES=compute,utility{',graphics' * through_vulkan}",
    ]


RECIPE = Recipe(_options, _find_toolchain, container_flags=_container_flags)
