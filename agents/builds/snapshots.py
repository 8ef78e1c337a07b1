"""Copies of working trees, kept by their content, so that later edits reach no experiment."""

import hashlib
import io
import os
import tarfile
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from agents.builds.working_trees import source_files
from agents.protocol.builds import TreeSource
from agents.system import folders
from agents.system.errors import Gone, InputError
from agents.system.frozen import content_hash
from agents.system.hashing import all_settled_before, checked_sha256
from agents.system.progress import Activity, Progress
from agents.system.short_hash import short_hash

# Ten times llama.cpp: past it, models or data were swept up with the source.
_MAX_BYTES = 2 << 30


def snapshot_path(sha256: str) -> Path:
    return folders.kept() / "trees" / f"{checked_sha256(sha256)}.tar"


def take(tree: Path, progress: Progress) -> str:
    """Snapshot the tree. The hash covers names, contents and executable bits, and no dates."""
    names = source_files(tree)
    memo = TreeMemo(tree, names)
    if (known := memo.recall()) and snapshot_path(known).exists():
        # For `paddock gc`, which goes by this time until the experiment is stored.
        with suppress(OSError):
            os.utime(snapshot_path(known))
        return known
    sizes = {name: (tree / name).stat().st_size for name in names}
    if sum(sizes.values()) > _MAX_BYTES:
        raise InputError(
            f"{tree} holds more than {_MAX_BYTES >> 30} GiB, the largest file being "
            f"{max(names, key=sizes.__getitem__)}. List what is not source in its .gitignore."
        )
    trees = folders.kept() / "trees"
    folders.make_folder(trees)
    with tempfile.TemporaryDirectory(dir=trees) as scratch:
        partial = Path(scratch) / "snapshot.tar"
        manifest = {}
        with tarfile.open(partial, "w") as tar:
            for done, name in enumerate(names, start=1):
                manifest[name] = _add(tar, tree, name)
                progress.report(Activity(label=f"Copying {tree.name}", done=done, total=len(names)))
        sha256 = content_hash(manifest)
        if not snapshot_path(sha256).exists():
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            partial.replace(snapshot_path(sha256))
    memo.remember(sha256)
    return sha256


def hash_of_tree(tree: Path) -> str | None:
    """What `take` would answer, without a copy. None for a tree that is too large to take."""
    names = source_files(tree)
    memo = TreeMemo(tree, names)
    if known := memo.recall():
        return known
    if sum((tree / name).stat().st_size for name in names) > _MAX_BYTES:
        return None
    memo.remember(sha256 := content_hash({name: _add(None, tree, name) for name in names}))
    return sha256


def hash_of(snapshot: Path) -> str | None:
    """What `take` answered for this file. None if it is no snapshot."""
    manifest = {}
    try:
        with tarfile.open(snapshot, "r:") as tar:
            for member in tar:
                if member.issym():
                    manifest[member.name] = "link", member.linkname
                elif member.isfile() and (file := tar.extractfile(member)):
                    kind = "program" if member.mode & 0o100 else "file"
                    manifest[member.name] = kind, hashlib.sha256(file.read()).hexdigest()
                else:
                    return None
    except tarfile.TarError:
        return None
    return content_hash(manifest)


def retake(source: TreeSource, progress: Progress) -> None:
    """Make a missing snapshot again, if the tree is still as it was."""
    tree = Path(source.path)
    if not tree.is_dir() or take(tree, progress) != source.sha256:
        raise Gone(
            f"This host has no snapshot {short_hash(source.sha256)} of {tree}, and that folder is "
            "gone or has changed since submission. Submit the spec again."
        )


def _add(tar: tarfile.TarFile | None, tree: Path, name: str) -> tuple[str, str]:
    path, member = tree / name, tarfile.TarInfo(name)
    if path.is_symlink() and path.resolve().is_relative_to(tree):
        member.type = tarfile.SYMTYPE
        member.linkname = os.path.relpath(path.resolve(), path.parent)
        if tar:
            tar.addfile(member)
        return "link", member.linkname
    if path.is_dir():
        raise InputError(
            f"{path} links to a folder outside the tree, which a snapshot can't hold. Copy the "
            "folder in, or list the link in .gitignore."
        )
    # One read serves both the copy and its hash, whatever an editor does meanwhile.
    content = path.read_bytes()
    executable = path.stat().st_mode & 0o100
    member.size, member.mode = len(content), 0o755 if executable else 0o644
    if tar:
        tar.addfile(member, io.BytesIO(content))
    return "program" if executable else "file", hashlib.sha256(content).hexdigest()


class TreeMemo:
    """Make it before reading the files: an edit after that gives the next memo another key."""

    def __init__(self, tree: Path, names: Sequence[str]) -> None:
        states, began_ns = [], time.time_ns()
        for name in names:
            # A link and what it leads to can each change.
            for status in (os.lstat(path := f"{tree}/{name}"), os.stat(path)):  # noqa: PTH116
                states.append([status.st_ino, status.st_size, status.st_ctime_ns])
        self._settled = all_settled_before((ns for _, _, ns in states), began_ns)
        self._file = folders.cache() / "hashes" / content_hash([str(tree), names, states])

    def recall(self) -> str | None:
        with suppress(OSError, ValueError):
            if len(sha256 := self._file.read_text()) == 64:
                return sha256
        return None

    def remember(self, sha256: str) -> None:
        if self._settled:
            with suppress(OSError):
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._file.write_text(sha256)
