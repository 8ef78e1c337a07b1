"""The driver's libraries that a trial loads: where the shell has them, and whether they load."""

import functools
import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from agents.protocol.backends import BACKENDS, Backend
from agents.system.errors import PaddockError

_LISTED = re.compile(r"^\s*(\S+) => (?:not found|(.+) \(0x\w+\))$", re.MULTILINE)


def driver_folders(backend: Backend) -> list[str]:
    """Those of our own LD_LIBRARY_PATH that hold a driver, as on GKE and NixOS."""
    facts = BACKENDS[backend]
    # Vulkan runs on any vendor's driver.
    backends = [facts] if facts.vendor else BACKENDS.values()
    names = [name for each in backends for name in each.driver_libraries]
    listed = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    files = [folder / name for folder in listed if folder.is_absolute() for name in names]
    needed = [file for file in files if _is_driver(file) and not _is_found_unaided(file)]
    return list(dict.fromkeys(str(file.parent) for file in needed))


def check_driver(backend: Backend, library_path: str) -> str:
    """Say which files the loader would take, or raise PaddockError with the fix."""
    wanted = BACKENDS[backend].driver_libraries
    found = _loaded(wanted, library_path)
    if not found:
        return "not checked: this host's loader does not list libraries"
    for name, package in wanted.items():
        if name not in found:
            raise PaddockError(
                f"A trial would not find {name}. Install {package}, or put its folder on "
                "LD_LIBRARY_PATH before starting Paddock."
            )
        if not _is_driver(Path(found[name])):
            raise PaddockError(
                f"{found[name]} is the toolkit's stub, which drives no card. Remove that link, "
                f"and install {package}."
            )
    if missing := [name for name, path in found.items() if not path]:
        raise PaddockError(f"The driver needs {', '.join(missing)}, which a trial would not find.")
    return ", ".join(found[name] for name in wanted)


def _is_driver(library: Path) -> bool:
    """People link CUDA's stub under the driver's name so that programs can be linked."""
    return os.path.isfile(library) and library.resolve().parent.name != "stubs"  # noqa: PTH113


@functools.cache
def _is_found_unaided(library: Path) -> bool:
    """Naming a system folder would only put its cuBLAS in front of the build's own."""
    usual = _loaded([library.name], "").get(library.name)
    return usual is not None and Path(usual).resolve() == library.resolve()


def _loaded(names: Iterable[str], library_path: str) -> dict[str, str]:
    """Each library's path, and those of what it needs: empty for one that is missing."""
    # With the last variable the loader lists what it finds, and runs none of it.
    env = {"LD_LIBRARY_PATH": library_path, "LD_PRELOAD": " ".join(names)}
    env["LD_TRACE_LOADED_OBJECTS"] = "1"
    listing = subprocess.run(["/bin/sh", "-c", ":"], env=env, capture_output=True).stdout
    return dict(_LISTED.findall(os.fsdecode(listing)))
