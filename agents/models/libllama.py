"""What a build does with a model, told from the texts in its libllama without running it."""

import mmap
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from agents.system.hashing import FileStamp, stamp_of

# In every llama.cpp's table of architectures, and in little else.
_TABLE_MARKS = (b"gptneox\0", b"starcoder2\0", b"unknown model architecture")


def build_knows_architecture(bin_folder: Path, architecture: str) -> bool | None:
    """False is certain. True only says that the name is in the binary. None: can't tell."""
    # No NUL in front: the linker stores "qwen2" as the tail of "rwkv6qwen2".
    return _library_holds(bin_folder, architecture.encode() + b"\0")


def build_rolls_states_back(bin_folder: Path) -> bool:
    """Newer builds keep a recurrent state for each drafted token, and log how many."""
    return _library_holds(bin_folder, b"n_rs_seq") is True


def build_holds_text(folders: Sequence[Path], text: bytes) -> bool | None:
    """In any program or library of llama.cpp's. None: they are elsewhere, as behind a script."""
    patterns = ("llama-server", "llama-bench", "libllama*.so*", "libggml*.so*", "libmtmd*.so*")
    files = {
        path.resolve() for folder in folders for each in patterns for path in folder.glob(each)
    }
    if not any(_holds(path, _TABLE_MARKS) for path in files):
        return None
    return any(_holds(path, (text,)) for path in files)


def _library_holds(bin_folder: Path, text: bytes) -> bool | None:
    server = (bin_folder / "llama-server").resolve()
    # A static server first: a library that happens to lie near it is not the one it runs.
    candidates = [server]
    if _holds(server, (b"\x7fELF", b"libllama")):
        for folder in (server.parent, server.parent.parent / "lib", server.parent.parent / "lib64"):
            candidates += sorted({path.resolve() for path in folder.glob("libllama.so*")})
    tables = [path for path in candidates if _holds(path, _TABLE_MARKS)]
    if not tables:
        return None
    return any(_holds(path, (text,)) for path in tables if path.parent == tables[0].parent)


def _holds(path: Path, texts: tuple[bytes, ...]) -> bool:
    try:
        return _holds_once(path, stamp_of(path), texts)
    except (OSError, ValueError):
        return False


@lru_cache(maxsize=256)
def _holds_once(path: Path, stamp: FileStamp, texts: tuple[bytes, ...]) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return all(data.find(text) >= 0 for text in texts)
