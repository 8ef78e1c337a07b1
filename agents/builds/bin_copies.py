"""A copy of a `bin` folder's programs and llama.cpp libraries, which runs once they are rebuilt."""

import mmap
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from agents.builds.binaries import (
    FITTER,
    PROGRAMS,
    Binaries,
    inspect_binaries,
    is_library,
    linked,
)
from agents.protocol.builds import BinSource, Build
from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.frozen import Frozen
from agents.system.hashing import checked_sha256, file_sha256
from agents.system.progress import Progress

_MANIFEST = "copy.json"


class _Manifest(Frozen):
    sha256: str
    """Of the original, as its source names it."""
    whole_sha256: str
    """The same, unless that is a `Binaries.unplugged_sha256`."""
    files: dict[str, str]
    other_folders: tuple[str, ...]
    """Where the original found libraries that are not llama.cpp's, and the copy would not."""


def copy_path(sha256: str) -> Path:
    return folders.kept() / "bins" / checked_sha256(sha256)


def in_place(source: BinSource, progress: Progress) -> Binaries | None:
    """The user's own folder, if it is still what was pinned. One in mid-build is not."""
    folder = Path(source.path)
    if original_of(folder):
        return kept_copy(source, progress)
    try:
        found = inspect_binaries(folder, progress) if (folder / "llama-server").is_file() else None
    except (PaddockError, OSError):
        return None
    if found and found.unplugged_sha256 == source.sha256:
        # That hash says nothing of the backends, so they are taken as they were when it was kept.
        kept = _intact(copy_path(source.sha256), source.sha256, progress)
        return found if kept is None or kept.whole_sha256 == found.sha256 else None
    return found if found and found.sha256 == source.sha256 else None


def kept_copy(source: BinSource, progress: Progress) -> Binaries | None:
    copy = copy_path(source.sha256)
    if not (manifest := _intact(copy, source.sha256, progress)):
        return None
    own = str(copy / "bin"), str(copy / "lib")
    path = ":".join([*own, *manifest.other_folders])
    return Binaries(copy / "bin", source.sha256, path, own)


def running_from(build: Build, binaries: Binaries) -> Build:
    """The same binaries, from their own folder or from the copy."""
    if str(binaries.folder) == build.bin_folder:
        return build
    left = {build.bin_folder, *build.library_folders}
    rest = [f for f in build.run_env.get("LD_LIBRARY_PATH", "").split(":") if f not in left]
    path = ":".join(filter(None, [binaries.library_path, *rest]))
    others = {name: value for name, value in build.run_env.items() if name != "LD_LIBRARY_PATH"}
    return build.model_copy(
        update={
            "bin_folder": str(binaries.folder),
            "library_folders": binaries.library_folders,
            "run_env": others | ({"LD_LIBRARY_PATH": path} if path else {}),
        }
    )


def is_copy_of(folder: Path, sha256: str, progress: Progress) -> bool:
    return _intact(folder, sha256, progress) is not None


def original_of(folder: Path) -> str | None:
    """The hash that a kept copy's `bin` stands for."""
    is_copy = folder.name == "bin" and folder.parent.parent == (folders.kept() / "bins").resolve()
    return folder.parent.name if is_copy else None


def write_copy(source: BinSource, copy: Path, progress: Progress) -> bool:
    """False if the folder is no longer what was pinned."""
    if not (original := in_place(source, progress)):
        return False
    programs = [p for name in (*PROGRAMS, FITTER) if (p := original.folder / name).is_file()]
    needed = {program: linked(program, original.library_path) for program in programs}
    libraries = {path for own in needed.values() for path in own.values() if path}
    libraries = {*filter(is_library, libraries), *original.libraries}
    # A backend is found beside the server, since the copy will not look in a compiled-in folder.
    beside = {programs[0].resolve().parent, original.folder}
    places = {
        path: copy
        / ("bin" if path.parent.resolve() in beside or path in original.plugged else "lib")
        for path in sorted(libraries)
    } | dict.fromkeys(programs, copy / "bin")
    for folder in (copy / "bin", copy / "lib"):
        folder.mkdir(parents=True)
    written: dict[Path, Path] = {}
    for path, folder in places.items():
        progress.check()
        if (target := folder / path.name).exists():
            continue
        if first := written.get(path.resolve()):
            target.symlink_to(os.path.relpath(first, folder))
            continue
        written[path.resolve()] = Path(shutil.copyfile(path, target))
        target.chmod(0o755)
        _detach(target, {library.parent for library in libraries})
    own_path = f"{copy / 'bin'}:{copy / 'lib'}"
    others = []
    for path, target in written.items():
        without = linked(target, own_path)
        for name, found in linked(path, original.library_path).items():
            if found and not is_library(found) and without.get(name) != found:
                others.append(str(found.parent.resolve()))
    files = {str(p.relative_to(copy)): file_sha256(p, progress) for p in sorted(copy.glob("*/*"))}
    manifest = _Manifest(
        sha256=source.sha256,
        whole_sha256=original.sha256,
        files=files,
        other_folders=(*dict.fromkeys(others),),
    )
    (copy / _MANIFEST).write_text(manifest.model_dump_json(indent=2))
    return in_place(source, progress) is not None


def strays(loader_log: str, bin_folder: Path) -> list[str]:
    """Of the llama.cpp libraries that a copy loaded under LD_DEBUG, those that are not its own."""
    loaded = map(Path, re.findall(r"calling init: (.+)", loader_log))
    own = bin_folder.parent.resolve()
    return [str(p) for p in loaded if is_library(p) and not p.resolve().is_relative_to(own)]


def _intact(copy: Path, sha256: str, progress: Progress) -> _Manifest | None:
    try:
        manifest = _Manifest.model_validate_json((copy / _MANIFEST).read_bytes())
        found = {str(p.relative_to(copy)): file_sha256(p, progress) for p in copy.glob("*/*")}
    except (OSError, ValidationError):
        return None
    return manifest if (manifest.sha256, manifest.files) == (sha256, found) else None


def _detach(file: Path, originals: Iterable[Path]) -> None:
    """Spoil each mention of the original's folders: an RPATH would load the rebuilt libraries.

    One byte near the front changes, since the linker shares the tails of strings.
    """
    with file.open("r+b") as opened:
        if opened.read(4) != b"\x7fELF":
            return
        with mmap.mmap(opened.fileno(), 0) as content:
            for folder in originals:
                name = re.escape(os.fsencode(folder))
                for start in [found.start() for found in re.finditer(name + rb"/?[\0:]", content)]:
                    if content[start - 1] in b"\0:":
                        content[start + 1] = ord("?")
