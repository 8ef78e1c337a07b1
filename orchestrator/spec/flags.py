"""A spec's `flags` and `env`: reading them, and what they may not set."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from agents.protocol.backends import RESERVED_VARIABLES
from agents.protocol.config import FlagValue
from agents.protocol.flags import REPEATABLE_FLAGS, bare, setting_of, values_of
from agents.protocol.tensor_placement import list_of, shorthand_in
from agents.system.secrecy import holds_secret, is_secret, without_known_forms
from orchestrator.spec.document import Unquoted
from orchestrator.spec.validation import Below

Flags = dict[str, FlagValue | None]
"""None removes an inherited flag."""

_FLAG = re.compile(r"--?[A-Za-z][\w.-]*(=.*)?", re.DOTALL)
_FOR_A_SHELL = re.compile(r"^([|&;#]+|\d?<)$|^[\d&]?>|\$[({A-Za-z_]|^`")
_TAKE_TWO_VALUES = (
    "control-vector-layer-range",
    "control-vector-scaled",
    "lora-scaled",
    "spec-replace",
)
TAKE_A_KEY = ("api-key", "hf-token", "connect-code")
_JSON = re.compile(r'[\s\[]*\{\s*"')
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")

LAST_WINS = "it is given more than once, and llama.cpp takes the last"
NO_SECRET = "this looks like a secret, and would be stored with every result. Remove it."
ONLY_TO_SERVE = re.compile(
    r"host|port|api-prefix|api-key-file|ssl-(key|cert)-file|temp|seed|n-predict|metrics|slots"
    r"|log-file|slot-save-path|path|media-path|webui-config-file|sleep-idle-seconds"
)
"""Settings that no trial takes from a config, and that a recommended command may end with."""
_NAME_THE_MODEL = "name the file under models and choose it with"
_REFUSED = {
    **dict.fromkeys(
        ("model", "model-url", "hf-repo", "hf-file", "docker-repo", "models-dir", "models-preset"),
        f"{_NAME_THE_MODEL} `model:`, so that its hash is recorded. `paddock init --from` turns "
        "a whole command line into a spec.",
    ),
    **dict.fromkeys(("spec-draft-model", "spec-draft-hf"), f"{_NAME_THE_MODEL} `draft:`."),
    **dict.fromkeys(
        ("device", "rpc"), "Paddock assigns the cards. Choose them with `devices:` and `cards:`."
    ),
    **dict.fromkeys(
        ("api-key", "api-key-file", "hf-token", "connect", "connect-code"),
        "a trial's server listens on loopback only, and a spec is stored with its results. "
        "Remove it.",
    ),
    **dict.fromkeys(
        ("help", "version", "list-devices", "cache-list", "completion-bash"),
        "this makes llama-server print something and exit. Remove it.",
    ),
    "lookup-cache-dynamic": "it carries one trial's text into the next. Remove it.",
    "mmproj-url": "the server downloads nothing. Give a local file with `mmproj`.",
}
# These come with a pasted command line and have no place in a trial; a note says so.
_LEFT_OUT = {
    **dict.fromkeys(
        ("host", "port", "reuse-port", "api-prefix", "ssl-key-file", "ssl-cert-file"),
        "each trial's server gets a free port on loopback",
    ),
    **dict.fromkeys(
        ("log-file", "log-disable", "log-colors", "log-jsonl", "verbose", "verbosity"),
        "Paddock keeps and reads the server's log",
    ),
    **dict.fromkeys(("metrics", "slots"), "Paddock reads that endpoint, so it is always on"),
    "temp": "the workload's `temperature` decides",
    "n-predict": "the workload's `tokens` decides",
    "ignore-eos": "the workload's `ignore_eos` decides",
    "fit-ctx": "a trial's context is always given, so llama.cpp never shrinks it",
    "seed": "each round has seeds of its own",
    "cache-prompt": "measured requests never use the prompt cache",
}


class Given(NamedTuple):
    """A flag as it was typed, and the words that follow it."""

    name: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class CommandLine:
    env: dict[str, str]
    program: str | None
    flags: "TypedFlags"


class TypedFlags(dict[str, Any]):
    """Flags that were written as a command line."""

    overridden: tuple[str, ...] = ()
    """Those that lost a value to a later one."""


def read_command_line(text: str) -> CommandLine:
    """Split a command as a shell would, without running or expanding anything."""
    try:
        # A backslash that continues a line, whether or not YAML has folded the line away.
        words = shlex.split(re.sub(r"(?<=\s)\\(\s|$)|\\\r?\n", " ", text))
    except ValueError as error:
        raise ValueError(f"can't be read as a command line: {str(error).lower()}.") from None
    if for_shell := next(filter(_FOR_A_SHELL.search, words), None):
        raise ValueError(
            f'"{for_shell}" is for a shell, and none reads this. Write values out, and leave out '
            "pipes, redirections and comments."
        )
    env = {}
    while words and "=" in words[0] and _VARIABLE.fullmatch(words[0].partition("=")[0]):
        name, _, value = words.pop(0).partition("=")
        env[name] = value
    program = words.pop(0) if words and not _FLAG.fullmatch(words[0]) else None
    given = flags_given(words)
    flags = TypedFlags(collected(given))
    flags.overridden = tuple(overridden(given))
    return CommandLine(env, program, flags)


def flags_given(words: Sequence[str]) -> list[Given]:
    given: list[Given] = []
    for word in words:
        if _FLAG.fullmatch(word) and not (given and _awaits_a_key(given[-1])):
            name, equals, value = word.partition("=")
            given.append(Given(bare(name), (value,) if equals else ()))
        elif given:
            given[-1] = Given(given[-1].name, (*given[-1].values, word))
        else:
            raise ValueError(f'"{word}" follows no flag. Flags begin with - or --.')
    return given


def _awaits_a_key(flag: Given) -> bool:
    """A key may begin with a dash."""
    is_open = not flag.values or flag.values[-1].endswith(",")
    return is_open and setting_of(flag.name)[0] in TAKE_A_KEY


def read_flags(written: object) -> Flags:
    flags: Flags
    if isinstance(written, str):
        line = read_command_line(written)
        if line.env:
            raise ValueError(f"{next(iter(line.env))} is a variable: put it under env.")
        if line.program and "server" not in line.program:
            raise ValueError(f'"{line.program}" follows no flag. Flags begin with - or --.')
        flags = line.flags
    elif isinstance(written, Mapping):
        flags = {}
        spelled: dict[str, str] = {}
        for key, value in written.items():
            name = flag_name(key)
            if (earlier := spelled.setdefault(setting_of(name)[0], key)) != key:
                raise Below(key, f'sets the same thing as "{earlier}". Keep one.')
            flags[name] = flag_value(key, value)
        for name, value in list(flags.items()):
            for shorthand in filter(None, (shorthand_in(name, e) for e in values_of(value))):
                # A switch that is named among the rules need not be given again.
                if "n-cpu" not in shorthand and shorthand not in spelled:
                    flags[shorthand] = True
    elif written is None:
        return {}
    else:
        raise ValueError("must be a mapping (threads: 4) or a command line (-t 4).")
    for name, value in flags.items():
        if why := why_refused(name, value):
            raise Below(name, why)
    return flags


def flag_name(key: str) -> str:
    if not re.fullmatch(r"-{0,2}[A-Za-z][\w.-]*", key):
        raise Below(key, "is not a flag's name. Write the name, a colon, a space and the value.")
    return bare(key)


def flag_value(key: str, written: object) -> FlagValue | None:
    if isinstance(written, Unquoted) and written.lower() in ("true", "false"):
        return written.lower() == "true"
    if isinstance(written, str):
        return str(written)
    if isinstance(written, list) and written and all(isinstance(item, str) for item in written):
        if len(written) > 1 and setting_of(bare(key))[0] not in REPEATABLE_FLAGS:
            raise Below(key, "takes one value. To try each of these, move it under sweep.")
        return tuple(map(str, written))
    if written is None:
        return None
    raise Below(key, "must be a value, true, false or null. Put JSON in quotes.")


def why_refused(name: str, value: FlagValue | None) -> str | None:
    setting, _ = setting_of(name)
    if value is None:
        return None
    # JSON has names of its own. Those of a schema are given no values.
    is_json = setting != "json-schema" and any(map(_JSON.match, values_of(value)))
    check = holds_secret if is_json or setting == "chat-template-kwargs" else is_secret
    if setting not in _REFUSED and any(check(name, text) for text in values_of(value)):
        return NO_SECRET
    return _REFUSED.get(setting)


def why_left_out(name: str) -> str | None:
    return _LEFT_OUT.get(setting_of(name)[0])


def why_variable_refused(name: str) -> str | None:
    if not _VARIABLE.fullmatch(name):
        return "is not the name of an environment variable."
    if name.startswith("LLAMA_ARG_"):
        return "this variable acts as a flag. Put the flag under flags, where lanes can see it."
    if name in RESERVED_VARIABLES:
        return "it could move the server off its card or its build, or hide a spill. Remove it."
    if name in ("HF_TOKEN", "LLAMA_API_KEY"):
        return "a trial needs no secret, and a spec is stored with its results. Remove it."
    return None


def overridden(given: Sequence[Given]) -> Iterator[str]:
    """The flags that lose a value to a later one."""
    last = {setting_of(each.name)[0]: each for each in given}
    for each in given:
        setting, is_negative = setting_of(each.name)
        final = last[setting]
        differs = (each.values, is_negative) != (final.values, setting_of(final.name)[1])
        if differs and setting not in REPEATABLE_FLAGS and not list_of(each.name):
            yield each.name


def collected(given: Sequence[Given]) -> dict[str, FlagValue]:
    """As llama.cpp reads them: some flags add up, and of the others the last one wins."""
    by_setting: dict[str, tuple[str, FlagValue]] = {}
    rules: dict[str, list[str]] = {}
    for name, words in given:
        setting, _ = setting_of(name)
        if len(words) > 1 and setting not in _TAKE_TWO_VALUES:
            fault = without_known_forms(f'"{words[1]}" follows {name} {words[0]} and is no flag')
            if setting in TAKE_A_KEY or holds_secret(name, " ".join(words)):
                fault = f"{name} is followed by more than one word"
            raise ValueError(
                f"{fault}. Flags begin with a plain - or --, and a value with spaces needs quotes."
            )
        value: FlagValue = shlex.join(words) if len(words) > 1 else words[0] if words else True
        if setting in REPEATABLE_FLAGS and setting in by_setting:
            value = values_of(by_setting[setting][1]) + values_of(value)
        if own_list := list_of(name):
            entries = rules.setdefault(own_list, [])
            if setting == own_list:
                entries += words
            elif setting in by_setting:
                value = _wider(setting, by_setting[setting][1], value, entries)
            else:
                entries.append(setting)
        by_setting[setting] = (name, value)
    for own_list in rules.keys() & by_setting.keys():
        name, value = by_setting[own_list]
        is_interleaved = any(shorthand_in(name, entry) for entry in rules[own_list][1:-1])
        if is_interleaved and len(values_of(value)) > 1:
            by_setting[own_list] = (name, tuple(rules[own_list]))
    return dict(by_setting.values())


def _wider(setting: str, first: FlagValue, again: FlagValue, entries: list[str]) -> FlagValue:
    """A shorthand that is given twice adds its rules twice, so the larger count holds."""
    if not (str(first).isdecimal() and str(again).isdecimal()):
        return again
    if int(str(again)) <= int(str(first)):
        return first
    if any("=" in entry for entry in entries[entries.index(setting) :]):
        raise ValueError(
            f"gives {setting} on both sides of a rule. Give it once, or write it as a rule too."
        )
    return again
