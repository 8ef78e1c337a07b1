"""What a build is made from, pinned so that it can be made again, and what came of it."""

import hashlib
from typing import Annotated, Literal, assert_never

from pydantic import Field

from agents.protocol.backends import Backend
from agents.system.frozen import Frozen
from agents.system.short_hash import short_hash


class CherryPick(Frozen):
    url: str
    commit: str


class Span(Frozen):
    """A line of commits along first parents, with both of its ends."""

    first: str
    last: str


class GitSource(Frozen):
    kind: Literal["git"] = "git"
    url: str
    commit: str
    ref: str | None = None
    """What the user asked for, such as "master". Only the commit identifies the source."""
    cherry_picks: tuple[CherryPick, ...] = ()
    span: Span | None = Field(default=None, exclude_if=lambda span: span is None)
    """In a bisection: the line that it is on, which is fetched and kept as one."""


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


def source_identity(request: BuildRequest) -> dict[str, str | list[str]]:
    """The content that is compiled, wherever it came from. Stored fingerprints depend on it.

    Options, backend and image are not source, and are not in it.
    """
    source = request.source
    identity: dict[str, str | list[str]]
    match source:
        case GitSource():
            identity = {"commit": source.commit}
            if source.cherry_picks:
                identity["cherry_picks"] = [pick.commit for pick in source.cherry_picks]
        case TreeSource():
            identity = {"tree": source.sha256}
        case ArchiveSource() | PypiSource():
            identity = {"archive": source.sha256}
        case BinSource():
            identity = {"bin": source.sha256}
        case _:
            assert_never(source)
    if request.patches:
        identity["patches"] = [
            hashlib.sha256(patch.text.encode()).hexdigest() for patch in request.patches
        ]
    return identity


def describe(source: Source) -> str:
    match source:
        case GitSource():
            named = source.ref and not source.commit.startswith(source.ref)
            text = f"{source.url} at {short_hash(source.commit)}" + (
                f" ({source.ref})" if named else ""
            )
            picks = ", ".join(short_hash(pick.commit) for pick in source.cherry_picks)
            return f"{text} with {picks} cherry-picked" if picks else text
        case TreeSource():
            text = f"{source.path} as snapshot {short_hash(source.sha256)}"
            changes = " with uncommitted changes" if source.diff else ""
            return (
                f"{text} (commit {short_hash(source.commit)}{changes})" if source.commit else text
            )
        case ArchiveSource():
            return f"{source.location} (sha256 {short_hash(source.sha256)})"
        case PypiSource():
            return (
                f"{source.project} {source.version} from PyPI (sha256 {short_hash(source.sha256)})"
            )
        case BinSource():
            return f"binaries in {source.path} (sha256 {short_hash(source.sha256)})"
        case _:
            assert_never(source)
