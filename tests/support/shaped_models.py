"""Synthetic models in the shapes of published ones, for a card. Gigabytes take seconds to write.

The weights are one random run, repeated. Memory and speed are a real model's; the text is noise.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import gguf
import numpy as np

from tests.support.tiny_models import SILENT_TOKENS, add_vocabulary

_Type = gguf.GGMLQuantizationType
_FILE_TYPES = {"F16": 1, "Q4_0": 2, "Q8_0": 7}
_COMMON_TOKENS = 380
# A prime number of quantisation blocks, so that neighbouring rows differ.
_RUN_BLOCKS = 65521


@dataclass(frozen=True)
class Shape:
    architecture: str
    quantisation: str
    blocks: int
    embedding: int
    feed_forward: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    tied: bool = False
    window: int | None = None
    experts: int | None = None


SHAPES = {
    "smollm2-360m": Shape("llama", "Q8_0", 32, 960, 2560, 15, 5, 64, 49152, tied=True),
    "llama-3.2-1b": Shape("llama", "Q8_0", 16, 2048, 8192, 32, 8, 64, 128256, tied=True),
    "llama-3.1-8b": Shape("llama", "Q4_0", 32, 4096, 14336, 32, 8, 128, 128256),
    "qwen3-0.6b": Shape("qwen3", "F16", 28, 1024, 3072, 16, 8, 128, 151936, tied=True),
    "qwen3-4b": Shape("qwen3", "Q8_0", 36, 2560, 9728, 32, 8, 128, 151936, tied=True),
    "gemma-3-1b": Shape("gemma3", "Q8_0", 26, 1152, 6912, 4, 1, 256, 262144, True, window=512),
    # A quarter of the blocks of Qwen3-30B-A3B.
    "qwen3-moe": Shape("qwen3moe", "Q4_0", 12, 2048, 768, 32, 4, 128, 151936, experts=128),
}


def write_shaped_model(path: Path, shape: Shape, *, hollow: bool = False) -> Path:
    """A hollow model has a hole in place of its weights."""
    writer = gguf.GGUFWriter(path, shape.architecture)
    _add_keys(writer, shape)
    tensors = _tensors(shape)
    for name, dimensions in tensors.items():
        kind = _type_of(name, shape)
        in_bytes = gguf.quant_shape_to_byte_shape(dimensions, kind)
        writer.add_tensor_info(name, in_bytes, np.dtype(np.uint8), int(np.prod(in_bytes)), kind)
    sizes = [info.nbytes for info in writer.tensors[0].values()]
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()

    with path.open("r+b") as file:
        end = file.seek(0, 2)
        for number, (name, size) in enumerate(zip(tensors, sizes, strict=True)):
            start = end + -end % writer.data_alignment
            end = start + size
            if not hollow:
                file.seek(start)
                file.write(_weights(name, shape, size, number).data)
        file.truncate(end + -end % writer.data_alignment)
    return path


def _weights(name: str, shape: Shape, size: int, number: int) -> np.ndarray:
    if "norm" in name:
        return np.ones(size // 4, np.float32)
    data = np.resize(np.roll(_random_blocks(_type_of(name, shape)), 97 * number, axis=0), size)
    if name == ("token_embd.weight" if shape.tied else "output.weight"):
        data[: size // shape.vocabulary * SILENT_TOKENS] = 0
    return data


@cache
def _random_blocks(kind: gguf.GGMLQuantizationType) -> np.ndarray:
    values = np.random.default_rng(0).standard_normal((_RUN_BLOCKS, 32), np.float32) * 0.02
    return gguf.quantize(values, kind).view(np.uint8)


def _type_of(name: str, shape: Shape) -> gguf.GGMLQuantizationType:
    return _Type.F32 if "norm" in name or "gate_inp" in name else _Type[shape.quantisation]


def _add_keys(writer: gguf.GGUFWriter, shape: Shape) -> None:
    writer.add_name("synthetic-shaped")
    writer.add_file_type(_FILE_TYPES[shape.quantisation])
    writer.add_context_length(131072)
    writer.add_block_count(shape.blocks)
    writer.add_embedding_length(shape.embedding)
    writer.add_feed_forward_length(shape.feed_forward)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.kv_heads)
    writer.add_key_length(shape.head_size)
    writer.add_value_length(shape.head_size)
    writer.add_layer_norm_rms_eps(1e-5)
    if shape.window:
        writer.add_sliding_window(shape.window)
    if shape.experts:
        writer.add_expert_count(shape.experts)
        writer.add_expert_used_count(8)
        writer.add_expert_feed_forward_length(shape.feed_forward)
    add_vocabulary(writer, shape.vocabulary - _COMMON_TOKENS)


def _tensors(shape: Shape) -> dict[str, tuple[int, ...]]:
    width, inner = shape.embedding, shape.feed_forward
    queries, keys = shape.heads * shape.head_size, shape.kv_heads * shape.head_size
    block: dict[str, tuple[int, ...]] = {
        "attn_norm": (width,),
        "attn_q": (queries, width),
        "attn_k": (keys, width),
        "attn_v": (keys, width),
        "attn_output": (width, queries),
        "ffn_norm": (width,),
    }
    dense = {"ffn_gate": (inner, width), "ffn_up": (inner, width), "ffn_down": (width, inner)}
    if shape.experts:
        block["ffn_gate_inp"] = (shape.experts, width)
        block |= {f"{name}_exps": (shape.experts, *each) for name, each in dense.items()}
    else:
        block |= dense
    if shape.architecture != "llama":
        block |= dict.fromkeys(("attn_q_norm", "attn_k_norm"), (shape.head_size,))
    if shape.architecture == "gemma3":
        block |= dict.fromkeys(("post_attention_norm", "post_ffw_norm"), (width,))
    tensors = {"token_embd": (shape.vocabulary, width), "output_norm": (width,)}
    if not shape.tied:
        tensors["output"] = (shape.vocabulary, width)
    tensors |= {
        f"blk.{n}.{name}": each for n in range(shape.blocks) for name, each in block.items()
    }
    return {f"{name}.weight": each for name, each in tensors.items()}
