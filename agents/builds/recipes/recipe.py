"""What every backend's recipe provides."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agents.builds.machine import Machine
from agents.builds.settings import ToolchainSettings
from agents.folders import expand_home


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
    job_bytes: int = 2 << 30
    """Three times the largest compiler measured (0.65 GB), since forks add heavier kernels."""
    usual_script: Callable[[ToolchainSettings], Path | None] = lambda settings: None
    """The vendor's environment script, for hosts that name none."""


def first_program(machine: Machine, candidates: Iterable[str | None]) -> str | None:
    return next(filter(None, (machine.which(each) for each in candidates if each)), None)


def named_root(settings: ToolchainSettings) -> str | None:
    return str(expand_home(settings.root)) if settings.root else None
