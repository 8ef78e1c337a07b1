"""The CPU backend, and the C and C++ compilers that every other backend needs too."""

from agents.builds.machine import Machine
from agents.builds.recipes.recipe import Recipe, Toolchain, first_program
from agents.builds.settings import ToolchainSettings
from agents.errors import PaddockError

_INSTALL = 'Install one ("apt install build-essential", "dnf install gcc-c++")'


def find_compilers(machine: Machine, arch: str, settings: ToolchainSettings) -> Toolchain:
    cc = _compiler(machine, "C", settings.cc or machine.env.get("CC"), "cc", "gcc", "clang")
    cxx = _compiler(machine, "C++", settings.cxx or machine.env.get("CXX"), "c++", "g++", "clang++")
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


RECIPE = Recipe(options=lambda arch: {}, find_toolchain=find_compilers)
