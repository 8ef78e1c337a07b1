"""Sources that nobody can fetch again. They are kept with the user's data, once for each content.

Each can be written as one file, in which form it travels between hosts and rests in a backup.
"""

import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agents.builds import archives, snapshots
from agents.builds.addresses import git_address, is_local, is_remote
from agents.builds.bin_copies import is_copy_of, write_copy
from agents.builds.git import GitFailed, git
from agents.builds.repository import Remote, first_parents, has_commit, repository_folder
from agents.builds.repository import keep as pin
from agents.builds.unpacking import unpack
from agents.protocol.builds import ArchiveSource, BinSource, GitSource, Source, Span, TreeSource
from agents.system import folders
from agents.system.errors import InputError, PaddockError
from agents.system.hashing import file_sha256
from agents.system.progress import Activity, Progress
from agents.system.short_hash import short_hash

_DIGITS = {"tree": 64, "archive": 64, "bin": 64, "commit": 40, "span": 80}


@dataclass(frozen=True)
class Kept:
    kind: str
    key: str
    """A span's is its first commit and its last."""

    def __post_init__(self) -> None:
        digits = _DIGITS.get(self.kind)
        if not digits or not re.fullmatch(rf"[0-9a-f]{{{digits}}}", self.key):
            raise InputError(f"{self.kind}/{self.key} names no source.")

    @property
    def path(self) -> Path:
        suffix = ".tar" if self.kind in ("tree", "commit", "span") else ""
        return folders.kept() / f"{self.kind}s" / (self.key + suffix)

    @property
    def is_here(self) -> bool:
        return self.path.exists()

    def chunks(self) -> Iterator[bytes]:
        return _as_tar(self.path) if self.kind == "bin" else _content(self.path)

    def is_sound(self, progress: Progress) -> bool:
        """Here, and what its name says."""
        return self.is_here and self._is_it(self.path, progress)

    def keep(self, received: Path, progress: Progress) -> None:
        """Take what `chunks` gave, from a scratch folder, if it is what its name says."""
        if self.kind == "bin":
            unpack(received, received := received.with_name("bin"), "the binaries", progress)
        if not self._is_it(received, progress):
            raise PaddockError(
                f"The source {short_hash(self.key)} was damaged on its way. Try again."
            )
        self._put(received, progress)

    def _is_it(self, path: Path, progress: Progress) -> bool:
        match self.kind:
            case "bin":
                return is_copy_of(path, self.key, progress)
            case "tree":
                return snapshots.hash_of(path) == self.key
            case "archive":
                return file_sha256(path, progress) == self.key
        with suppress(InputError, GitFailed), _repository_in(path, progress) as repository:
            git(repository, "fsck", "--no-dangling", self.key[:40], self.key[-40:])
            return True
        return False

    def _put(self, made: Path, progress: Progress) -> None:
        for file in filter(Path.is_file, (made, *made.rglob("*"))):
            with file.open("rb") as written:
                os.fsync(written.fileno())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.path.is_dir() and not self.is_sound(progress):
            self.path.rename(made.with_name("damaged"))
        try:
            made.replace(self.path)
        except OSError:
            # Another process was quicker with the same content.
            if not self.is_here:
                raise


def kept_parts(source: Source) -> list[Kept]:
    match source:
        case TreeSource():
            return [Kept("tree", source.sha256)]
        case ArchiveSource() if not is_remote(source.location):
            return [Kept("archive", source.sha256)]
        case BinSource() if source.sha256:
            return [Kept("bin", source.sha256)]
        case GitSource():
            span = source.span
            parts = [
                Kept("commit", commit)
                for url, commit in commits_of(source)
                if is_local(url) and not (span and commit == source.commit != span.last)
            ]
            return parts + ([_kept_span(span)] if span and is_local(source.url) else [])
    return []


def is_usable(part: Kept, progress: Progress) -> bool:
    """Quicker than `is_sound`. Other kinds than binaries are checked when they are unpacked."""
    return part.is_sound(progress) if part.kind == "bin" else part.is_here


