"""The CPU backend."""

from dataclasses import replace

from agents.builds.machine import Machine
from agents.builds.recipes.recipe import (
    Recipe,
    Toolchain,
    compilers_under_root,
    find_compilers,
    named_root,
)
from agents.protocol.host_settings import ToolchainSettings


def _find_toolchain(machine: Machine, arch: str, settings: ToolchainSettings) -> Toolchain:
    """`root` is where a compiler is installed. One that holds none is passed over."""
    if not (found := compilers_under_root(machine, settings)):
        return find_compilers(machine, arch, settings)
    named = {"cc": settings.cc or found[0], "cxx": settings.cxx or found[1]}
    toolchain = find_compilers(machine, arch, settings.model_copy(update=named))
    # A newer compiler's binaries need its own C++ and OpenMP libraries.
    root = named_root(settings)
    return replace(toolchain, library_folders=(f"{root}/lib64", f"{root}/lib"))


RECIPE = Recipe(options=lambda arch: {}, find_toolchain=_find_toolchain)
