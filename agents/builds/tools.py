"""CMake and ninja as installed with Paddock, whether or not its environment is on PATH."""

from pathlib import Path

from agents.errors import PaddockError


def cmake_program() -> Path:
    import cmake  # Slow to import, and a cached build needs neither.

    return _installed(Path(cmake.CMAKE_BIN_DIR) / "cmake")


def ninja_program() -> Path:
    import ninja

    return _installed(Path(ninja.BIN_DIR) / "ninja")


def _installed(program: Path) -> Path:
    if not program.is_absolute() or not program.is_file():
        raise PaddockError(
            f"The Python package {program.name} lacks its program. Run "
            f'"pip install --force-reinstall {program.name}" in Paddock\'s environment.'
        )
    return program
