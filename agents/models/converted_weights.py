"""A Llama's safetensors as llama.cpp wants them: renamed, reordered for its RoPE, quantised."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

import gguf
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from agents.models.checkpoint import LlamaConfig, NotConvertible

# Values converted at a time, so that memory use does not grow with the model.
_CHUNK_VALUES = 1 << 20
# The format's own limit.
_MAX_INDEX_BYTES = 100_000_000
# numpy has no BF16: it is read as integers, which are the upper half of an F32.
_DTYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class _Stored(BaseModel):
    dtype: Literal["F32", "F16", "BF16"]
    shape: tuple[int, ...]
    data_offsets: tuple[NonNegativeInt, NonNegativeInt]


class _Index(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, _Stored]
    notes: object = Field(None, alias="__metadata__")


@dataclass(frozen=True)
class Weight:
    name: str
    """In the GGUF."""
    shape: tuple[int, ...]
    dtype: np.dtype[np.generic]
    """In the safetensors file, where it begins at `offset`."""
    offset: int

    @property
    def gguf_type(self) -> gguf.GGMLQuantizationType:
        types = gguf.GGMLQuantizationType
        return types.Q8_0 if len(self.shape) == 2 else types.F32

    @property
    def size_bytes(self) -> int:
        return math.prod(gguf.quant_shape_to_byte_shape(self.shape, self.gguf_type))


def plan_weights(path: Path, config: LlamaConfig) -> list[Weight]:
    """Every tensor that `config` implies, in a fixed order. Any other is refused."""
    with path.open("rb") as file:
        index_bytes = min(int.from_bytes(file.read(8), "little"), _MAX_INDEX_BYTES)
        try:
            stored = dict(_Index.model_validate_json(file.read(index_bytes)).__pydantic_extra__)
        except ValidationError:
            raise NotConvertible(f"its {path.name} is not plain F32, F16 or BF16") from None

    weights = []
    for source, name, shape in _expected(config):
        if (entry := stored.pop(f"{source}.weight", None)) is None or entry.shape != shape:
            raise NotConvertible(f"its weights have no {source} of shape {shape}")
        dtype, offset = np.dtype(_DTYPES[entry.dtype]), 8 + index_bytes + entry.data_offsets[0]
        size_bytes = math.prod(shape) * dtype.itemsize
        if entry.data_offsets[1] - entry.data_offsets[0] != size_bytes:
            raise NotConvertible(f"its {source} has a size that does not fit its type and shape")
        if offset + size_bytes > path.stat().st_size:
            raise NotConvertible(f"its {path.name} is cut off")
        weights.append(Weight(f"{name}.weight", shape, dtype, offset))
    for source in stored:
        # Both repeat what is there already: a tied output, and frequencies that follow from RoPE.
        if source != "lm_head.weight" and not source.endswith("rotary_emb.inv_freq"):
            raise NotConvertible(f"its weights include {source}")
    return weights


def quantised_chunks(file: BinaryIO, weight: Weight, head_size: int) -> Iterator[bytes]:
    columns = weight.shape[-1]
    rows = math.prod(weight.shape[:-1])
    step = max(_CHUNK_VALUES // columns // head_size, 1) * head_size
    file.seek(weight.offset)
    for first in range(0, rows, step):
        raw = file.read(min(step, rows - first) * columns * weight.dtype.itemsize)
        values = np.frombuffer(raw, weight.dtype)
        if weight.dtype.kind == "u":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        if weight.name.endswith(("attn_q.weight", "attn_k.weight")):
            # transformers rotates row i of a head with row i + half; llama.cpp, with row i + 1.
            values = values.reshape(-1, 2, head_size // 2, columns).swapaxes(1, 2)
        matrix = values.astype(np.float32).reshape(-1, columns)
        yield gguf.quantize(matrix, weight.gguf_type).tobytes()


def _expected(config: LlamaConfig) -> Iterator[tuple[str, str, tuple[int, ...]]]:
    width, inner = config.hidden_size, config.intermediate_size
    kv_width = config.kv_heads * config.head_size
    yield "model.embed_tokens", "token_embd", (config.vocab_size, width)
    for block in range(config.num_hidden_layers):
        for source, name, shape in (
            ("input_layernorm", "attn_norm", (width,)),
            ("self_attn.q_proj", "attn_q", (width, width)),
            ("self_attn.k_proj", "attn_k", (kv_width, width)),
            ("self_attn.v_proj", "attn_v", (kv_width, width)),
            ("self_attn.o_proj", "attn_output", (width, width)),
            ("post_attention_layernorm", "ffn_norm", (width,)),
            ("mlp.gate_proj", "ffn_gate", (inner, width)),
            ("mlp.up_proj", "ffn_up", (inner, width)),
            ("mlp.down_proj", "ffn_down", (width, inner)),
        ):
            yield f"model.layers.{block}.{source}", f"blk.{block}.{name}", shape
    yield "model.norm", "output_norm", (width,)
    if not config.tie_word_embeddings:
        yield "lm_head", "output", (config.vocab_size, width)
