"""How a spec names a model, and the file or the shards that it turned out to be."""

import hashlib
import re
from collections.abc import Sequence

from agents.system.frozen import Frozen

_SUFFIX = re.compile(r"-(\d{5})-of-(\d{5})\.gguf\Z")
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(:\w[\w.-]*)?")
DEFAULT_QUANT = "latest"
"""What llama.cpp takes when `-hf` names no quantisation."""


class ModelRequest(Frozen):
    """Either `path` (absolute) or `hf`."""

    path: str | None = None
    hf: str | None = None
    """OWNER/REPO, or OWNER/REPO:QUANT in place of a `file`."""
    file: str | None = None
    revision: str | None = None
    sha256: str | None = None
    """If given, any other content is refused."""

    @property
    def repository(self) -> str:
        return (self.hf or "").partition(":")[0]

    @property
    def quant(self) -> str | None:
        return (self.hf or "").partition(":")[2] or None

    @property
    def is_converted(self) -> bool:
        return bool(self.hf and not self.file and not self.quant)


class ModelFile(Frozen):
    label: str
    """For people, such as "SmolLM2-360M-Instruct-Q8_0". Only the hash identifies a model."""
    path: str
    """The first shard, if the model is split."""
    sha256: str
    size_bytes: int
    architecture: str | None
    quantisation: str | None
    revision: str | None = None
    """The hub commit that it came from."""
    shape: str | None = None
    """Equal for the quantisations of one model."""


def shard_names(name: str) -> list[str]:
    """Every shard of the set that `name` belongs to, in order; just `name` if it is no shard."""
    match = _SUFFIX.search(name)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        return [name]
    stem, count = name[: match.start()], int(match[2])
    return [f"{stem}-{number:05}-of-{count:05}.gguf" for number in range(1, count + 1)]


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name).removesuffix(".gguf")


def combined_sha256(shard_hashes: Sequence[str]) -> str:
    """A single file's own hash; for a split model, that of its shards' hashes, one a line."""
    if len(shard_hashes) == 1:
        return shard_hashes[0]
    return hashlib.sha256("".join(f"{each}\n" for each in shard_hashes).encode()).hexdigest()
