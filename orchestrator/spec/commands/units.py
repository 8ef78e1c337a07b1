"""A systemd unit, or some of its lines. See systemd.service(5) and systemd.exec(5)."""

import getpass
import os
import re
from collections.abc import Iterator
from dataclasses import replace

from orchestrator.spec.commands.launch import ASSIGNMENT, Launch, Remark, text_of, unknown
from orchestrator.spec.commands.scripts import launches_of

_PLACING = ("CPUAffinity", "AllowedCPUs", "NUMAPolicy", "Nice", "CPUQuota", "MemoryMax")
_QUOTED = r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'"""


def is_unit(text: str) -> bool:
    return re.search(r"(?m)^[ \t]*ExecStart[ \t]*=", text) is not None


def launches_in_unit(text: str, start: Launch) -> list[Launch]:
    # configparser would keep only the last of a key that is given several times.
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"(?m)^[ \t]*[#;].*\n?", "", text))
    keys: dict[str, list[str]] = {}
    for key, value in re.findall(r"(?m)^[ \t]*(\w+)[ \t]*=(.*)", text):
        # An empty value resets the list, as overrides do.
        keys[key] = [*keys.get(key, []), value.strip()] if value.strip() else []
    user = (keys.get("User") or [""])[-1]
    home = os.path.expanduser(f"~{user}")  # noqa: PTH111
    home = unknown(f"the home of {user}") if home.startswith("~") else home
    # They are the service manager's, which is root's wherever a unit can name a user.
    specifiers = {
        "%": "%",
        "h": "/root" if user else home,
        "u": "root" if user else getpass.getuser(),
    }

    def specified(value: str) -> str:
        return re.sub(r"%([%A-Za-z])", lambda m: specifiers.get(m[1]) or unknown(m[0]), value)

    launch = replace(start, inherits=False)
    for letter in re.findall(r"%([hu])", text.replace("%%", "")) if user else ():
        why = f"systemd makes it {specifiers[letter]}, whatever User= says"
        launch = launch.noting(Remark("changed", f"%{letter}", why))
    for folder in keys.get("WorkingDirectory", [])[-1:]:
        launch = launch.within(home if folder.lstrip("-") == "~" else specified(folder.lstrip("-")))
    words = [word for line in keys.get("Environment", []) for word in _words(specified(line))]
    env = {found[1]: found[2] for found in map(ASSIGNMENT.fullmatch, words) if found}
    for file in keys.get("EnvironmentFile", []):
        path = launch.path(specified(file.removeprefix("-")))
        if path.exists() or not file.startswith("-"):
            env |= _env_file(text_of(path))
    why = "trials run without it, which may change their speed"
    launch = launch.noting(*(Remark("left_out", key, why) for key in _PLACING if keys.get(key)))
    found = []
    for line in keys.get("ExecStart", []):
        words, known = _words(specified(line.lstrip("-+!:"))), {"HOME": home, **env}
        unset = [word for word in words if re.fullmatch(r"\$\w+", word) and word[1:] not in known]
        own = launch.noting(*(Remark("left_out", word, "it is not set") for word in unset))
        found += launches_of(replace(own, words=tuple(_expanded(words, known)), env=env))
    return found


def _env_file(text: str) -> Iterator[tuple[str, str]]:
    """Nothing is expanded, and a comment needs a line of its own."""
    line = r"""(?ms)^[ \t]*(\w+)[ \t]*=[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|((?:[^\\\n]|\\.)*))"""
    for name, single, double, bare in re.findall(line, text):
        double = re.sub(r'\\\n|\\([\\"$`])', r"\1", double)
        yield name, single or double or re.sub(r"\\\n|\\(.)", r"\1", bare.rstrip())


def _words(line: str) -> list[str]:
    """Unlike a shell, systemd keeps a backslash that escapes nothing."""
    words = (found[0] for found in re.finditer(rf"(?:{_QUOTED}|\\.|\S)+", line))
    unquoted = (re.sub(rf"(\\.)|{_QUOTED}", lambda m: m[m.lastindex or 0], w) for w in words)
    return [re.sub(r"""\\([\\"' ])""", r"\1", word) for word in unquoted]


def _expanded(words: list[str], known: dict[str, str]) -> list[str]:
    """`$NAME` alone is split into words, and `${NAME}` never is."""

    def value(found: re.Match[str]) -> str:
        return known.get(found[1], unknown(f"${found[1]}")) if found[1] else "$"

    result = []
    for word in words:
        if re.fullmatch(r"\$\w+", word):
            result += _words(known.get(word[1:], ""))
        else:
            result.append(re.sub(r"\$\{(\w+)\}|\$\$", value, word))
    return result
