"""`override-tensor` and its shorthands, such as `cpu-moe`: to llama.cpp, one list of rules.

The first rule that matches a tensor places it. Flags are a mapping, whose order no fingerprint
sees, so a shorthand that comes before a rule is also named at its place among the rules:
`{override-tensor: (a=CUDA0, cpu-moe, b=CUDA0), cpu-moe: True}`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from agents.protocol.config import FlagValue
from agents.protocol.flags import bare, setting_of, settings_of, values_of, without_settings

# For the target and for the drafter: the flag of the rules, and its shorthands.
_SHORTHANDS = {
    f"{prefix}override-tensor": tuple(
        prefix + name for name in ("cpu-moe", "n-cpu-moe", "n-cpu-ffn")
    )
    for prefix in ("", "spec-draft-")
}
# As in llama.cpp's common.h.
_EXPERTS = r"\.ffn_(up|down|gate|gate_up)_(ch|)exps"
_OF_FIRST_BLOCKS = {"n-cpu-moe": _EXPERTS, "n-cpu-ffn": r"\.ffn_(up|down|gate)\."}
# More than any model has.
_MOST_BLOCKS = 1024
# A repeated group can take for ever to match, and Python reads `[[:digit:]]` otherwise than C++.
_NOT_FOLLOWED = re.compile(r"\)[*+{]|\[\[")
_EDGE = {
    "n-cpu-moe": re.compile(r"edge(?:\+(\d+))?"),
    "n-gpu-layers": re.compile(r"edge(?:-(\d+))?"),
}


def list_of(name: str) -> str | None:
    """The list of rules that a flag adds to, if any."""
    setting = setting_of(name)[0]
    return next((k for k, short in _SHORTHANDS.items() if setting in (k, *short)), None)


def shorthand_in(rules_flag: str, entry: str) -> str | None:
    """The shorthand that an entry among a flag's values stands for. A rule gives None."""
    setting = setting_of(bare(entry))[0]
    return setting if setting in _SHORTHANDS.get(setting_of(rules_flag)[0], ()) else None


def with_order_written(flags: Mapping[str, FlagValue]) -> dict[str, FlagValue]:
    """Equal for orders of equal effect, and naming no shorthand where all may follow the rules."""
    result = dict(flags)
    for name in [name for name in flags if setting_of(name)[0] in _SHORTHANDS]:
        entries: list[str] = []
        waiting: list[str] = []
        for flag, value in _in_order(result, name):
            if flag != name:
                waiting.append(flag)
                continue
            # Every shorthand sends its tensors to the CPU, so only another buffer can lose to one.
            if not all(rule.endswith("=CPU") for rule in str(value).split(",")):
                entries += sorted(setting_of(each)[0] for each in waiting)
                waiting = []
            entries.append(str(value))
        if not entries and values_of(result[name]):
            del result[name]
        elif tuple(entries) != values_of(result[name]):
            result[name] = tuple(entries)
            result |= {flag: result.pop(flag) for flag in waiting}
    return result


def with_shorthands_last(flags: Mapping[str, FlagValue]) -> dict[str, FlagValue]:
    """As llama-bench places tensors, whatever the order of its arguments."""
    last = {n: value for n, value in flags.items() if list_of(n) not in (None, setting_of(n)[0])}
    return {name: value for name, value in flags.items() if name not in last} | last


def spelled_out(flags: Mapping[str, FlagValue]) -> Iterator[tuple[str, FlagValue]]:
    """The flags in the order of the command line, with each shorthand at its place."""
    names = {setting_of(name)[0]: name for name in flags}
    placed = {shorthand_in(n, entry) for n, value in flags.items() for entry in values_of(value)}
    for name, value in flags.items():
        setting = setting_of(name)[0]
        if setting in _SHORTHANDS and values_of(value):
            for entry in values_of(value):
                if not (shorthand := shorthand_in(name, entry)):
                    yield name, entry
                elif shorthand in names:
                    yield names[shorthand], flags[names[shorthand]]
        elif setting not in placed:
            yield name, value


def leaves_placement(flags: Mapping[str, FlagValue | None]) -> bool:
    """Whether llama.cpp would choose for itself what goes on the cards."""
    settings = settings_of({name: value for name, value in flags.items() if value is not None})
    return (
        settings.get("fit") is not False
        and settings.get("n-gpu-layers", "auto") in ("auto", "-1")
        and settings.get("split-mode") not in ("row", "tensor")
        and "tensor-split" not in settings
        and all(list_of(name) != "override-tensor" for name in settings)
    )


def edge_of(flags: Mapping[str, FlagValue]) -> tuple[str, int] | None:
    """For `n-cpu-moe: edge+2`: the setting, and how many layers short of the memory's edge."""
    for setting, value in settings_of(flags).items():
        if setting in _EDGE and (found := _EDGE[setting].fullmatch(str(value))):
            return setting, int(found[1] or 0)
    return None


def with_placement(
    flags: Mapping[str, FlagValue], placement: Mapping[str, FlagValue] | None
) -> dict[str, FlagValue]:
    """What was chosen takes the place of what asked for it. No server may choose again."""
    asking = {"fit-target", *(() if placement is None else ("n-gpu-layers",))}
    asking |= {edge[0]} if (edge := edge_of(flags)) else set()
    asking |= set() if settings_of(flags).get("fit") is False else {"fit"}
    kept = without_settings(flags, asking)
    return kept | {**(placement or {})}


def _in_order(flags: Mapping[str, FlagValue], rules_flag: str) -> Iterator[tuple[str, FlagValue]]:
    """One list's rules, and those of its shorthands that move anything."""
    for name, value in spelled_out(flags):
        if name == rules_flag:
            yield from ((name, rule) for rule in values_of(value))
        elif list_of(name) == list_of(rules_flag):
            [meaning] = settings_of({name: value}).values()
            if meaning not in (False, "0"):
                yield name, value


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
