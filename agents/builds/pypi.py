"""Source distributions, found through the simple index that pip would use."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from agents.builds.archives import archive_path
from agents.protocol.builds import PypiSource
from agents.system import folders
from agents.system.downloads import Checksum, download, without_credentials
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Activity, Progress

_INDEX_TIMEOUT_S = 60


@dataclass(frozen=True)
class _Sdist:
    filename: str
    url: str
    sha256: str | None


def published_sha256(project: str, version: str, progress: Progress) -> str:
    """A release never changes, so the index is asked only once."""
    if known := remembered_release(project, version):
        return known
    sha256 = _sdists(project, version, progress)[0].sha256
    if sha256 is None:
        raise InputError(f'The index gives no checksum for {project} {version}. Add "sha256".')
    _remember(project, version, sha256)
    return sha256


def remembered_release(project: str, version: str) -> str | None:
    """Its checksum, if the index has been asked for it before."""
    memo = _memo(project, version)
    return known if memo.exists() and len(known := memo.read_text()) == 64 else None


def fetch_sdist(source: PypiSource, progress: Progress) -> None:
    sdists = _sdists(source.project, source.version, progress)
    sdist = next((each for each in sdists if each.sha256 in (source.sha256, None)), None)
    if sdist is None:
        raise InputError(
            f"The index gives {sdists[0].filename} the sha256 {sdists[0].sha256}, not "
            f"{source.sha256}. Check the version and the checksum."
        )
    target = archive_path(source)
    download(sdist.url, target, Checksum(source.sha256), progress, label=sdist.filename)
    _remember(source.project, source.version, source.sha256)


def check_release(project: str, version: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*", project) or not re.fullmatch(r"\w[\w.!+-]*", version):
        raise InputError(
            f'"{project}" "{version}" is not a project and one exact version, such as '
            "llama-cpp-python 0.3.38."
        )


def _sdists(project: str, version: str, progress: Progress) -> list[_Sdist]:
    # Imported here: with its HTML parser it would slow every run whose source is cached.
    import pypi_simple

    index = os.environ.get("PIP_INDEX_URL") or pypi_simple.PYPI_SIMPLE_ENDPOINT
    shown = without_credentials(index)
    progress.report(Activity(label=f"Looking up {project} {version}"))
    try:
        with pypi_simple.PyPISimple(index) as client:
            page = client.get_project_page(project, timeout=_INDEX_TIMEOUT_S)
    except pypi_simple.NoSuchProjectError:
        raise InputError(f'{shown} has no project "{project}". Check the spelling.') from None
    except (OSError, ValueError, pypi_simple.UnsupportedRepoVersionError) as error:
        # The error's own text may quote the address with its password.
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"it answered {status}" if status else type(error).__name__
        raise PaddockError(
            f"Could not ask {shown} for {project}: {cause}. Check the connection and PIP_INDEX_URL."
        ) from None
    sdists = [package for package in page.packages if package.package_type == "sdist"]
    found = [
        _Sdist(p.filename, p.url, p.digests.get("sha256")) for p in sdists if p.version == version
    ]
    if not found:
        listed = ", ".join(str(package.version) for package in sdists[-3:]) or "none"
        raise InputError(
            f"{shown} has no source distribution of {project} {version}. The last listed: {listed}."
        )
    return found


def _memo(project: str, version: str) -> Path:
    check_release(project, version)
    name = re.sub(r"[-_.]+", "-", project).lower()
    return folders.cache() / "sources" / "pypi" / name / version


def _remember(project: str, version: str, sha256: str) -> None:
    memo = _memo(project, version)
    memo.parent.mkdir(parents=True, exist_ok=True)
    memo.write_text(sha256)