def keep(source: Source, progress: Progress) -> None:
    """Copy what is not kept yet, from wherever it still is. What is gone is passed over."""
    for part in kept_parts(source):
        if is_usable(part, progress):
            # For `paddock gc`, which goes by this time until the experiment is stored.
            with suppress(OSError):
                os.utime(part.path)
            continue
        try:
            with scratch_folder() as scratch:
                if made := _copy_of(part, source, scratch, progress):
                    part._put(made, progress)
        except OSError as error:
            raise PaddockError(
                f"Could not keep a copy of the source in {folders.kept()}: {error}. Make room "
                "there, or set PADDOCK_HOME."
            ) from None


def fetch_commit(url: str, commit: str, progress: Progress, span: Span | None = None) -> None:
    """A local repository may have been rebased or deleted since."""
    if span and has_commit(span.last) and commit in first_parents(span.last):
        pin(commit)
    for kept in (Kept("commit", commit), *([_kept_span(span)] if span else [])):
        if kept.is_here and not has_commit(commit):
            with suppress(PaddockError), _repository_in(kept.path, progress) as repository:
                Remote(str(repository), progress).fetch_commit(commit)
    if not has_commit(commit):
        Remote(git_address(url), progress).fetch_commit(commit)


def commits_of(source: GitSource) -> list[tuple[str, str]]:
    return [(source.url, source.commit), *((pick.url, pick.commit) for pick in source.cherry_picks)]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """On the same disk as what is kept, so that a rename puts it there."""
    folders.make_folder(folders.kept())
    with tempfile.TemporaryDirectory(dir=folders.kept()) as scratch:
        yield Path(scratch)


def _copy_of(part: Kept, source: Source, scratch: Path, progress: Progress) -> Path | None:
    made = scratch / "made"
    # Where releases before 0.4 left snapshots and archives.
    cached = folders.cache() / "sources" / part.path.relative_to(folders.kept())
    if cached.is_file():
        return Path(shutil.copyfile(cached, made))
    if isinstance(source, BinSource):
        progress.report(Activity(label=f"Keeping a copy of {source.path}"))
        return made if write_copy(source, made, progress) else None
    with suppress(PaddockError):
        match source:
            case TreeSource():
                snapshots.retake(source, progress)
            case ArchiveSource():
                archives.fetch_archive(source, progress)
            case GitSource(span=Span(first=first, last=last)) if part.kind == "span":
                if has_commit(last) and first in (line := first_parents(last)):
                    return _packed_commits(last, line.index(first) + 1, scratch)
            case GitSource():
                if not has_commit(part.key):
                    url = next(url for url, commit in commits_of(source) if commit == part.key)
                    fetch_commit(url, part.key, progress)
                # With its parent, which a cherry-pick needs.
                return _packed_commits(part.key, 2, scratch)
    return None


def _kept_span(span: Span) -> Kept:
    return Kept("span", span.first + span.last)


def _packed_commits(commit: str, depth: int, scratch: Path) -> Path:
    """A repository with the commit and those before it."""
    repository = scratch / "repository"
    git(scratch, "init", "--quiet", "--bare", "--template=", str(repository))
    refspec = f"refs/pinned/{commit}:refs/heads/pinned"
    git(repository, "fetch", "--quiet", f"--depth={depth}", "--", str(repository_folder()), refspec)
    return Path(shutil.make_archive(str(scratch / "packed"), "tar", repository))


@contextmanager
def _repository_in(packed: Path, progress: Progress) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        unpack(packed, Path(scratch, "repository"), packed.name, progress)
        yield Path(scratch, "repository")


def _content(file: Path) -> Iterator[bytes]:
    with file.open("rb") as opened:
        while chunk := opened.read(1 << 20):
            yield chunk


def _as_tar(folder: Path) -> Iterator[bytes]:
    """Without a temporary file: binaries are large, and the home may be read-only."""
    for path in sorted(folder.rglob("*")):
        member = tarfile.TarInfo(str(path.relative_to(folder)))
        if path.is_symlink():
            member.type, member.linkname = tarfile.SYMTYPE, str(path.readlink())
            yield member.tobuf()
        elif path.is_file():
            member.size, member.mode = path.stat().st_size, path.stat().st_mode
            yield member.tobuf()
            yield from _content(path)
            yield bytes(-member.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)
