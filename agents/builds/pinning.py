"""At submission, turns what a spec names into content that can't change afterwards."""

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from agents.builds import pull_requests, pypi, snapshots
from agents.builds.addresses import archive_address, git_address, is_remote
from agents.builds.archives import fetch_archive
from agents.builds.bin_copies import original_of
from agents.builds.binaries import inspect_binaries
from agents.builds.checkouts import check_out_commits
from agents.builds.kept import keep
from agents.builds.programs import folder_for
from agents.builds.repository import Remote, query
from agents.builds.working_trees import commit_and_diff
from agents.protocol.builds import (
    ArchiveSource,
    BinSource,
    CherryPick,
    GitSource,
    Patch,
    PypiSource,
    TreeSource,
)
from agents.system.errors import InputError, PaddockError
from agents.system.folders import expand_home
from agents.system.hashing import checked_sha256, file_sha256
from agents.system.progress import Activity, Progress

# A patch is stored with every config that uses it; the largest pull requests stay under this.
_MAX_PATCH_BYTES = 16 << 20


@dataclass(frozen=True)
class PickRequest:
    url: str | None = None
    """None: the build's own repository."""
    ref: str | None = None
    """One commit; with `pr`, the branch that the pull request was opened against."""
    pr: int | None = None
    """All of that pull request's commits."""


def pin_git(
    url: str,
    ref: str | None,
    progress: Progress,
    *,
    pr: int | None = None,
    side: Literal["head", "base"] = "head",
    cherry_pick: Sequence[PickRequest] = (),
) -> GitSource:
    """With `pr`, `ref` can only name the branch that the pull request was opened against."""
    remote = Remote(git_address(url), progress)
    if pr is None:
        if side == "base":
            raise InputError('"side: base" is the merge base of a pull request. Add "pr".')
        commit = remote.resolve(ref)
    elif side == "base":
        commit = pull_requests.base_of(remote, pr, pull_requests.head_of(remote, pr), ref)
        ref = f"base of pull request {pr}"
    elif ref:
        raise InputError(
            f'"ref" and "pr" both name the commit to build. Keep one, or put the pull request on '
            f'top of {ref} with "cherry_pick".'
        )
    else:
        commit, ref = pull_requests.head_of(remote, pr), f"pull request {pr}"
    picks = tuple(pick for request in cherry_pick for pick in _pin_picks(request, remote))
    source = GitSource(url=remote.url, commit=commit, ref=ref, cherry_picks=picks)
    if picks:
        # A conflict should be heard of now, not when the experiment's turn comes.
        progress.report(Activity(label="Trying the cherry-picks"))
        with tempfile.TemporaryDirectory() as scratch:
            check_out_commits(source, Path(scratch) / "source")
    keep(source, progress)
    return source


def pin_tree(path: Path, progress: Progress) -> TreeSource:
    tree = expand_home(path).resolve()
    if not (tree / "CMakeLists.txt").is_file():
        raise InputError(
            f'{tree} has no CMakeLists.txt. "path" is the top folder of llama.cpp\'s source; a '
            'folder of binaries is named with "bin".'
        )
    try:
        sha256 = snapshots.take(tree, progress)
    except OSError as error:
        raise PaddockError(f"Could not take a snapshot of {tree}: {error}.") from None
    commit, diff = commit_and_diff(tree)
    return TreeSource(path=str(tree), sha256=sha256, commit=commit, diff=diff)


def pin_archive(location: str, sha256: str | None) -> ArchiveSource:
    """A local archive is copied now, and needs no checksum; a URL is left alone."""
    location = archive_address(location)
    if not sha256:
        if is_remote(location):
            raise InputError(f'{location} could change. Add its "sha256".')
        if not Path(location).is_file():
            raise InputError(f"There is no archive at {location}.")
        sha256 = file_sha256(Path(location), Progress())
    source = ArchiveSource(location=location, sha256=checked_sha256(sha256))
    if not is_remote(location):
        fetch_archive(source, Progress())
    return source


def pin_pypi(project: str, version: str, sha256: str | None, progress: Progress) -> PypiSource:
    pypi.check_release(project, version)
    sha256 = sha256 or pypi.published_sha256(project, version, progress)
    return PypiSource(project=project, version=version, sha256=checked_sha256(sha256))


def folder_with_server(path: Path) -> Path:
    folder = folder_for(expand_home(path).absolute())
    server = folder / "llama-server"
    if not server.is_file():
        nearby = [folder.parent, folder / "bin", folder / "build" / "bin"]
        found = next((each for each in nearby if (each / "llama-server").is_file()), None)
        remedy = f"Did you mean {found}?" if found else "Name the folder that holds it."
        raise InputError(f"There is no llama-server in {folder}. {remedy}")
    if not os.access(server, os.X_OK):
        raise InputError(f'{server} is not executable. Run "chmod +x" on it.')
    return folder


def pin_bin(path: Path, progress: Progress) -> BinSource:
    folder = folder_with_server(path)
    sha256 = original_of(folder) or inspect_binaries(folder, progress).sha256
    source = BinSource(path=str(folder), sha256=sha256)
    keep(source, progress)
    return source


def read_patch(path: Path) -> Patch:
    path = expand_home(path)
    try:
        if path.stat().st_size > _MAX_PATCH_BYTES:
            raise InputError(f'{path} is over {_MAX_PATCH_BYTES >> 20} MiB. Use "path" or "git".')
        # Not read_text: it would change the line endings that the patch must match.
        text = path.read_bytes().decode()
    except OSError as error:
        raise InputError(f"Could not read the patch {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text. Make it with "git diff --binary".') from None
    if not re.search(r"^(diff --git |@@ -\d)", text, re.M):
        raise InputError(f'{path} holds no diff. Make it with "git diff" or "git format-patch".')
    return Patch(name=path.name, text=text)


def _pin_picks(request: PickRequest, own: Remote) -> list[CherryPick]:
    remote = Remote(git_address(request.url), own.progress) if request.url else own
    if request.pr is not None:
        commits = pull_requests.commits_of(remote, request.pr, request.ref)
    elif request.ref:
        commits = [remote.resolve(request.ref)]
        if not query("rev-parse", f"{commits[0]}^@"):
            remote.deepen(commits[0])
        parents = query("rev-parse", f"{commits[0]}^@")
        if not parents:
            raise InputError(
                f"{request.ref} has no parent in {remote.url}, so what it changed is unknown. If "
                'that is a shallow clone, run "git fetch --unshallow" in it.'
            )
        if len(parents) > 1:
            raise InputError(
                f"{request.ref} is a merge, which can't be cherry-picked. Pick its pull request, "
                "or the commits that it merged."
            )
    else:
        raise InputError('A cherry-pick needs a commit ("ref") or a pull request ("pr").')
    return [CherryPick(url=remote.url, commit=commit) for commit in commits]
