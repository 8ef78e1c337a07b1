"""The identity of built binaries. Nearly all of llama.cpp is in the libraries, not the server."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agents.system.errors import InputError
from agents.system.frozen import content_hash
from agents.system.hashing import file_sha256
from agents.system.progress import Progress

# What a folder's hash covers. One more here would change the fingerprints in users' stores.
PROGRAMS = ("llama-server", "llama-bench")
# It only chooses flags, which an attempt records. Forks and builds from before 2026 lack it.
FITTER = "llama-fit-params"
_LIBRARY = re.compile(r"(lib(?:ggml|llama|mtmd)[\w-]*)\.so[.\d]*")
# A libggml above this is from before the backends were split off, and holds them itself.
_LOADER_BYTES = 1 << 20


@dataclass(frozen=True)
class Binaries:
    folder: Path
    sha256: str
    library_path: str | None
    """Set when the server does not find its own libraries unaided."""
    library_folders: tuple[str, ...]
    libraries: frozenset[Path] = frozenset()
    """Those that were hashed."""
    plugged: frozenset[Path] = frozenset()
    """Of them, the backends in a folder that is compiled in."""
    unplugged_sha256: str | None = None
    """Without those, as releases before 0.4 pinned it."""


def folder_sha256(folder: Path, progress: Progress) -> str:
    """For a folder that holds its own libraries, as Paddock's builds do."""
    return _sha256(folder, _libraries_in(folder), progress)


def inspect_binaries(folder: Path, progress: Progress) -> Binaries:
    """For a user's folder, whose server may load libraries from anywhere."""
    library_path = None
    own = _own_libraries(folder / "llama-server", library_path)
    if None in own.values():
        library_path = f"{folder}:{folder.parent / 'lib'}"
        own = _own_libraries(folder / "llama-server", library_path)
    if missing := [name for name, path in own.items() if path is None]:
        raise InputError(
            f"{folder / 'llama-server'} needs {', '.join(missing)}. Copy the whole of the "
            "build's bin folder, with its libraries."
        )
    loaded = {path for path in own.values() if path}
    # Backends may be loaded at run time, from beside the server or beside its libraries.
    homes = {folder, *(path.parent for path in loaded)}
    backends = {path for home in homes for path in backends_in(home)}
    libraries = loaded | backends | (set() if own else _libraries_in(folder))
    plugged = _plugged_backends(loaded) - libraries
    return Binaries(
        folder,
        _sha256(folder, libraries | plugged, progress),
        library_path,
        tuple(sorted({str(path.parent) for path in loaded | plugged})),
        frozenset(libraries | plugged),
        frozenset(plugged),
        _sha256(folder, libraries, progress) if plugged else None,
    )


def _plugged_backends(loaded: set[Path]) -> set[Path]:
    """Distributions compile a folder into libggml with GGML_BACKEND_DIR, and link no backend."""
    if any(path.name.startswith("libggml-cpu") for path in loaded):
        return set()
    loaders = (p for p in loaded if p.name.startswith("libggml.so"))
    contents = (p.read_bytes() for p in loaders if p.stat().st_size < _LOADER_BYTES)
    names = (name for each in contents for name in re.findall(rb"(?<=\0)/[ -9;-~]+(?=\0)", each))
    return {path for name in names for path in backends_in(Path(os.fsdecode(name)))}


def is_library(path: Path) -> bool:
    """One of llama.cpp's own."""
    return _LIBRARY.fullmatch(path.name) is not None


def backends_in(folder: Path) -> set[Path]:
    return {path for path in _libraries_in(folder) if path.name.startswith("libggml-")}


def linked(file: Path, library_path: str | None) -> dict[str, Path | None]:
    """Where the loader finds each library. A script or a static program has none."""
    if not (ldd := shutil.which("ldd")):
        return {path.name: path for path in _libraries_in(file.parent.parent / "lib")}
    with suppress(OSError), file.open("rb") as content:
        if content.read(2) == b"#!":
            return {}
    env = {"PATH": os.defpath} | ({"LD_LIBRARY_PATH": library_path} if library_path else {})
    listing = subprocess.run([ldd, file.resolve()], env=env, capture_output=True).stdout
    found = re.findall(r"(\S+) => (?:not found|(.+) \(0x)", os.fsdecode(listing))
    return {name: Path(path) if path else None for name, path in found}


def _sha256(folder: Path, libraries: set[Path], progress: Progress) -> str:
    programs = [folder / name for name in PROGRAMS if (folder / name).is_file()]
    # Without version suffixes, it makes no difference whether a copy kept the links.
    named = {(path.name.partition(".so")[0], path.resolve()) for path in (*programs, *libraries)}
    return content_hash(sorted({(name, file_sha256(path, progress)) for name, path in named}))


def _libraries_in(folder: Path) -> set[Path]:
    return {p for p in folder.glob("lib*") if is_library(p) and p.is_file()}


def _own_libraries(server: Path, library_path: str | None) -> dict[str, Path | None]:
    return {n: path for n, path in linked(server, library_path).items() if is_library(Path(n))}
