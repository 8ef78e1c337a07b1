"""One start of a program, whatever file or text it was found in."""

import glob
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal, Self

from agents.system.errors import InputError
from agents.system.folders import expand_home
from agents.system.text_files import decoded, read_at_most
from orchestrator.spec.document import LARGEST_FILE_BYTES

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL | re.ASCII)
_UNKNOWN = re.compile(r"\0([^\0]*)\0")
_DRIVE = re.compile(r"([A-Za-z]):[\\/]")


@dataclass(frozen=True)
class Remark:
    """Where the trials will differ from the command, or rest on more than it says."""

    kind: Literal["left_out", "changed", "assumed"]
    subject: str
    why: str

    def __str__(self) -> str:
        return f"{self.kind.replace('_', ' ').capitalize()} {self.subject}: {self.why}."


@dataclass(frozen=True)
class Container:
    image: str
    mounts: Mapping[str, Path | None]
    """The host's path for each path inside. None for a volume that the engine manages."""
    folder: str
    cards: int | None
    """How many it is given. None for all."""

    def on_host(self, written: str) -> Path | None:
        inside = PurePosixPath(os.path.normpath(PurePosixPath(self.folder, written)))
        target = max(filter(inside.is_relative_to, self.mounts), key=len, default=None)
        source = self.mounts[target] if target else None
        return source / inside.relative_to(target) if source and target else None


@dataclass(frozen=True)
class Launch:
    words: tuple[str, ...] = ()
    """The program, if it is named, and its arguments."""
    env: Mapping[str, str] = field(default_factory=dict)
    folders: tuple[Path, ...] = ()
    """Where it may have been started, the likeliest first."""
    name: str | None = None
    container: Container | None = None
    preset: str | None = None
    """The text of a preset that was given with no command."""
    inherits: bool = True
    """Whether it gets the variables of the shell that Paddock runs in."""
    unset: frozenset[str] = frozenset()
    """Those of them that it does not get."""
    remarks: tuple[Remark, ...] = ()

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[bool(self.words) and not self.words[0].startswith("-") :]

    def noting(self, *remarks: Remark) -> Self:
        return replace(self, remarks=(*self.remarks, *remarks))

    def within(self, folder: str) -> Self:
        return replace(self, folders=tuple(_joined(each, folder) for each in self.folders))

    def path(self, written: str) -> Path:
        """On this host."""
        require_known(written)
        if not self.container:
            places = [_joined(folder, written) for folder in self.folders]
            require_known(str(places[0]))
            return next(filter(os.path.exists, places), places[0])
        if path := self.container.on_host(written):
            require_known(str(path))
            return path
        raise InputError(
            f"{written} is inside the container, and no folder of this host is mounted there. "
            "Mount one with -v /host/folder:/folder."
        )


def unknown(expression: str) -> str:
    """Stands in a word for what only running the script would tell. No real word holds a NUL."""
    return f"\0{expression}\0"


def unknown_in(word: str) -> str | None:
    found = _UNKNOWN.search(word)
    return found[1] if found else None


def require_known(word: str) -> None:
    if (expression := unknown_in(word)) is not None:
        raise InputError(
            f"The command uses {expression}, whose value is not known: it is not set, or depends "
            "on something that would have to be run. Write the value out."
        )
    if re.search("[\ufffd\ud800-\udfff]", word):
        raise InputError(
            "A path or a value of the command holds a byte that is not UTF-8. Save it as UTF-8."
        )


def is_on_windows(written: str) -> bool:
    return bool(_DRIVE.match(written)) or written.lower().endswith(".exe")


def text_of(path: Path) -> str:
    try:
        content = read_at_most(path, LARGEST_FILE_BYTES)
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from None
    if content is None or "\0" in (text := decoded(content, "replace")):
        raise InputError(f"{path} is no text of under 1 MiB. Give the command that uses it.")
    return re.sub(r"\r\n?", "\n", text)


def _joined(folder: Path, written: str) -> Path:
    if unknown_in(written) is not None:
        return Path("/", written)
    if "/" not in written or _DRIVE.match(written) or written.startswith(".\\"):
        # Where WSL has Windows' drives.
        written = _DRIVE.sub(lambda drive: f"/mnt/{drive[1].lower()}/", written, 1)
        written = written.replace("\\", "/")
    path = os.path.normpath(folder / expand_home(written))
    matches = glob.glob(path) if "*" in written and "\0" not in path else []  # noqa: PTH207
    return Path(matches[0] if len(matches) == 1 else path)
