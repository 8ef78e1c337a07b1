"""The numbers that a config's flags give, or leave to llama.cpp."""

from collections.abc import Mapping

from agents.protocol.config import Config, FlagValue
from agents.protocol.flags import settings_of

# llama.cpp's defaults.
BATCH_TOKENS, _UBATCH_TOKENS = 2048, 512


def whole_number(flags: Mapping[str, FlagValue], setting: str) -> int | None:
    """A setting's value, or None if it is absent, negative or a word such as "auto"."""
    value = settings_of(flags).get(setting)
    return int(value) if isinstance(value, str) and value.isdecimal() else None


def slots_for(config: Config, concurrency: int) -> int:
    return whole_number(config.flags, "parallel") or concurrency


def shares_cache(flags: Mapping[str, FlagValue]) -> bool:
    """Whether the flags ask that the slots share one context, instead of each having a part."""
    return settings_of(flags).get("kv-unified") is True


def batch_sizes(flags: Mapping[str, FlagValue]) -> tuple[int, int]:
    """`batch-size` and `ubatch-size` as asked for. A ubatch of 0 stands for the batch."""
    batch = whole_number(flags, "batch-size") or BATCH_TOKENS
    ubatch = whole_number(flags, "ubatch-size")
    return batch, _UBATCH_TOKENS if ubatch is None else ubatch or batch


def stretches_context(flags: Mapping[str, FlagValue]) -> bool:
    return any(name.startswith(("rope-", "yarn-", "override-kv")) for name in settings_of(flags))
