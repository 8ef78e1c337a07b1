"""Leaves home folders, user names and secrets out of what is published.

Attempts come from several hosts, so names are learned from the data itself: `/home/ada/x` says
that `ada` is a user, and `HUB_TOKEN=abc` that `abc` is a secret wherever else it is written.
"""

import getpass
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from agents.folders import expand_home

Value = TypeVar("Value")

# Plain words, so that a command or a spec that holds one still parses.
SECRET = "REDACTED"
USER = "USER"

# They name nobody, and are often part of a path that a reader needs.
_SHARED_ACCOUNTS = frozenset(
    {"root", "user", "admin", "ubuntu", "llama", "paddock", "models", "data", "scratch", "tmp"}
)
# Anything shorter would be found inside figures and hashes.
_SHORTEST_TRACED_SECRET = 6

_SECRET_NAME = re.compile(
    r"(^|[ _.-])(token|apikey|auth|authorization|cookie)$|(?-i:_(KEY|PASS|PWD|PAT|DSN)$)"
    r"|secret|passw(or)?d|passphrase|credential|(api|access|private)[_-]key(?!-file)",
    re.I,
)
_USER_NAMES = ("USER", "USERNAME", "LOGNAME", "SUDO_USER")
_SETTING = re.compile(r"\d{0,4}|true|false|on|off|null|(bool|int|float):.*", re.I)
_VALUE = r"""(?P<value>"[^"\n]*"|'[^'\n]*'|[^\s"',&}\]]+)"""
_NAMED = re.compile(r"""(?<![\w.-])(?P<name>[\w.-]+)["']?(=|: +|:(?=["'])|(?P<space> +))""")
_NAMED_VALUE = re.compile(rf"((Bearer|Basic) +)?{_VALUE}")
_TOKENS = re.compile(
    r"\b(hf_[A-Za-z0-9]{20,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}"
    r"|sk-[\w-]{20,}|xox[a-z]-[\w-]{10,}|AKIA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)"
    r"|(?<=Bearer )[\w.~+/=-]{8,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(-----END [A-Z ]*-----)?"
)
_URL_LOGIN = re.compile(r"(?<=://)(?!git@)[^\s/]+@")
_URL_SECRET = re.compile(r"([?&][\w-]*(?:token|sig|key|secret|auth)[\w-]*=)[^\s&\"']+", re.I)
_WEB_ADDRESS = re.compile(r"(https?://[^\s\"']+)")
_PATH_START = r"(?:(?<![\w.~/-])|(?<=file://)|(?<=-[IL]))"
# A host's name stands alone, or in the id of a device that has no serial number.
_HOST_START = r"(?:(?<![a-z0-9-])|(?<=cpu-)|(?<=amd-)|(?<=intel-))"
_HOME = re.compile(
    rf"{_PATH_START}(?:(?:/[\w.-]+)*?/(?:home\d*|Users)/(\w[\w.@-]*)|/root(?![\w.-])"
    r"|(?:/[\w.-]+)*?/([\w.-]+)(?=/\.(?:cache|local)/)|~([a-z_][\w.-]*)(?=/))"
    r"|\b[A-Z]:\\+Users\\+([\w.-]+)"
)


def redacted(value: Value, *context: object) -> Value:
    """A copy of text, or of models and collections that hold text, that is fit to publish.

    `context` is only read, for further names and secrets to leave out of `value`.
    """
    known = _Known()
    _with_text((value, context), known.learn)
    return cast(Value, _with_text(value, known.clean))


def _with_text(value: Any, change: Callable[[str, str], str], name: str = "") -> Any:
    """`change` is given each text, and the name of the key or flag that it is the value of."""
    if isinstance(value, str):
        return change(value, name)
    if isinstance(value, BaseModel):
        # A difference between two configs holds a setting's name beside its values.
        names = dict.fromkeys(("before", "after"), str(getattr(value, "name", "")))
        update = {k: _with_text(v, change, names.get(k, k)) for k, v in value}
        return value.model_copy(update=update)
    if is_dataclass(value) and not isinstance(value, type):
        own = {f.name: _with_text(getattr(value, f.name), change, f.name) for f in fields(value)}
        return replace(value, **own)
    if isinstance(value, dict):
        return {_with_text(k, change): _with_text(v, change, str(k)) for k, v in value.items()}
    if isinstance(value, list | tuple):
        flags = [x if isinstance(x, str) and re.fullmatch(r"--[\w-]+", x) else name for x in value]
        named = zip(value, [name, *flags], strict=False)
        return type(value)(_with_text(item, change, flag) for item, flag in named)
    return value


