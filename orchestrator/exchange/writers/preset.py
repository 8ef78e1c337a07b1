"""A section of llama.cpp's `models.ini`, by the rules of its common/preset.cpp."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from agents.protocol.builds import Build
from agents.protocol.flags import REPEATABLE_FLAGS, bare
from agents.protocol.tensor_placement import list_of, overrides_of
from agents.system.errors import InputError
from orchestrator.exchange.output import Output
from orchestrator.results.serving import Serving, build_holds, setting_in

# A key counts once. The other flags that add up take a list, with commas.
_WITHOUT_LISTS = {"logit-bias", "dry-sequence-breaker", "reverse-prompt"}
# Its parser has no quotes and no escapes, and trims each value.
_CUT = re.compile(r"[;#\r\n]|^[ \t]|[ \t]$")
# It reads a name's last colon as the start of a quantisation, and rewrites that.
_NAME = re.compile(r"(?!(\*|default)$| )([^\]:,]+|[^\],]+:[A-Z0-9_]+)(?<! )")
# Clients reach the router, and never a model's own server.
_ROUTERS = ("host", "port", "api-prefix", "api-key-file", "ssl-key-file", "ssl-cert-file")
_WAY_OUT = "Use `paddock export command` or `systemd` instead."


def preset_output(
    serving: Serving, build: Build, name: str, description: str, file: Path | None
) -> Output:
    if build_holds(build, b"--models-preset") is False:
        raise InputError(f"This record's build has no --models-preset. {_WAY_OUT}")
    # A section holds no program and no variables: each model gets the router's.
    router: tuple[str, ...] = ("--models-preset", str(file.absolute()) if file else "models.ini")
    router += tuple(w for own in serving.by_flag() if setting_in(own[0]) in _ROUTERS for w in own)
    serving = serving.without(*_ROUTERS)
    start = f"Start it with: {replace(serving, arguments=router).line}"
    notes = [start]
    if serving.env:
        notes.append(
            "A section can't hold variables, and without them it may run on another card or at "
            "another speed. The router gives its own to every model in the file."
        )
    return Output(preset_section(serving, name, (description, start)), tuple(notes))


def preset_section(serving: Serving, name: str, comments: Sequence[str] = ()) -> str:
    if not (name.isprintable() and _NAME.fullmatch(name)):
        raise InputError(
            f"llama.cpp would not read {name[:60]!r} as a model's name. Give another with --name, "
            "without brackets, commas or colons."
        )
    lines = [f"[{name}]", *(f"; {' '.join(text.splitlines())}" for text in comments)]
    lines += [f"{key} = {value}" for key, value in _entries(serving)]
    return "\n".join(lines) + "\n"


def _entries(serving: Serving) -> Iterator[tuple[str, str]]:
    given: dict[str, list[list[str]]] = {}
    for group in _with_rules_in_order(serving.by_flag()):
        given.setdefault(setting_in(group[0]), []).append(group)
    for setting, groups in given.items():
        flag, *values = groups[-1]
        if len(values) > 1:
            raise InputError(f"A preset can't hold the two values of {flag}. {_WAY_OUT}")
        if len(groups) > 1 and setting in _WITHOUT_LISTS:
            raise InputError(f"A preset can hold {flag} only once. {_WAY_OUT}")
        if setting in REPEATABLE_FLAGS:
            values = [value for _, *each in groups for value in each]
        # A negated switch is a key of its own, as in `no-warmup = true`.
        text = ",".join(values) if values else "true"
        if _CUT.search(text):
            raise InputError(
                f"llama.cpp would cut {flag} {text[:60]!r}: a preset's value ends at a ; or # or "
                f"line break, and loses the spaces around it. {_WAY_OUT}"
            )
        yield bare(flag), text


def _with_rules_in_order(groups: list[list[str]]) -> Iterator[list[str]]:
    """The router sorts flags, so a shorthand that follows a rule has to become a rule too."""
    with_rules: dict[str, str] = {}
    for group in groups:
        setting = setting_in(group[0])
        rules = list_of(setting)
        if setting == rules:
            with_rules[rules] = group[0]
        if rules not in with_rules or setting == rules:
            yield group
            continue
        prefix = rules.removesuffix("override-tensor")
        for rule in overrides_of([(setting, group[1] if group[1:] else True)], prefix) or ():
            yield [with_rules[rules], f"{rule.pattern.pattern}=CPU"]
