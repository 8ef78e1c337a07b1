"""How a spec names a model, and the file that it turned out to be."""

from agents.frozen import Frozen


class ModelRequest(Frozen):
    """Either `path` (absolute) or `hf`."""

    path: str | None = None
    hf: str | None = None
    file: str | None = None
    revision: str | None = None
    sha256: str | None = None
    """If given, any other content is refused."""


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
