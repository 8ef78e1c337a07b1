"""Which settings are secrets, and copies of values that leave them out.

A secret is found where a setting has a name: a variable, a flag, an option. Its value is then
known, and is taken out of any text that repeats it.
"""

import re
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, Self, TypeVar, cast

from pydantic import BaseModel

Value = TypeVar("Value")

# A plain word, so that a command or a spec that holds it still parses.
SECRET = "REDACTED"
LEFT_OUT = re.compile(rf"{SECRET}(-\d+)?")
MARK = re.compile(rf"{SECRET}:([0-9a-f]{{24}})")
"""What the store holds in place of a variable's value."""

_SURELY = re.compile(r"SECRET(?!AR)|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY")
_PERHAPS = re.compile(r"(^|_)(TOKEN|AUTH|AUTHORIZATION|COOKIE)$|_(KEY|PASS|PWD|PAT|DSN)$")
# As in GITHUB_TOKEN_RO and AUTH_HEADER. In a flag's name these words are about inference.
_IN_A_VARIABLE = re.compile(r"TOKEN(_|$)|(^|_)AUTH_")
_ABOUT_ONE = re.compile(r"_(FILE|PATH|DIR|LENGTH|LEN|SIZE)$")
_OF_INFERENCE = re.compile(
    r"^GGML_.*_(KEY|PASS)$|CACHE_KEY$"
    r"|(^|_)(FIRST|LAST|NEXT|PER|BOS|EOS|EOT|PAD|UNK|SEP|MASK|STOP|START|END|THINK)_TOKEN(_|$)"
)
_SWITCH = re.compile(r"[01]?|true|false|on|off|yes|no|null|none", re.I)
_SMALL_NUMBER = re.compile(r"-?\d{1,3}(\.\d+)?")

# Secrets by their form, whatever they are called.
_FORMS = re.compile(
    r"\b(?:hf_[A-Za-z0-9]{20,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}"
    r"|(?<!/)sk-[\w-]*[A-Za-z0-9]{16}[\w-]*|xox[a-z]-[\w-]{10,}|AKIA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)"
    r"|(?<=Bearer )(?=[A-Za-z]*[\d_])[\w.~+/=-]{8,}"
    r"|(?<=Authorization: Basic )[\w+/=]{8,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?"
    r"|(?<=://)(?!git@)[^\s/]+(?=@)"
)
_URL = re.compile(r"://[^\s\"']+")
_SIGNED = re.compile(r"([?&][\w-]*(?:token|sig|key|secret|auth|password)[\w-]*=)([^&]+)", re.I)
_IN_A_LINE = re.compile(
    r"""(?<![\w.-])(?:(?P<flag>--[\w-]+) +(?!-)|(?P<name>[\w.-]+)["']?(?:=|: +|:(?=["'])))"""
    r"""(?=(?:(?:Bearer|Basic) +)?(?:"(?P<a>[^"]*)"|'(?P<b>[^']*)'|(?P<c>[^\s,;}\]]+)))"""
)

# The mappings whose keys name settings. Other keys are the user's own words, such as a workload's.
_SETTINGS = frozenset({"env", "run_env", "cmake", "flags", "request", "settings", "swept"})
# What a program printed. Elsewhere a short secret would be found in figures, names and paths.
_PRINTED = frozenset({"log", "reason", "refusal", "error", "fault", "why_not", "comment"})
_SHORTEST_TRACED_ANYWHERE = 10
# A placeholder such as "llama-server", or a path, is likewise part of much that is no secret.
_ORDINARY = re.compile(r"[a-z_-]+|~?/[a-z0-9._-]+(/.*)?")
_SHORTEST_TRACED_IN_PRINT = 4
# Most of what is walked: figures and token ids.
_WITHOUT_TEXT = frozenset({int, float, bool, type(None)})


def is_secret(name: str, value: str) -> bool:
    """By its name or its form. `MAX_TOKENS` and `SECOND_PASS=1` are settings."""
    if LEFT_OUT.fullmatch(value) or _SWITCH.fullmatch(value):
        return False
    words = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).upper()
    words = words.removeprefix("ENV_")
    if _SURELY.search(words) and not _ABOUT_ONE.search(words):
        return True
    if "PROXY" in words and re.search(r":.*@", value):
        return True
    is_plain = value.isdecimal() or _ABOUT_ONE.search(words) or _OF_INFERENCE.search(words)
    if name.isupper() and _IN_A_VARIABLE.search(words) and not is_plain:
        return True
    is_token_id = name.endswith("token") and value.isdecimal()
    is_setting = is_token_id or _OF_INFERENCE.search(words) or _SMALL_NUMBER.fullmatch(value)
    return bool((_PERHAPS.search(words) and not is_setting) or MARK.fullmatch(value) or _in(value))


def holds_secret(name: str, value: str) -> bool:
    """Also where the value is itself a line of settings, such as `-DAPI_KEY=abc`."""
    return is_secret(name, value) or any(is_secret(*each) for each in settings_in(value))


def settings_in(line: str) -> list[tuple[str, str]]:
    """Each `NAME=value`, `name: value` and `--name value`."""
    found = _IN_A_LINE.finditer(line)
    return [(m["flag"] or m["name"], m["a"] or m["b"] or m["c"] or "") for m in found]


def without_known_forms(text: str) -> str:
    text = _FORMS.sub(SECRET, text)
    return _URL.sub(lambda url: _SIGNED.sub(rf"\1{SECRET}", url[0]), text)


