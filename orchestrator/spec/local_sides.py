"""A side of `paddock compare` that is a folder or a program, and no ref."""

import os
from pathlib import Path

from agents.system.errors import InputError
from agents.system.folders import expand_home


def is_written_as_path(word: str) -> bool:
    """Git allows no ref to begin or end so."""
    return word.startswith(("/", ".", "~")) or word.endswith("/") or "/../" in word


def local_source(word: str, *, has_repository: bool) -> dict[str, str] | None:
    """A build's source key. A bare name is a ref with --git, and else wherever no llama.cpp is."""
    is_path = is_written_as_path(word)
    if has_repository and not is_path:
        return None
    place = expand_home(word).absolute()
    # llama.cpp's own subfolders have a CMakeLists.txt too, and branches are named after them.
    has_header = any((place / header).is_file() for header in ("include/llama.h", "llama.h"))
    if (place / "CMakeLists.txt").is_file() and (has_header or is_path):
        return {"path": str(place.resolve())}
    if place.is_file() and (is_path or place.name.startswith("llama-server")):
        return {"bin": str(place.resolve())}
    for folder in (place, place / "bin", place / "build" / "bin"):
        if (folder / "llama-server").is_file():
            return {"bin": str(folder.resolve())}
    if is_path:
        fault = (
            "holds no CMakeLists.txt and no llama-server" if place.exists() else "does not exist"
        )
        raise InputError(
            f"{word} {fault}. Give the top folder of llama.cpp's source, a folder of its binaries, "
            "or a ref."
        )
    return None


def short_name(word: str) -> str:
    """Of a path, such as "old" for old/build/bin/llama-server."""
    parts = Path(os.path.normpath(expand_home(word).absolute())).parts[1:]
    telling = (part for part in reversed(parts) if part not in ("llama-server", "bin", "build"))
    return next(telling, "build")
