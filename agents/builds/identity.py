"""What a source is, for fingerprints and for people."""

import hashlib
from typing import assert_never

from agents.builds.request import (
    ArchiveSource,
    BinSource,
    BuildRequest,
    GitSource,
    PypiSource,
    Source,
    TreeSource,
)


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
            text = f"{source.url} at {source.commit[:9]}" + (f" ({source.ref})" if named else "")
            picks = ", ".join(pick.commit[:9] for pick in source.cherry_picks)
            return f"{text} with {picks} cherry-picked" if picks else text
        case TreeSource():
            text = f"{source.path} as snapshot {source.sha256[:9]}"
            changes = " with uncommitted changes" if source.diff else ""
            return f"{text} (commit {source.commit[:9]}{changes})" if source.commit else text
        case ArchiveSource():
            return f"{source.location} (sha256 {source.sha256[:9]})"
        case PypiSource():
            return f"{source.project} {source.version} from PyPI (sha256 {source.sha256[:9]})"
        case BinSource():
            return f"binaries in {source.path} (sha256 {source.sha256[:9]})"
        case _:
            assert_never(source)
