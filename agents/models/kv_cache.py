"""The memory that each block of a model keeps per context, as llama.cpp lays it out."""

from collections.abc import Collection
from dataclasses import dataclass

from agents.models.header import Header

# Every nth block attends to the whole context. llama.cpp knows this; the header does not say it.
_FULL_ATTENTION_PERIODS = {
    "gemma2": 2, "gemma3": 6, "gemma3n": 5, "gpt-oss": 2, "cohere2": 4, "exaone4": 4,
    "exaone-moe": 4, "olmo2": 4, "afmoe": 4, "llama4": 4, "plamo3": 8,
}  # fmt: skip
_UNSTATED_WINDOWS = {"gemma2": 4096, "llama4": 8192}
# Architectures whose cache is known to be no smaller than it is worked out here. New ones keep
# finding ways to shrink it, so for any other the figure is only a guess.
_UNDERSTOOD = {
    "llama", "mistral3", "qwen2", "qwen2moe", "qwen3", "qwen3moe", "qwen3next", "qwen35",
    "qwen35moe", "gemma", "gemma2", "gemma3", "gemma4", "gpt-oss", "phi3", "glm4", "glm4moe",
    "granite", "granitemoe", "granitehybrid", "deepseek2", "smollm3", "seed_oss", "minimax-m2",
    "nemotron_h", "nemotron_h_moe",
}  # fmt: skip


@dataclass(frozen=True)
class BlockCache:
    key_values: int = 0
    """Numbers kept per token."""
    value_values: int = 0
    window_tokens: int | None = None
    """None if the block attends to the whole context."""
    state_bytes: int = 0
    """Per slot, for a recurrent block."""


def cache_is_understood(header: Header) -> bool:
    return header.architecture in _UNDERSTOOD


def rolls_back(header: Header) -> bool:
    """Other recurrent models are put back from a checkpoint in the host's RAM."""
    return (header.architecture or "").startswith(("qwen35", "nemotron_h"))


def block_cache(header: Header, block: int, tensors: Collection[str]) -> BlockCache:
    """`tensors` are the block's own, named without their `blk.N.`."""
    recurrent = any(name.startswith("ssm_") for name in tensors)
    state_bytes = _state_bytes(header) if recurrent else 0
    blocks = header.integer("{arch}.block_count") or 0
    borrows = block >= blocks - (header.integer("{arch}.attention.shared_kv_layers") or 0)
    if borrows or "attn_output.weight" not in tensors:
        return BlockCache(state_bytes=state_bytes)

    heads = _of_block(header, "{arch}.attention.head_count", block) or 0
    kv_heads = _of_block(header, "{arch}.attention.head_count_kv", block)
    kv_heads = heads if kv_heads is None else kv_heads
    window = _window(header, block)

    def head_size(part: str) -> int:
        key = f"{{arch}}.attention.{part}_length"
        stated = (window and header.integer(f"{key}_swa")) or header.integer(key)
        return stated or (header.integer("{arch}.embedding_length") or 0) // max(heads, 1)

    # Latent attention reads its values out of its keys.
    latent = header.integer("{arch}.attention.key_length_mla")
    value_values = 0 if latent else kv_heads * head_size("value")
    return BlockCache(kv_heads * head_size("key"), value_values, window, state_bytes)


def _window(header: Header, block: int) -> int | None:
    architecture = header.architecture or ""
    window = header.integer("{arch}.attention.sliding_window")
    window = _UNSTATED_WINDOWS.get(architecture) if window is None else window
    key = "{arch}.attention.sliding_window_pattern"
    if pattern := header.integers(key):
        slides = bool(pattern[block % len(pattern)])
    else:
        period = header.integer(key)
        period = _FULL_ATTENTION_PERIODS.get(architecture, 1) if period is None else period
        slides = period == 0 or (block + 1) % period != 0
    return window if window and slides else None


def _state_bytes(header: Header) -> int:
    kernel, inner, state, groups = (
        header.integer(f"{{arch}}.ssm.{key}") or 0
        for key in ("conv_kernel", "inner_size", "state_size", "group_count")
    )
    return 4 * (max(kernel - 1, 0) * (inner + 2 * groups * state) + state * inner)


def _of_block(header: Header, key: str, block: int) -> int | None:
    if (values := header.integers(key)) is None:
        return header.integer(key)
    return max(values[block], 0) if block < len(values) else 0
