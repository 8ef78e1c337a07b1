"""Settings that llama.cpp accepts, and then runs with another value."""

from collections.abc import Iterator

from agents.models.compatibility import longest_draft
from agents.models.header import Header
from agents.protocol.config import Config
from agents.protocol.sizes import (
    batch_sizes,
    shares_cache,
    slots_for,
    stretches_context,
    whole_number,
)
from agents.protocol.speculation import speculation_types


def clamped_settings(config: Config, drafter: Header | None) -> Iterator[str]:
    """Those that make a config another one, whose speed would be shown under this one's name."""
    batch, ubatch = batch_sizes(config.flags)
    if ubatch > batch and whole_number(config.flags, "ubatch-size"):
        whose = "the" if whole_number(config.flags, "batch-size") else "the default"
        yield (
            f"ubatch-size: llama.cpp runs {ubatch} as {batch}, {whose} batch-size. Raise "
            "batch-size, or lower ubatch-size."
        )
    longest = longest_draft(drafter) if drafter else None
    for setting in ("spec-draft-n-max", "spec-draft-n-min"):
        if longest and (asked := whole_number(config.flags, setting) or 0) > longest:
            yield (
                f"{setting}: llama.cpp runs {asked} as {longest}, the most that this drafter's "
                f"block holds. Ask for {longest} or fewer."
            )


def capped_settings(config: Config, model: Header, drafter: Header | None) -> Iterator[str]:
    """Those that leave the speed as asked, or that only some builds change."""
    context = whole_number(config.flags, "ctx-size")
    if context and model.context_length and not stretches_context(config.flags):
        slot = context // (1 if shares_cache(config.flags) else slots_for(config, 1))
        if slot > model.context_length:
            yield (
                f"ctx-size: newer builds give a slot the {model.context_length:,} tokens that the "
                f"model was trained for, not {slot:,}"
            )
    for setting in ("batch-size", "ubatch-size"):
        if context and (asked := whole_number(config.flags, setting) or 0) > context:
            yield f"{setting}: llama.cpp runs {asked} as {context}, the ctx-size"
    heads = (drafter or model).declared_mtp_layers
    # An assistant shares the target's cache, and may draft any number.
    chained = heads > 1 and "assistant" not in ((drafter or model).architecture or "")
    asked = whole_number(config.flags, "spec-draft-n-max") or 0
    if chained and asked > heads and (drafter or "draft-mtp" in speculation_types(config)):
        yield f"spec-draft-n-max: newer builds run {asked} as {heads}, one for each MTP head"
