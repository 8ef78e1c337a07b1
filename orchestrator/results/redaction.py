"""Leaves home folders, user names and secrets out of what is published.

Attempts come from several hosts, so names are learned from the data itself: `/home/ada/x` says
that `ada` is a user.
"""

import getpass
import re
from contextlib import suppress
from typing import cast

from agents.system.folders import expand_home
from agents.system.secrecy import SECRET, Secrets, Value, is_secret, with_text, without_known_forms

# A plain word, so that a command that holds it still parses.
USER = "USER"

# They name nobody, and are often part of a path that a reader needs.
_SHARED_ACCOUNTS = frozenset(
    {"root", "user", "admin", "ubuntu", "llama", "paddock", "models", "data", "scratch", "tmp"}
)
_USER_NAMES = ("USER", "USERNAME", "LOGNAME", "SUDO_USER")
_WEB_ADDRESS = re.compile(r"(https?://[^\s\"']+)")
# As a wrapper prints its environment.
_VARIABLE = re.compile(r"\b([A-Z][A-Z0-9_]+)=([^\s\"']+)")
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
    known = _Known(Secrets(value, context))
    with_text((value, context), known.learn)
    return cast(Value, with_text(value, known.clean))


def names_in(context: object) -> list[str]:
    """What `redacted` learns from it, and from this machine, of people and their hosts."""
    known = _Known(Secrets())
    with_text(context, known.learn)
    return known.names()


def redacted_spec(text: str, *context: object) -> str:
    known = _Known(Secrets(context))
    with_text((text, context), known.learn)
    return known.clean(text, "spec_text", "")


def _without_secret(variable: re.Match[str]) -> str:
    name, value = variable.groups()
    is_left = is_secret(name, value) and not value.startswith(SECRET)
    return f"{name}={SECRET}" if is_left else variable[0]


class _Known:
    def __init__(self, secrets: Secrets) -> None:
        self._home = str(expand_home("~")).rstrip("/")
        self._users: set[str] = set()
        self._hosts: set[str] = set()
        self._secrets = secrets
        self._fingerprints: set[str] = set()
        self._learned: set[str] = set()
        self._cleaned: dict[str, str] = {}
        with suppress(KeyError, OSError):
            self._users.add(getpass.getuser())

    def learn(self, text: str, field: str, setting: str) -> str:
        if setting in _USER_NAMES:
            self._users.add(text)
        elif field == "private_fingerprints":
            self._fingerprints.add(text)
        elif "host" in (field, setting):
            self._hosts.add(text)
        if text not in self._learned:
            self._learned.add(text)
            for home in _HOME.finditer(_WEB_ADDRESS.sub(" ", text)):
                self._users.update(user.rstrip(".") for user in home.groups() if user)
        return text

    def names(self) -> list[str]:
        return [self._home, *sorted(self._users - _SHARED_ACCOUNTS), *sorted(self._hosts)]

    def clean(self, text: str, field: str, setting: str) -> str:
        if field == "spec_text":
            from orchestrator.spec.spec_secrets import text_without_secrets  # It loads YAML.

            return text_without_secrets(text, self._secrets, self._in_spec)
        if setting in _USER_NAMES:
            return USER
        if text in self._fingerprints:
            return SECRET
        return self._public(self._secrets.hide(text, field, setting))

    def _in_spec(self, text: str, setting: str) -> str:
        return USER if setting in _USER_NAMES else self._public(text)

    def _public(self, text: str) -> str:
        if text not in self._cleaned:
            # A public address is needed to reproduce a result, whoever's name is in it.
            parts = _WEB_ADDRESS.split(_VARIABLE.sub(_without_secret, without_known_forms(text)))
            parts[::2] = map(self._without_people, parts[::2])
            self._cleaned[text] = "".join(parts)
        return self._cleaned[text]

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
