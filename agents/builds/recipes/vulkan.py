"""Any card with a Vulkan driver, which compiles the shaders for it at run time."""

from dataclasses import replace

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

_INSTALL = (
    'Install the Vulkan SDK, or "apt install glslc libvulkan-dev spirv-headers", or set '
    '"builds.vulkan.root" in host.yaml.'
)


def _find_toolchain(machine: Machine, arch: str, settings: ToolchainSettings) -> Toolchain:
    root = named_root(settings) or machine.env.get("VULKAN_SDK")
    if not (glslc := first_program(machine, [f"{root}/bin/glslc" if root else "glslc"])):
        raise PaddockError(f"glslc was not found{f' in {root}/bin' if root else ''}. {_INSTALL}")
    prefixes = [root] if root else [glslc.removesuffix("/bin/glslc"), "/usr", "/usr/local"]
    if not any(machine.find(prefix, "include/vulkan/vulkan.h") for prefix in prefixes):
        raise PaddockError(f"Vulkan's headers were not found. {_INSTALL}")
    compilers = find_compilers(machine, arch, settings)
    return replace(
        compilers,
        versions=(f"glslc {version_of(machine, glslc)}", *compilers.versions),
        options={"CMAKE_PREFIX_PATH": root} if root else {},
        build_env={"VULKAN_SDK": root} if root else {},
    )


RECIPE = Recipe(options=lambda arch: {"GGML_VULKAN": "ON"}, find_toolchain=_find_toolchain)
