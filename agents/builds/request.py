"""What a build is made from, pinned so that it can be made again, and what came of it."""

from typing import Annotated, Literal

from pydantic import Field

from agents.devices.device import Backend
from agents.frozen import Frozen


class CherryPick(Frozen):
    url: str
    commit: str


class GitSource(Frozen):
    kind: Literal["git"] = "git"
    url: str
    commit: str
    ref: str | None = None
    """What the user asked for, such as "master". Only the commit identifies the source."""
    cherry_picks: tuple[CherryPick, ...] = ()


class TreeSource(Frozen):
    """A working tree as it was at submission; later edits don't reach the experiment."""

    kind: Literal["path"] = "path"
    path: str
    sha256: str
    commit: str | None = None
    diff: str | None = None


class ArchiveSource(Frozen):
    kind: Literal["archive"] = "archive"
    location: str
    """A URL or an absolute path."""
    sha256: str


class PypiSource(Frozen):
    kind: Literal["pypi"] = "pypi"
    project: str
    version: str
    sha256: str


class BinSource(Frozen):
    kind: Literal["bin"] = "bin"
    path: str
    sha256: str
    """Of llama-server and the llama.cpp libraries that it loads."""


Source = Annotated[
    GitSource | TreeSource | ArchiveSource | PypiSource | BinSource, Field(discriminator="kind")
]


class Patch(Frozen):
    name: str
    text: str


class BuildRequest(Frozen):
    source: Source
    patches: tuple[Patch, ...] = ()
    cmake: dict[str, str] = Field(default_factory=dict)
    backend: Backend | None = None
    """None: the device's own."""
    image: str | None = None
    run_in_image: bool = True
    """False: only the build runs in the image, and its trials run on the host."""


class Build(Frozen):
    key: str
    bin_folder: str
    backend: Backend
    arch: str
    toolchain: str
    """For people: compiler names and versions."""
    commit: str | None
    binary_sha256: str
    run_env: dict[str, str] = Field(default_factory=dict)
    """What the binaries need in order to start, such as oneAPI's library path."""
    library_folders: tuple[str, ...] = ()
    """Where the llama.cpp libraries that were hashed lie."""
    image: str | None = None
    """The id of the image that trials run in: a tag could move between two of them."""
