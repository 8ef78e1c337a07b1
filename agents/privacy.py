"""Keeps other users out of the home: it holds specs, prompts, replies and logs."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from agents import folders

_SURELY_OURS = re.compile(r"paddock\.db(-wal|-shm|-journal|-spool|-new.*)?|spool-[0-9a-f]+")
# Names that a folder of someone's own could have too.
_USUAL_FOLDERS = {"cluster", "comparisons", "kept", "logs", "services"}


def make_folder(folder: Path) -> None:
    """If it is new it is private, and so is a new home that holds it."""
    if folder.is_relative_to(folders.home()):
        folders.home().mkdir(parents=True, exist_ok=True, mode=0o700)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)


def restrict(path: Path) -> None:
    """To its owner, if that is us. A link is not followed, and a read-only disk stays as it is."""
    with suppress(OSError):
        found = path.lstat()
        if found.st_uid == os.geteuid() and found.st_mode & 0o077 and not path.is_symlink():
            path.chmod(stat.S_IMODE(found.st_mode) & ~0o077)


def restrict_home() -> None:
    """A home that also holds other things, as ~ or /tmp would, keeps its own mode."""
    home = folders.home().resolve()
    with suppress(OSError):
        entries = list(home.iterdir())
        ours = [entry for entry in entries if _SURELY_OURS.fullmatch(entry.name)]
        others = {entry.name for entry in entries if entry not in ours} - _USUAL_FOLDERS
        is_shared = home.stat().st_mode & stat.S_ISVTX
        if home == folders.usual_home().resolve() or (ours and not others and not is_shared):
            ours = [home, *entries]
        for path in ours:
            restrict(path)
