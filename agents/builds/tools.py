"""CMake and ninja as installed with Paddock, whether or not its environment is on PATH."""

from pathlib import Path

import cmake
import ninja

from agents.errors import PaddockError


def cmake_program() -> Path:
    return _installed(Path(cmake.CMAKE_BIN_DIR) / "cmake")


def ninja_program() -> Path:
    return _installed(Path(ninja.BIN_DIR) / "ninja")


def _installed(program: Path) -> Path:
    if not program.is_absolute() or not program.is_file():
        raise PaddockError(
            f"The Python package {program.name} lacks its program. Run "
            f'"pip install --force-reinstall {program.name}" in Paddock\'s environment.'
        )
    return program
