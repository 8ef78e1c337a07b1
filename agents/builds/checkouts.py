"""Turns a pinned source into files, with its cherry-picks and patches applied."""

import re
import shutil
from pathlib import Path

from agents.builds import archives, kept, pypi, snapshots
from agents.builds.bin_copies import copy_path
from agents.builds.git import GitFailed, git
from agents.builds.repository import has_commit, repository_folder
from agents.builds.unpacking import unpack
from agents.protocol.builds import (
    ArchiveSource,
    BinSource,
    BuildRequest,
    GitSource,
    Patch,
    PypiSource,
    Source,
    TreeSource,
)
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Activity, Progress
from agents.system.short_hash import short_hash


def source_is_cached(source: Source) -> bool:
    """Whether this host has the source, so that nothing would be downloaded for it."""
    match source:
        case GitSource():
            return all(has_commit(commit) for _, commit in kept.commits_of(source))
        case TreeSource():
            return snapshots.snapshot_path(source.sha256).exists()
        case ArchiveSource() | PypiSource():
            return archives.archive_path(source).exists()
        case BinSource():
            return copy_path(source.sha256).exists()


def fetch_source(source: Source, progress: Progress) -> None:
    if source_is_cached(source):
        return
    match source:
        case GitSource():
            for url, commit in kept.commits_of(source):
                if not has_commit(commit):
                    kept.fetch_commit(url, commit, progress, source.span)
        case TreeSource():
            snapshots.retake(source, progress)
        case ArchiveSource():
            archives.fetch_archive(source, progress)
        case PypiSource():
            pypi.fetch_sdist(source, progress)


def check_out(request: BuildRequest, folder: Path, progress: Progress) -> str | None:
    """Create `folder` from a fetched source. Returns its commit, if that is known."""
    progress.report(Activity(label="Unpacking the source"))
    source = request.source
    match source:
        case GitSource():
            check_out_commits(source, folder)
            commit: str | None = source.commit
        case TreeSource():
            snapshot = snapshots.snapshot_path(source.sha256)
            if snapshots.hash_of(snapshot) != source.sha256:
                snapshot.unlink()
                raise PaddockError(f"The snapshot of {source.path} was damaged. Run it again.")
            unpack(snapshot, folder, source.path, progress)
            commit = source.commit
        case ArchiveSource() | PypiSource():
            commit = archives.unpack_llama_cpp(source, folder, progress)
        case BinSource():
            raise InputError(f"{source.path} holds binaries: there is no source to check out.")
    for patch in request.patches:
        _apply(patch, folder)
    return commit


def start_repository(folder: Path) -> None:
    """One that has every commit that this host has fetched."""
    git(folder, "init", "--quiet", "--template=")
    (folder / ".git/objects/info/alternates").write_text(f"{repository_folder() / 'objects'}\n")
    if (shallow := repository_folder() / "shallow").exists():
        shutil.copy(shallow, folder / ".git")


def check_out_commits(source: GitSource, folder: Path) -> None:
    folder.mkdir(parents=True)
    start_repository(folder)
    git(folder, "checkout", "--quiet", "--detach", source.commit)
    for pick in source.cherry_picks:
        try:
            git(folder, "cherry-pick", "--no-commit", pick.commit)
        except GitFailed as failure:
            files = git(folder, "diff", "--name-only", "--diff-filter=U").splitlines()
            title = git(folder, "log", "-1", "--format=%s", pick.commit).strip()
            cause = f"it conflicts in {', '.join(files)}" if files else failure.output
            raise InputError(
                f'Commit {short_hash(pick.commit)} ("{title}") can\'t be cherry-picked onto '
                f"{short_hash(source.commit)}: {cause}. Pick the commits it depends on first, "
                'or resolve it in a clone and build that with "path".'
            ) from None
    shutil.rmtree(folder / ".git")


def _apply(patch: Patch, folder: Path) -> None:
    try:
        git(folder, "apply", "--whitespace=nowarn", "-", stdin=patch.text)
    except GitFailed as failure:
        cause = "; ".join(re.findall(r"^error: (.*)", failure.output, re.M)) or failure.output
        raise InputError(
            f"The patch {patch.name} does not apply: {cause}. Make it again against this source, "
            "with paths from llama.cpp's top folder."
        ) from None
