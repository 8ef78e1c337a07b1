"""`override-tensor` and its shorthands, such as `cpu-moe`: to llama.cpp, one list of rules.

The first rule that matches a tensor places it. Flags are a mapping, whose order no fingerprint
sees, so a shorthand that comes before a rule is also named at its place among the rules:
`{override-tensor: (a=CUDA0, cpu-moe, b=CUDA0), cpu-moe: True}`.
"""

from collections.abc import Iterator, Mapping

from agents.protocol.config import FlagValue
from agents.protocol.flags import bare, setting_of, settings_of, values_of

# For the target and for the drafter: the flag of the rules, and its shorthands.
_SHORTHANDS = {
    f"{prefix}override-tensor": tuple(
        prefix + name for name in ("cpu-moe", "n-cpu-moe", "n-cpu-ffn")
    )
    for prefix in ("", "spec-draft-")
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


def _in_order(flags: Mapping[str, FlagValue], rules_flag: str) -> Iterator[tuple[str, FlagValue]]:
    """One list's rules, and those of its shorthands that move anything."""
    for name, value in spelled_out(flags):
        if name == rules_flag:
            yield from ((name, rule) for rule in values_of(value))
        elif list_of(name) == list_of(rules_flag):
            [meaning] = settings_of({name: value}).values()
            if meaning not in (False, "0"):
                yield name, value
