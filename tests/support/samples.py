"""Synthetic samples and configs, for tests of what is derived from them."""

from agents.protocol.attempt import Sample
from agents.protocol.builds import Build, BuildRequest, GitSource
from agents.protocol.config import Config, Prepared
from agents.protocol.models import ModelFile, ModelRequest


def sample(**changes):
    fields = {
        "prompt_class": "chat",
        "prompt_sha256": "p",
        "seed": 1,
        "server_start": 0,
        "started_s": 1.0,
        "prompt_tokens": 20,
        "cached_tokens": 0,
        "prompt_ms": 100,
        "output_tokens": 64,
        "decode_ms": 2000,
        "ttft_ms": 105,
        "last_token_ms": 2106,
        "wall_ms": 2107,
    }
    return Sample(**fields | changes)


def config(**changes):
    build = BuildRequest(source=GitSource(url="https://example.org/llama.cpp", commit="c" * 40))
    return Config(**{"build": build, "model": ModelRequest(path="/m.gguf")} | changes)


def prepared(weights="a" * 64, backend="hip", **changes):
    build = Build(
        key="k",
        bin_folder="/bin",
        backend=backend,
        arch="gfx906",
        toolchain="synthetic",
        commit=None,
        binary_sha256="b",
    )
    model = ModelFile(
        label="m",
        path="/m.gguf",
        sha256=weights,
        size_bytes=1,
        architecture=None,
        quantisation=None,
    )
    return Prepared(build=build, model=model, **changes)
