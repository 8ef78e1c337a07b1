"""Tags join what a store needs to what a cache holds, without paths, which differ between hosts.

A tag may match too much, which only keeps more.
"""

from pathlib import PurePath

from agents.protocol.builds import BinSource, BuildRequest, GitSource, Source, source_identity
from agents.protocol.models import shard_names
from agents.system.frozen import content_hash


def of_source(source: Source) -> str:
    """A snapshot or an archive."""
    if isinstance(source, BinSource):
        # It may be the bin folder of a cached build.
        return of_build_key(PurePath(source.path).parent.name)
    return of_content(source.commit if isinstance(source, GitSource) else source.sha256)


def of_content(digest: str) -> str:
    return f"source:{digest.lower()}"


def of_any_build(source: Source) -> str:
    """Every build of it, whatever the patches and options."""
    return f"builds-of:{of_source(source)}"


def of_recipe(request: BuildRequest) -> str:
    """Its builds for every architecture and toolchain."""
    return f"recipe:{content_hash([source_identity(request), request.cmake])}"


def of_build_key(key: str) -> str:
    return f"build:{key}"


def of_model(path: str) -> str:
    return f"model:{shard_names(PurePath(path).name)[0]}"
