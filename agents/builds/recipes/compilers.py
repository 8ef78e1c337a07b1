"""The C and C++ compilers, which every backend needs."""

from agents.builds.machine import Machine
from agents.builds.recipes.recipe import Toolchain, first_program, named_root
from agents.builds.settings import ToolchainSettings
from agents.errors import PaddockError

_C_COMPILERS = ("cc", "gcc", "clang")
_CXX_COMPILERS = ("c++", "g++", "clang++")
_INSTALL = 'Install one ("apt install build-essential", "dnf install gcc-c++")'


def find_compilers(machine: Machine, arch: str, settings: ToolchainSettings) -> Toolchain:
    cc = _compiler(machine, "C", settings.cc or machine.env.get("CC"), *_C_COMPILERS)
    cxx = _compiler(machine, "C++", settings.cxx or machine.env.get("CXX"), *_CXX_COMPILERS)
    return Toolchain((version_of(machine, cc), version_of(machine, cxx)), cc, cxx)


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
