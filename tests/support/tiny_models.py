"""Synthetic models with random weights, which real llama-server loads in half a second."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_lowercase

import gguf
import numpy as np

_HEAD_SIZE = 32
# The special and byte tokens. They are never produced: some servers fail on invalid UTF-8.
SILENT_TOKENS = 3 + 256


def write_tiny_model(
    path: Path,
    *,
    noise: float = 0.0,
    extra_tokens: int = 0,
    seed: int = 0,
    blocks: int = 2,
    embedding: int = 64,
    feed_forward: int | None = None,
    kv_heads: int | None = None,
    context: int = 8192,
    architecture: str = "llama",
    metadata: Mapping[str, int | bool | str | list[int]] | None = None,
    tensors_per_shard: int = 0,
) -> Path:
    """Write a model of 0.5 MB, by default, and return its path (the first shard's, if split).

    The same seed with `noise=0.1` drafts for it. `extra_tokens=129` makes a vocabulary that
    llama.cpp refuses as a drafter's. `embedding` is a multiple of 32. `metadata` adds or
    replaces header keys.
    """
    heads = embedding // _HEAD_SIZE
    feed_forward = feed_forward or 2 * embedding
    kv_heads = kv_heads or heads
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path, architecture, split_max_tensors=tensors_per_shard)
    writer.add_name("synthetic-tiny")
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    writer.add_context_length(context)
    writer.add_embedding_length(embedding)
    writer.add_block_count(blocks)
    writer.add_feed_forward_length(feed_forward)
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_dimension_count(_HEAD_SIZE)
    shared_tokens = add_vocabulary(writer, extra_tokens)
    for key, value in (metadata or {}).items():
        kind = gguf.GGUFValueType.UINT32 if type(value) is int else None
        writer.kv_data[0].pop(key, None)
        writer.add_key_value(key, value, kind or gguf.GGUFValueType.get_type(value))

    weights, jitter = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1])

    def matrix(rows: int, columns: int, spread: float | None = None) -> np.ndarray:
        values = weights.standard_normal((rows, columns))
        values += noise * jitter.standard_normal((rows, columns))
        return (values * (spread or columns**-0.5)).astype(np.float32)

    ones = np.ones(embedding, np.float32)
    padding = ((0, extra_tokens), (0, 0))
    output = matrix(shared_tokens, embedding, 0.4)
    output[:SILENT_TOKENS] = 0
    writer.add_tensor("token_embd.weight", np.pad(matrix(shared_tokens, embedding, 1), padding))
    writer.add_tensor("output.weight", np.pad(output, padding))
    writer.add_tensor("output_norm.weight", ones)
    for block in range(blocks):
        for name, tensor in {
            "attn_norm": ones,
            "ffn_norm": ones,
            "attn_q": matrix(embedding, embedding),
            "attn_k": matrix(kv_heads * _HEAD_SIZE, embedding),
            "attn_v": matrix(kv_heads * _HEAD_SIZE, embedding),
            "attn_output": matrix(embedding, embedding),
            "ffn_gate": matrix(feed_forward, embedding),
            "ffn_up": matrix(feed_forward, embedding),
            "ffn_down": matrix(embedding, feed_forward),
        }.items():
            writer.add_tensor(f"blk.{block}.{name}.weight", tensor)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return writer.format_shard_names(path)[0]


def add_vocabulary(
    writer: gguf.GGUFWriter, extra_tokens: int, special: Sequence[tuple[str, gguf.TokenType]] = ()
) -> int:
    """Return how many tokens every tiny model has in common."""
    kind = gguf.TokenType
    tokens = [("<unk>", kind.UNKNOWN), ("<s>", kind.CONTROL), ("</s>", kind.CONTROL)]
    tokens += [(f"<0x{byte:02X}>", kind.BYTE) for byte in range(256)]
    texts = ["▁", *map(chr, range(33, 127)), *(f"▁{letter}" for letter in ascii_lowercase)]
    texts += [f"extra{number}" for number in range(extra_tokens)]
    tokens += [(text, kind.NORMAL) for text in texts] + [*special]
    writer.add_tokenizer_model("llama")
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([int(type_) for _, type_ in tokens])
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_unk_token_id(0)
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    return len(tokens) - extra_tokens - len(special)
