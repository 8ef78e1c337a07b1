"""A systemd unit, or some of its lines. See systemd.service(5) and systemd.exec(5)."""

import getpass
import re
from dataclasses import replace

from agents.system.folders import expand_home
from orchestrator.spec.commands.containers import variables_in
from orchestrator.spec.commands.launch import ASSIGNMENT, Launch, Remark, unknown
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
    user = (keys.get("User") or [getpass.getuser()])[-1]
    specifiers = {"%": "%", "h": str(expand_home("~")), "u": user}

    def specified(value: str) -> str:
        return re.sub(r"%([%A-Za-z])", lambda m: specifiers.get(m[1]) or unknown(m[0]), value)

    launch = replace(start, inherits=False)
    for folder in keys.get("WorkingDirectory", [])[-1:]:
        launch = launch.within(specified(folder.removeprefix("-")))
    words = [word for line in keys.get("Environment", []) for word in _words(specified(line))]
    env = {found[1]: found[2] for found in map(ASSIGNMENT.fullmatch, words) if found}
    for file in keys.get("EnvironmentFile", []):
        path = launch.path(specified(file.removeprefix("-")))
        if path.exists() or not file.startswith("-"):
            env |= variables_in(path)
    why = "trials run without it, which may change their speed"
    launch = launch.noting(*(Remark("left_out", key, why) for key in _PLACING if keys.get(key)))
    found = []
    for line in keys.get("ExecStart", []):
        command = _expanded(_words(specified(line.lstrip("-+!:"))), env)
        found += launches_of(replace(launch, words=tuple(command), env=env))
    return found


def _words(line: str) -> list[str]:
    """Unlike a shell, systemd keeps a backslash that escapes nothing."""
    words = (found[0] for found in re.finditer(rf"(?:{_QUOTED}|\\.|\S)+", line))
    unquoted = (re.sub(rf"(\\.)|{_QUOTED}", lambda m: m[m.lastindex or 0], w) for w in words)
    return [re.sub(r"""\\([\\"' ])""", r"\1", word) for word in unquoted]


def _expanded(words: list[str], env: dict[str, str]) -> list[str]:
    """`$NAME` alone is split into words, and `${NAME}` never is."""
    known = {"HOME": str(expand_home("~")), **env}

    def value(found: re.Match[str]) -> str:
        return known.get(found[1], unknown(f"${found[1]}")) if found[1] else "$"

    result = []
    for word in words:
        if re.fullmatch(r"\$\w+", word):
            result += _words(known.get(word[1:], ""))
        else:
            result.append(re.sub(r"\$\{(\w+)\}|\$\$", value, word))
    return result
