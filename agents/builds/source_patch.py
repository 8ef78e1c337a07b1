"""The patch from one build's source to another's, made from the copies on this machine."""

import filecmp
import os
import tempfile
from pathlib import Path

from agents.builds.checkouts import check_out, fetch_source, source_is_cached
from agents.builds.git import git
from agents.builds.kept import Kept, commits_of
from agents.builds.repository import has_commit
from agents.protocol.builds import BinSource, BuildRequest, GitSource, Source, describe
from agents.system.errors import PaddockError
from agents.system.frozen import Frozen
from agents.system.progress import Progress

# About 2,000 lines. Nobody reads more in a terminal, and two releases differ by megabytes.
MOST_PATCH_BYTES = 100 << 10
MOST_FILES = 100


class ChangedFile(Frozen):
    path: str
    is_binary: bool
    in_text: bool
    """False for a binary file, and for one that there was no room for."""


class SourcePatch(Frozen):
    text: str = ""
    """A unified diff of whole files."""
    files: tuple[ChangedFile, ...] = ()
    """The first `MOST_FILES` by name."""
    files_changed: int | None = None
    unavailable: str | None = None
    """Why there is no patch."""


def source_patch(a: BuildRequest, b: BuildRequest, host: str) -> SourcePatch:
    """With their patches and cherry-picks applied. Nothing is downloaded."""
    for source in (a.source, b.source):
        if isinstance(source, BinSource):
            return SourcePatch(unavailable=f"The {describe(source)} have no source to compare.")
        if not _is_at_hand(source):
            return SourcePatch(
                unavailable=f"The source {describe(source)} is not on {host}. `paddock build SPEC` "
                "there gets it again, if it still exists."
            )
    with tempfile.TemporaryDirectory(prefix="paddock-diff-") as scratch:
        try:
            for name, request in (("a", a), ("b", b)):
                fetch_source(request.source, Progress())
                check_out(request, Path(scratch, name), Progress())
            return _between(Path(scratch))
        except (PaddockError, OSError) as error:
            return SourcePatch(unavailable=str(error))


def _is_at_hand(source: Source) -> bool:
    if isinstance(source, GitSource):
        commits = (commit for _, commit in commits_of(source))
        return all(has_commit(commit) or Kept("commit", commit).is_here for commit in commits)
    return source_is_cached(source)


def _between(folder: Path) -> SourcePatch:
    old, new = _files_in(folder / "a"), _files_in(folder / "b")
    edited = {name for name in old & new if _differ(folder / "a" / name, folder / "b" / name)}
    changed = sorted(edited | (old ^ new))
    text, room, files = "", MOST_PATCH_BYTES, []
    for name in changed[:MOST_FILES]:
        sides = (
            f"a/{name}" if name in old else os.devnull,
            f"b/{name}" if name in new else os.devnull,
        )
        own = os.fsencode(git(folder, "diff", "--no-index", "--no-prefix", *sides, accept=(0, 1)))
        is_binary = b"\nBinary files " in own
        in_text = not is_binary and len(own) <= room
        if in_text:
            text, room = text + own.decode(errors="replace"), room - len(own)
        path = os.fsencode(name).decode(errors="replace")
        files.append(ChangedFile(path=path, is_binary=is_binary, in_text=in_text))
    return SourcePatch(text=text, files=tuple(files), files_changed=len(changed))


def _files_in(tree: Path) -> set[str]:
    found = (path for path in tree.rglob("*") if path.is_symlink() or path.is_file())
    return {str(path.relative_to(tree)) for path in found}


def _differ(old: Path, new: Path) -> bool:
    if old.is_symlink() or new.is_symlink():
        return not (old.is_symlink() and new.is_symlink() and old.readlink() == new.readlink())
    executable = old.stat().st_mode & 0o100, new.stat().st_mode & 0o100
    return executable[0] != executable[1] or not filecmp.cmp(old, new, shallow=False)
