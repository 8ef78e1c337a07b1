"""The environment of a build: nothing stray from the shell that happened to start Paddock."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from agents.protocol.backends import BACKENDS
from agents.system.errors import PaddockError

# These only say where to look; what is found there goes into the build's key.
_INHERITED = ("PATH", "HOME", "TMPDIR", *(name for b in BACKENDS.values() for name in b.locates))
_SHAPES_THE_BUILD = re.compile(r"\w*FLAGS\w*|CPATH|\w*(INCLUDE|LIBRARY|LIB)_PATH|CMAKE_\w+|\w+ROOT")
# LLAMA_ARG_* and GGML_* would change every trial without showing in any config.
_NOT_FOR_TRIALS = re.compile(r"PATH|\w*FLAGS\w*|(CMAKE|CONDA|LLAMA|GGML)_\w+")
_SHELLS_OWN = re.compile(r"_|PWD|OLDPWD|SHLVL|BASH_FUNC_.*")
# The script arrives as an argument. oneAPI's reads "$@" as its own options, hence `set --`.
_SOURCE = 'paddock_script=$1; set --; source "$paddock_script" >&2 && exec /usr/bin/env -0'
_SCRIPT_TIMEOUT_S = 120


def clean_environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return {"PATH": os.defpath, "LC_ALL": "C"} | inherited


def set_by_script(script: Path | None) -> dict[str, str]:
    """The variables that sourcing `script` adds to the clean environment, or changes."""
    if script is None:
        return {}
    if not script.is_file():
        raise PaddockError(f"The toolchain script {script} does not exist. Correct host.yaml.")
    return dict(_sourced(script, script.stat().st_ctime_ns, tuple(clean_environment().items())))


def shaping_the_build(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if _SHAPES_THE_BUILD.fullmatch(name)}


def for_trials(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if not _NOT_FOR_TRIALS.fullmatch(name)}


def parse_environment(listing: str) -> dict[str, str]:
    """Read the output of `env -0`."""
    entries = (entry.partition("=") for entry in listing.split("\0") if "=" in entry)
    return {name: value for name, _, value in entries if not _SHELLS_OWN.fullmatch(name)}


# oneAPI's script takes seconds, and the toolchain is looked at before every round.
@functools.lru_cache(maxsize=8)
def _sourced(script: Path, changed_ns: int, clean: tuple[tuple[str, str], ...]) -> dict[str, str]:
    if not (bash := shutil.which("bash")):
        raise PaddockError(f"The toolchain script {script} needs bash. Install it.")
    try:
        done = subprocess.run(
            [bash, "--norc", "-c", _SOURCE, "bash", script],
            env=dict(clean),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SCRIPT_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise PaddockError(f"{script} did not end within {_SCRIPT_TIMEOUT_S} s.") from None
    if done.returncode or not done.stdout:
        said = done.stderr.decode(errors="replace").strip()[-500:]
        raise PaddockError(
            f"Sourcing the toolchain script {script} ended with status {done.returncode}. Check "
            f"that it works in a fresh bash. {said}".strip()
        )
    after = parse_environment(os.fsdecode(done.stdout))
    return {name: value for name, value in after.items() if (name, value) not in clean}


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
