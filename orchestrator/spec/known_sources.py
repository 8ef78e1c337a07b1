"""What a build would be pinned to, where that is known without a download or a copy."""

import re
from pathlib import Path

from agents.builds import pinning, pypi, snapshots
from agents.builds.addresses import is_remote
from agents.builds.bin_copies import original_of
from agents.builds.binaries import inspect_binaries
from agents.builds.git import git
from agents.protocol.builds import (
    ArchiveSource,
    BinSource,
    CherryPick,
    GitSource,
    PypiSource,
    Source,
    TreeSource,
)
from agents.system.errors import InputError
from agents.system.hashing import file_sha256
from agents.system.progress import Progress
from orchestrator.spec.build_section import BuildOverride
from orchestrator.spec.document import Document
from orchestrator.spec.pin import located

_UNKNOWN = "Its content is found at submission."


def known_source(build: BuildOverride, document: Document) -> Source:
    """Raises InputError where only submission can tell."""
    if build.git:
        url = located(build.git, document)
        picks = []
        for pick in build.cherry_pick or ():
            own = located(pick.git, document) if pick.git else url
            picks.append(CherryPick(url=own, commit=_commit(own, pick.ref, pick.pr)))
        commit = _commit(url, build.ref, build.pr)
        return GitSource(url=url, commit=commit, cherry_picks=tuple(picks))
    if build.path:
        tree = document.resolve(build.path).resolve()
        is_source = (tree / "CMakeLists.txt").is_file()
        sha256 = _known(snapshots.hash_of_tree(tree) if is_source else None)
        return TreeSource(path=str(tree), sha256=sha256)
    if build.archive:
        place = located(build.archive, document).removeprefix("file://")
        local = None if build.sha256 or is_remote(place) else file_sha256(Path(place), Progress())
        return ArchiveSource(location=place, sha256=_known(build.sha256 or local))
    if build.pypi:
        project, version = build.pypi_release()
        pypi.check_release(project, version)
        sha256 = _known(build.sha256 or pypi.remembered_release(project, version))
        return PypiSource(project=project, version=version, sha256=sha256)
    # A lone program has no folder until it is submitted.
    if (
        build.program_in_image is not None
        or not (folder := document.resolve(build.bin or "")).is_dir()
    ):
        raise InputError(_UNKNOWN)
    folder = pinning.folder_with_server(folder)
    sha256 = original_of(folder) or inspect_binaries(folder, Progress()).sha256
    return BinSource(path=str(folder), sha256=sha256)


def _commit(url: str, ref: str | None, pull_request: int | None) -> str:
    """A remote's branches, tags and pull requests may have moved."""
    if pull_request is not None:
        raise InputError(_UNKNOWN)
    if ref and re.fullmatch(r"[0-9a-fA-F]{40}", ref):
        return ref.lower()
    folder = Path(url.removeprefix("file://"))
    if not (folder.is_absolute() and folder.is_dir()):
        raise InputError(_UNKNOWN)
    asked = ("--verify", "--quiet", "--end-of-options", f"{ref or 'HEAD'}^{{commit}}")
    return _known(git(folder, "rev-parse", *asked, users_config=True, accept=(0, 1, 128)).strip())


def _known(content: str | None) -> str:
    if not content:
        raise InputError(_UNKNOWN)
    return content
