"""A server under another name, or the unified `llama`, as a folder with llama-server in it."""

import mmap
import os
import tempfile
from pathlib import Path

from agents.builds.binaries import FITTER, PROGRAMS, backends_in, is_library, linked
from agents.system import folders
from agents.system.frozen import content_hash

_VERBS = {"llama-server": "serve", "llama-bench": "bench", FITTER: "fit-params"}
# From the table of commands in llama.cpp's app/llama.cpp.
_OF_THE_UNIFIED = (b"HTTP API server", b"Available commands:")
# Named as a library, it is hashed, searched and copied with the folder, as a script is not enough.
_UNIFIED = "libllama-unified.so"


def folder_for(path: Path) -> Path:
    """For a program, a folder of links to it and its libraries. Any other path is only resolved."""
    program = path.resolve()
    if not program.is_file() or program.name == "llama-server":
        return program.parent if program.is_file() else program
    own_path = f"{program.parent}:{program.parent.parent / 'lib'}"
    found = linked(program, None)
    if any(place is None and is_library(Path(name)) for name, place in found.items()):
        found = linked(program, own_path)
    links = {name: place for name, place in found.items() if place and is_library(Path(name))}
    homes = {program.parent, *(place.parent for place in links.values())}
    links = {place.name: place for home in sorted(homes) for place in backends_in(home)} | links
    scripts = {}
    if _is_unified(program):
        links[_UNIFIED] = program
        start = f'#!/bin/sh\nexec "${{0%/*}}"/{_UNIFIED}'
        scripts = {name: f'{start} {verb} "$@"\n' for name, verb in _VERBS.items()}
    else:
        # Such as llama-bench-b9000 beside llama-server-b9000.
        names = {name: program.name.replace("llama-server", name) for name in (*PROGRAMS, FITTER)}
        siblings = {name: program.with_name(own) for name, own in names.items()}
        links |= {
            name: each for name, each in siblings.items() if each.is_file() and each != program
        }
        links["llama-server"] = program
    key = content_hash([{name: str(place) for name, place in links.items()}, scripts])
    folder = folders.cache().resolve() / "programs" / key[:24] / "bin"
    if not folder.is_dir():
        _write(folder, links, scripts)
    return folder


def _is_unified(program: Path) -> bool:
    if not (os.access(program, os.R_OK) and program.stat().st_size):
        return False
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return all(data.find(text) >= 0 for text in _OF_THE_UNIFIED)


def _write(folder: Path, links: dict[str, Path], scripts: dict[str, str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "bin")).mkdir()
        for name, place in links.items():
            (draft / name).symlink_to(place)
        for name, text in scripts.items():
            (draft / name).write_text(text)
            (draft / name).chmod(0o755)
        if not folder.is_dir():
            draft.rename(folder)