def _is_secret(name: str, value: str) -> bool:
    value = value.strip("\"'")
    # llama.cpp logs the ids of a vocabulary's tokens.
    is_token_id = name.endswith("token") and value.isdecimal()
    return bool(_SECRET_NAME.search(name)) and not (is_token_id or _SETTING.fullmatch(value))


def _named_secrets(text: str) -> list[tuple[int, int]]:
    """Where the values of `NAME=value`, `name: value` and `--name value` are secrets."""
    spans: list[tuple[int, int]] = []
    for named in _NAMED.finditer(text):
        name = named["name"]
        if (named["space"] and not name.startswith("--")) or not _SECRET_NAME.search(name):
            continue
        given = _NAMED_VALUE.match(text, named.end())
        if given and _is_secret(name, given["value"]) and not given["value"].startswith("--"):
            start, end = given.span("value")
            quote = int(text[start] in "\"'")
            if not spans or start >= spans[-1][1]:
                spans.append((start + quote, end - quote))
    return spans


class _Known:
    def __init__(self) -> None:
        self._home = str(expand_home("~")).rstrip("/")
        self._users: set[str] = set()
        self._hosts: set[str] = set()
        self._secrets: set[str] = set()
        self._learned: set[tuple[str, str]] = set()
        self._cleaned: dict[str, str] = {}
        with suppress(KeyError, OSError):
            self._users.add(getpass.getuser())

    def learn(self, text: str, name: str) -> str:
        if (text, name) in self._learned:
            return text
        self._learned.add((text, name))
        if _is_secret(name, text):
            self._secrets.add(text)
        elif name in _USER_NAMES:
            self._users.add(text)
        elif name == "host":
            self._hosts.add(text)
        # In free text, such as a model's code, a plain word is not worth tracing elsewhere.
        found = (text[start:end] for start, end in _named_secrets(text))
        self._secrets.update(secret for secret in found if re.search(r"\d", secret))
        for home in _HOME.finditer(_WEB_ADDRESS.sub(" ", text)):
            self._users.update(user.rstrip(".") for user in home.groups() if user)
        return text

    def clean(self, text: str, name: str) -> str:
        if _is_secret(name, text):
            return SECRET
        if name in _USER_NAMES:
            return USER
        if text not in self._cleaned:
            # A public address is needed to reproduce a result, whoever's name is in it.
            parts = _WEB_ADDRESS.split(self._without_secrets(text))
            parts[::2] = map(self._without_people, parts[::2])
            self._cleaned[text] = "".join(parts)
        return self._cleaned[text]

    def _without_secrets(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_TRACED_SECRET:
                text = text.replace(secret, SECRET)
        for start, end in reversed(_named_secrets(text)):
            text = text[:start] + SECRET + text[end:]
        text = _URL_SECRET.sub(rf"\1{SECRET}", _URL_LOGIN.sub(f"{SECRET}@", text))
        return _TOKENS.sub(SECRET, text)

    def _without_people(self, text: str) -> str:
        if self._home.startswith("/"):
            text = re.sub(rf"{_PATH_START}{re.escape(self._home)}(?![\w-]|\.\w)", "~", text)
        text = _HOME.sub("~", text)
        text = re.sub(rf"\b({'|'.join(_USER_NAMES)})(=|: )[\w.-]+", rf"\1\2{USER}", text)
        for user in sorted(self._users - _SHARED_ACCOUNTS, key=len, reverse=True):
            if user and user.lower() in text.lower():
                text = self._without_user(text, user)
        return text

    def _without_user(self, text: str, user: str) -> str:
        """Only in folders, logins and host names: `max` must survive in `spec-draft-n-max`."""
        word = re.compile(rf"(?<![a-z0-9]){re.escape(user)}(?![a-z0-9])", re.I)
        places = [
            rf"(?:{_PATH_START}|(?<=~))/(?:[\w.@+-]+/)+(?:{word.pattern}(?![\w.-]))?",
            rf"{word.pattern}@",
        ]
        for host in filter(word.search, self._hosts):
            start = _HOST_START if word.fullmatch(host) else "(?<![a-z0-9])"
            places.append(rf"{start}{re.escape(host)}(?![a-z0-9])")
        return re.sub("|".join(places), lambda place: word.sub(USER, place[0]), text)
