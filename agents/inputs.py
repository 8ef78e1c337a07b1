"""Sources that exist only on the submitting machine. They travel through the head, by content."""

import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from agents import folders
from agents.activity import Activity
from agents.builds import snapshots
from agents.builds.addresses import is_remote
from agents.builds.archives import archive_path
from agents.builds.git import git
from agents.builds.repository import Remote, has_commit, repository_folder
from agents.builds.request import ArchiveSource, GitSource, Source, TreeSource
from agents.builds.unpacking import unpack
from agents.contract import Config
from agents.errors import InputError, PaddockError
from agents.hashing import file_sha256
from agents.head import Head
from agents.progress import Progress

_DIGITS = {"tree": 64, "archive": 64, "commit": 40}
# The largest snapshot, with room for its headers.
MOST_BYTES = 3 << 30


@dataclass(frozen=True)
class Input:
    kind: str
    key: str

    def __post_init__(self) -> None:
        digits = _DIGITS.get(self.kind)
        if not digits or not re.fullmatch(rf"[0-9a-f]{{{digits}}}", self.key):
            raise InputError(f"{self.kind}/{self.key} names no input.")

    @property
    def route(self) -> str:
        return f"/inputs/{self.kind}/{self.key}"

    @property
    def is_here(self) -> bool:
        return has_commit(self.key) if self.kind == "commit" else self._kept_at.exists()

    @property
    def _kept_at(self) -> Path:
        return snapshots.snapshot_path(self.key) if self.kind == "tree" else archive_path(self.key)

    def chunks(self) -> Iterator[bytes]:
        with scratch_folder() as scratch:
            file = _pack_commit(self.key, Path(scratch)) if self.kind == "commit" else self._kept_at
            with file.open("rb") as opened:
                while chunk := opened.read(1 << 20):
                    yield chunk

    def keep(self, received: Path, progress: Progress) -> None:
        """Take a file from a scratch folder into the cache, if it is what its name says."""
        if self.kind == "commit":
            unpacked = received.with_name("repository")
            unpack(received, unpacked, f"commit {self.key[:9]}", progress)
            Remote(str(unpacked), progress).fetch_commit(self.key)
            return
        found = snapshots.hash_of if self.kind == "tree" else lambda f: file_sha256(f, progress)
        if found(received) != self.key:
            raise PaddockError(f"The source {self.key[:9]} was damaged on its way. Try again.")
        with received.open("rb") as written:
            os.fsync(written.fileno())
        self._kept_at.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(received, self._kept_at)


def local_inputs(source: Source) -> list[Input]:
    match source:
        case TreeSource():
            return [Input("tree", source.sha256)]
        case ArchiveSource() if not is_remote(source.location):
            return [Input("archive", source.sha256)]
        case GitSource():
            commits = [(source.url, source.commit)]
            commits += [(pick.url, pick.commit) for pick in source.cherry_picks]
            return [Input("commit", commit) for url, commit in commits if _is_local_git(url)]
    return []


def send_inputs(head: Head, sources: Iterable[Source], progress: Progress) -> None:
    for wanted in dict.fromkeys(each for source in sources for each in local_inputs(source)):
        if wanted.is_here and not _head_has(head, wanted):
            progress.report(Activity(label=f"Sending the source {wanted.key[:9]} to the head"))
            with head.stream("PUT", wanted.route, wanted.chunks()):
                pass


def fetch_inputs(head: Head | None, configs: Iterable[Config], progress: Progress) -> None:
    """What the head lacks too is left for the build to look for, and to explain."""
    for wanted in dict.fromkeys(i for config in configs for i in local_inputs(config.build.source)):
        if head is None or wanted.is_here or not _head_has(head, wanted):
            continue
        label = f"Fetching the source {wanted.key[:9]} from the head"
        with scratch_folder() as scratch:
            received = Path(scratch) / "received"
            with head.stream("GET", wanted.route) as response, received.open("wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    progress.report(Activity(label=label, done=file.tell(), unit="bytes"))
            wanted.keep(received, progress)


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    parent = folders.cache() / "sources"
    parent.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=parent)


def _head_has(head: Head, wanted: Input) -> bool:
    return head.call(f"{wanted.route}/is-here") == b"true"


def _is_local_git(url: str) -> bool:
    return url.startswith(("/", "file://"))


def _pack_commit(commit: str, scratch: Path) -> Path:
    """A repository with the commit and its parent, which a cherry-pick needs."""
    repository, packed = scratch / "repository", scratch / "packed.tar"
    git(scratch, "init", "--quiet", "--bare", "--template=", str(repository))
    refspec = f"refs/pinned/{commit}:refs/heads/pinned"
    git(repository, "fetch", "--quiet", "--depth=2", "--", str(repository_folder()), refspec)
    with tarfile.open(packed, "w") as tar:
        for path in repository.iterdir():
            tar.add(path, path.name)
    return packed
