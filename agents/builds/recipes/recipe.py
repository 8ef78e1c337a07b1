"""What every backend's recipe provides, and the C and C++ compilers that each of them needs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agents.builds.container_engine import Engine
from agents.builds.machine import Machine
from agents.protocol.host_settings import ToolchainSettings
from agents.system.errors import PaddockError
from agents.system.folders import expand_home

_C_COMPILERS = ("cc", "gcc", "clang")
_CXX_COMPILERS = ("c++", "g++", "clang++")
_INSTALL = 'Install one ("apt install build-essential", "dnf install gcc-c++")'


@dataclass(frozen=True)
class Toolchain:
    versions: tuple[str, ...]
    """Compilers and libraries as they name themselves. Part of the build's key."""
    cc: str
    cxx: str
    options: Mapping[str, str] = field(default_factory=dict)
    """CMake options that say where the vendor's kit is. Binaries link to it: part of the key."""
    build_env: Mapping[str, str] = field(default_factory=dict)
    library_folders: tuple[str, ...] = ()
    """Where the binaries find the vendor's libraries when they run."""


@dataclass(frozen=True)
class Recipe:
    options: Callable[[str], Mapping[str, str]]
    """CMake options for an architecture. Architectures with equal options share a build."""
    find_toolchain: Callable[[Machine, str, ToolchainSettings], Toolchain]
    """Raises PaddockError, saying what to install, unless it is fit for the architecture."""
    synonyms: tuple[str, ...] = ()
    """CMake options of one meaning, strongest first. Whoever sets one of them sets them all."""
    job_bytes: int = 2 << 30
    """Three times the largest compiler measured (0.65 GB), since forks add heavier kernels."""
    usual_script: Callable[[ToolchainSettings], Path | None] = lambda settings: None
    """The vendor's environment script, for hosts that name none."""
    container_flags: Callable[[Engine, bool], list[str]] = lambda engine, through_vulkan: []
    """What gives a container all of the vendor's cards, for this backend or for Vulkan."""

    def spelled_out(self, options: Mapping[str, str]) -> Mapping[str, str]:
        said = next((options[name] for name in self.synonyms if name in options), None)
        return options if said is None else {**options, **dict.fromkeys(self.synonyms, said)}


def first_program(machine: Machine, candidates: Iterable[str | None]) -> str | None:
    return next(filter(None, (machine.which(each) for each in candidates if each)), None)


def named_root(settings: ToolchainSettings) -> str | None:
    return str(expand_home(settings.root)) if settings.root else None


def find_compilers(machine: Machine, arch: str, settings: ToolchainSettings) -> Toolchain:
    cc = _compiler(machine, "C", settings.cc or machine.env.get("CC"), *_C_COMPILERS)
    cxx = _compiler(machine, "C++", settings.cxx or machine.env.get("CXX"), *_CXX_COMPILERS)
    return Toolchain((version_of(machine, cc), version_of(machine, cxx)), cc, cxx)


def has_compilers(machine: Machine) -> bool:
    return all(first_program(machine, usual) for usual in (_C_COMPILERS, _CXX_COMPILERS))


def version_of(machine: Machine, program: str) -> str:
    if not (text := machine.output(program, "--version")):
        raise PaddockError(
            f'"{program} --version" fails. Reinstall it; if it needs variables of its own, name '
            'a script that sets them under "builds" in host.yaml.'
        )
    return text.splitlines()[0]


def _compiler(machine: Machine, language: str, named: str | None, *usual: str) -> str:
    if found := first_program(machine, [named] if named else usual):
        return found
    if named:
        raise PaddockError(f'The {language} compiler "{named}" was not found. Correct host.yaml.')
    raise PaddockError(
        f'No {language} compiler was found. {_INSTALL}, or name it under "builds" in host.yaml.'
    )


def compilers_under_root(machine: Machine, settings: ToolchainSettings) -> tuple[str, str] | None:
    root = named_root(settings)
    if root is None:
        return None
    cc = first_program(machine, [f"{root}/bin/{name}" for name in _C_COMPILERS])
    cxx = first_program(machine, [f"{root}/bin/{name}" for name in _CXX_COMPILERS])
    return (cc, cxx) if cc and cxx else None
