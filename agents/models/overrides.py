"""Flags that send tensors to the host or to a card, as the one ordered list of llama.cpp."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# As in llama.cpp's common.h.
_EXPERTS = r"\.ffn_(up|down|gate|gate_up)_(ch|)exps"
_OF_FIRST_BLOCKS = {"n-cpu-moe": _EXPERTS, "n-cpu-ffn": r"\.ffn_(up|down|gate)\."}
# More than any model has.
_MOST_BLOCKS = 1024
# A repeated group can take for ever to match, and Python reads `[[:digit:]]` otherwise than C++.
_NOT_FOLLOWED = re.compile(r"\)[*+{]|\[\[")


@dataclass(frozen=True)
class Override:
    """The first one that matches a tensor's name decides where it goes."""

    pattern: re.Pattern[str]
    to_host: bool


def overrides_of(
    settings: Iterable[tuple[str, object]], prefix: str = ""
) -> tuple[Override, ...] | None:
    """Of settings in the command line's order; `prefix` is that of the drafter's.

    None if a pattern can't be followed here.
    """
    rules: list[tuple[str, str]] = []
    for setting, value in settings:
        name = setting.removeprefix(prefix) if setting.startswith(prefix) else None
        if name == "cpu-moe" and value:
            rules.append((_EXPERTS, "CPU"))
        elif name in _OF_FIRST_BLOCKS and isinstance(value, str) and value.isdecimal():
            blocks = "|".join(map(str, range(min(int(value), _MOST_BLOCKS))))
            rules.append((rf"blk\.({blocks}){_OF_FIRST_BLOCKS[name]}", "CPU"))
        elif name == "override-tensor" and isinstance(value, str):
            rules += [item.partition("=")[::2] for item in value.split(",")]
    if any(_NOT_FOLLOWED.search(pattern) for pattern, _ in rules):
        return None
    try:
        return tuple(
            Override(re.compile(pattern), place.startswith("CPU") or place.endswith("_Host"))
            for pattern, place in rules
        )
    except re.error:
        return None