def _in(text: str) -> list[str]:
    """The secrets of known forms."""
    signed = [value for url in _URL.findall(text) for _, value in _SIGNED.findall(url)]
    return [found for found in (*_FORMS.findall(text), *signed) if found != SECRET]


def with_text(value: Any, change: Callable[[str, str, str], str], field: str = "") -> Any:
    """A copy. `change` gets each text, its field, and the name of the setting that it is, or ""."""

    def walk(value: Any, field: str, setting: str) -> Any:
        if type(value) in _WITHOUT_TEXT:
            return value
        if isinstance(value, str):
            return change(value, field, setting)
        if isinstance(value, BaseModel):
            # A difference between two configs holds a setting's name beside its values.
            names = dict.fromkeys(("before", "after"), str(vars(value).get("name", "")))
            wordy = ((k, v) for k, v in value if type(v) not in _WITHOUT_TEXT)
            return value.model_copy(update={k: walk(v, k, names.get(k, "")) for k, v in wordy})
        if is_dataclass(value) and not isinstance(value, type):
            own = {f.name: walk(getattr(value, f.name), f.name, "") for f in fields(value)}
            return replace(value, **own)
        if isinstance(value, dict):
            named = field in _SETTINGS
            return {
                walk(k, "", ""): walk(v, field, str(k) if named else "") for k, v in value.items()
            }
        if isinstance(value, list | tuple):
            items = [walk(item, field, setting) for item in value]
            return getattr(value, "_make", type(value))(items)
        return value

    return walk(value, field, "")


class Secrets:
    """The secrets among the settings that it has been shown."""

    def __init__(self, *shown: object) -> None:
        self._by_name: dict[str, list[str]] = {}
        self._patterns: dict[bool, re.Pattern[str]] = {}
        self._seen: set[tuple[str, str, str]] = set()
        with_text(shown, self._learn_text)

    @classmethod
    def among(cls, settings: object, field: str) -> Self:
        secrets = cls()
        secrets.learn_from(settings, field)
        return secrets

    def copy(self) -> Self:
        copied = type(self)()
        copied._by_name = {name: list(values) for name, values in self._by_name.items()}
        return copied

    def __len__(self) -> int:
        return sum(map(len, self._by_name.values()))

    def learn(self, name: str, value: str, field: str = "") -> None:
        is_variable = field in ("env", "run_env") or name.startswith("env.")
        # A flag's or a request's text, such as a template, is prose whatever it looks like.
        if is_variable or field in ("cmake", "settings") or not name:
            for inner in settings_in(value):
                self.learn(*inner)
        if (holds_secret if is_variable else is_secret)(name, value):
            values = self._by_name.setdefault(name.removeprefix("env."), [])
            values += [value] * (value not in values)
            self._patterns.clear()

    def learn_from(self, value: object, field: str = "") -> None:
        with_text(value, self._learn_text, field)

    def hidden(self, value: Value) -> Value:
        return cast(Value, with_text(value, self.hide)) if self else value

    def hide(self, text: str, field: str = "", setting: str = "") -> str:
        name = setting.removeprefix("env.").removeprefix("env ")
        if text in self._by_name.get(name, ()) or (name and is_secret(name, text)):
            return self.label(setting, text) if field == "swept" else SECRET
        return self._trace(text, is_printed=field in _PRINTED) if self else text

    def label(self, name: str, value: str) -> str:
        """Numbered, since a swept value is part of a config's name."""
        self.learn(name, value, "env")
        return f"{SECRET}-{self._by_name[name.removeprefix('env.')].index(value) + 1}"

    def in_names(self, text: str, label: Callable[[str, str], str] | None = None) -> str:
        """Only where a value labels a config, as in `tuned/env.HUB_TOKEN=abc`."""
        for name, values in self._by_name.items() if "/env." in text else ():
            for value in sorted(values, key=len, reverse=True):
                place = rf"(?<=/env\.{re.escape(name)}=){re.escape(value)}(?![\w-])"
                if value in text:
                    text = re.sub(place, (label or self.label)(name, value), text)
        return text

    def _learn_text(self, text: str, field: str, setting: str) -> str:
        if setting and (field, setting, text) not in self._seen:
            self._seen.add((field, setting, text))
            self.learn(setting, text, field)
        return text

    def _trace(self, text: str, *, is_printed: bool) -> str:
        if is_printed not in self._patterns:
            self._patterns[is_printed] = self._pattern(is_printed)
        # A place may begin with the setting's name, in a group, and that is kept.
        return self._patterns[is_printed].sub(
            lambda m: (m[m.lastindex] if m.lastindex else "") + SECRET, self.in_names(text)
        )

    def _pattern(self, is_printed: bool) -> re.Pattern[str]:
        places: list[tuple[str, str]] = []
        for name, values in self._by_name.items():
            for value in values:
                parts = _in(value)
                for part in {value, *parts, *(login.partition(":")[2] for login in parts)} - {""}:
                    literal = re.escape(part)
                    alone = rf"{literal}(?!\w|\.\d)"
                    if len(part) >= _SHORTEST_TRACED_ANYWHERE and not _ORDINARY.fullmatch(part):
                        places.append((part, literal))
                    elif is_printed and len(part) >= _SHORTEST_TRACED_IN_PRINT:
                        places.append((part, rf"(?<![\w.]){alone}"))
                    else:
                        named = rf"""({re.escape(name)}["']?[=: ] *["']?(?:Bearer |Basic )?)"""
                        places.append((part, named + alone))
        places.sort(key=lambda place: -len(place[0]))
        return re.compile("|".join(pattern for _, pattern in places))
