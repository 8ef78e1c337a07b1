"""Unpacks tar and zip archives, which can write nothing outside their folder.

tarfile's own filter arrived after Debian 12's Python, and zipfile drops links and modes.
"""

import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress

# llama.cpp unpacks to about 0.2 GiB in 4,000 files; far more is a model, or a bomb.
_MAX_BYTES = 8 << 30
_MAX_FILES = 500_000


@dataclass(frozen=True)
class _File:
    name: str
    size_bytes: int
    mode: int
    content: IO[bytes]


@dataclass(frozen=True)
class _Link:
    name: str
    target: str


def unpack(archive: Path, folder: Path, shown_as: str, progress: Progress) -> None:
    folder.mkdir(parents=True)
    # A tar that ends with a zip file inside it looks like a zip too.
    read = _tar_entries if tarfile.is_tarfile(archive) else _zip_entries
    try:
        _write(read(archive), folder.resolve(), shown_as, progress)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError):
        raise InputError(
            f"{shown_as} is damaged, or is not a tar (plain, gz, bz2, xz) or zip archive."
        ) from None
    except OSError as error:
        raise PaddockError(f"Could not unpack {shown_as}: {error}.") from None


def _write(
    entries: Iterator[_File | _Link], folder: Path, shown_as: str, progress: Progress
) -> None:
    def outside(name: str) -> InputError:
        return InputError(f'{shown_as} was refused: "{name}" leads outside the archive.')

    def is_inside(path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(folder)

    links: list[_Link] = []
    total_bytes = 0
    for count, entry in enumerate(entries):
        progress.check()
        name = PurePosixPath(entry.name)
        if name.is_absolute() or ".." in name.parts:
            raise outside(entry.name)
        total_bytes += entry.size_bytes if isinstance(entry, _File) else 0
        if total_bytes > _MAX_BYTES or count > _MAX_FILES:
            raise InputError(
                f"{shown_as} holds more than {_MAX_BYTES >> 30} GiB or {_MAX_FILES:,} files. "
                "Pack only llama.cpp's source."
            )
        if isinstance(entry, _Link):
            links.append(entry)
            continue
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with entry.content, path.open("wb") as file:
            shutil.copyfileobj(entry.content, file)
        path.chmod(0o755 if entry.mode & stat.S_IXUSR else 0o644)
    # Links come last, so that no file is written through one.
    for link in links:
        path = folder / link.name
        if not is_inside(path.parent):
            raise outside(link.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(link.target)
    for link in links:
        if not is_inside(folder / link.name):
            raise outside(link.name)


def _tar_entries(archive: Path) -> Iterator[_File | _Link]:
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.issym():
                yield _Link(member.name, member.linkname)
            elif (member.isfile() or member.islnk()) and (content := tar.extractfile(member)):
                size_bytes = (tar.getmember(member.linkname) if member.islnk() else member).size
                yield _File(member.name, size_bytes, member.mode, content)


def _zip_entries(archive: Path) -> Iterator[_File | _Link]:
    with zipfile.ZipFile(archive) as zipped:
        for member in zipped.infolist():
            mode = member.external_attr >> 16
            if stat.S_ISLNK(mode):
                with zipped.open(member) as target:
                    yield _Link(member.filename, os.fsdecode(target.read(4096)))
            elif not member.is_dir():
                yield _File(member.filename, member.file_size, mode, zipped.open(member))
