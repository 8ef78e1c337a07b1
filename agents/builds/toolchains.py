"""A target's toolchain as this host, or an image, provides it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from agents.builds.environment import clean_environment, for_trials, set_by_script
from agents.builds.machine import Host, Machine
from agents.builds.options import Target, layered
from agents.builds.recipes import RECIPES
from agents.builds.recipes.recipe import Toolchain, compilers_under_root
from agents.protocol.host_settings import BuildSettings, ToolchainSettings
from agents.system.folders import expand_home
from agents.system.frozen import content_hash

_CPU_FIELDS = re.compile(r"^(?:model name|flags|Features|CPU part|cpu|isa)\s*:.*", re.M)


@dataclass(frozen=True)
class Workshop:
    """A toolchain together with the machine that it runs on."""

    machine: Machine
    toolchain: Toolchain
    script_env: Mapping[str, str]

    @property
    def description(self) -> str:
        return "; ".join(self.toolchain.versions)

    @property
    def run_env(self) -> dict[str, str]:
        env = for_trials(self.script_env)
        folders = [*self.toolchain.library_folders, self.machine.env.get("LD_LIBRARY_PATH")]
        if path := ":".join(filter(None, folders)):
            env["LD_LIBRARY_PATH"] = path
        return env


def check_toolchain(target: Target, settings: BuildSettings) -> str:
    """Describe what would compile for `target`, or raise PaddockError saying what to install."""
    workshop = host_workshop(target, settings)
    parts = [workshop.description]
    root = settings.toolchain("cpu").root if target.backend == "cpu" else None
    if root and not compilers_under_root(workshop.machine, settings.toolchain("cpu")):
        parts.append(f"builds.cpu.root is not used: {root}/bin has no C and C++ compilers")
    if settings.ccache:
        absent = "no ccache (install it to make nearby commits cheap to build)"
        parts.append("ccache" if workshop.machine.which("ccache") else absent)
    return "; ".join(parts)


def host_workshop(
    target: Target, settings: BuildSettings, cmake: Mapping[str, str] | None = None
) -> Workshop:
    """`cmake` is a spec's options, which may ask something else of the toolchain."""
    script_env = script_environment(target, settings)
    host = Host(clean_environment() | script_env)
    toolchain = _find(host, target, settings.toolchain(target.backend), cmake or {})
    return Workshop(host, toolchain, script_env)


def image_workshop(target: Target, image: Machine, cmake: Mapping[str, str]) -> Workshop:
    """The host's toolchain settings say nothing about what is in an image."""
    return Workshop(image, _find(image, target, ToolchainSettings(), cmake), {})


def _find(
    machine: Machine, target: Target, named: ToolchainSettings, cmake: Mapping[str, str]
) -> Toolchain:
    recipe = RECIPES[target.backend]
    options = layered(recipe.spelled_out(named.cmake), recipe.spelled_out(cmake))
    return recipe.find_toolchain(machine, target.arch, named.model_copy(update={"cmake": options}))


def script_environment(target: Target, settings: BuildSettings) -> dict[str, str]:
    named = settings.toolchain(target.backend)
    if named.script:
        return set_by_script(expand_home(named.script).absolute())
    return set_by_script(RECIPES[target.backend].usual_script(named))


def processor_identity() -> str:
    """Every build uses -march=native, and a cache may be shared with other processors."""
    return content_hash(sorted(set(_CPU_FIELDS.findall(Path("/proc/cpuinfo").read_text()))))
