"""The starts of llama-server in a pasted command or a launch script."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from orchestrator.spec.commands import windows
from orchestrator.spec.commands.launch import (
    Launch,
    Remark,
    text_of,
    unknown,
    unknown_in,
)
from orchestrator.spec.commands.shell_syntax import Array, Command, Text, Word, commands_in, literal
from orchestrator.spec.commands.shell_words import Variables
from orchestrator.spec.commands.wrappers import is_wrapper, names_a_model, server_in, unwrapped

_PROMPT = re.compile(
    r"(?m)^[ \t]*(?:\([\w.-]+\) )?"
    r"(?:\[?[\w.-]+@[\w.-]+[: ][^\n$#%]*[$#%] |(?:PS )?[A-Z]:\\[^\n>]*> ?|[$%❯➜] )"  # noqa: RUF001
)
_ROOTS_PROMPT = re.compile(r"\A# ")
_DECLARATIONS = ("export", "local", "readonly", "declare", "typeset")
_KEYWORDS = ("then", "do", "{", "}", "!", "while", "until", "done", "function")
_SHELLS = ("sh", "bash", "zsh", "dash", "ash")
_SCRIPTS = (".sh", ".bash", ".bat", ".cmd", ".ps1")
# Scripts that start scripts, or themselves.
_DEEPEST = 4


def launches_in(
    text: str, start: Launch, arguments: Sequence[str] = ("./script",), depth: int = 0
) -> list[Launch]:
    text = _PROMPT.sub("", text)
    is_posix = not windows.is_for_windows(text)
    text = text if is_posix else windows.as_posix(text)
    found = _Script(start, arguments, depth).run(commands_in(text, escapes=is_posix))
    if not found and _ROOTS_PROMPT.match(text):
        return launches_in(text[2:], start, arguments, _DEEPEST)
    return found


def launches_of(launch: Launch, depth: int = 0) -> list[Launch]:
    """Of one command's words: the server, or what the script that they start starts."""
    if not launch.words:
        return []
    launch = unwrapped(launch)
    if depth < _DEEPEST and (found := _in_inner_script(launch, depth + 1)):
        return found
    return [server] if (server := server_in(launch)) else []


def _in_inner_script(launch: Launch, depth: int) -> list[Launch]:
    words = launch.words
    names = [PurePosixPath(word).name for word in words]
    if not (names and (names[0] in _SHELLS or is_wrapper(names[0]) or _is_script(launch))):
        return []
    for at, word in enumerate(words):
        is_here = word.endswith(_SCRIPTS) and unknown_in(word) is None and not launch.container
        if is_here and (path := launch.path(word)).is_file():
            outer = _without_wrappers(launch, at)
            return launches_in(text_of(path), outer, [str(path), *words[at + 1 :]], depth)
        if names_a_model(word):
            break
        # As in `bash -c "…"` and `tmux new "…"`.
        is_command = re.search(r"\s-|\s\S+\.sh$", word) is not None
        if is_command and (found := launches_in(word, _without_wrappers(launch, at), depth=depth)):
            return found
    return []


def _is_script(launch: Launch) -> bool:
    return launch.words[0].endswith(_SCRIPTS)


def _without_wrappers(launch: Launch, at: int) -> Launch:
    """With what the words before `at` set, and a remark on each wrapper among them."""
    stand_in = replace(launch, words=(*launch.words[:at], "llama-server", "-m", "model"))
    return replace(server_in(stand_in) or launch, words=())


class _Script:
    def __init__(self, start: Launch, arguments: Sequence[str], depth: int) -> None:
        self._variables = Variables(start, arguments)
        self._exported = dict.fromkeys(start.env)
        self._exports_all = False
        self._depth = depth
        self._branches: list[tuple[dict[str, list[str]], set[str]]] = []
        """For each open `if` or `case`: the variables before it, and those set in it."""

    def run(self, commands: Sequence[Command]) -> list[Launch]:
        found: list[Launch] = []
        tested = False
        for command, following in zip(commands, [*commands[1:], Command()], strict=True):
            if command.after == ";;":
                self._next_branch()
            words = self._past_keywords(command.words)
            is_conditional = command.after == "||" or (command.after == "&&" and tested)
            tested = is_conditional or (bool(words) and literal(words[0]) in ("[", "[[", "test"))
            if is_conditional:
                self._open_branches()
            launches = self._command(words)
            if command.is_redirected or following.after in ("|", "|&"):
                why = "Paddock keeps the server's log"
                launches = [x.noting(Remark("left_out", "the redirection", why)) for x in launches]
            found += launches
            if is_conditional:
                self._close_branches()
        return found

    def _past_keywords(self, words: list[Word]) -> list[Word]:
        for at, word in enumerate(words):
            keyword = literal(word)
            if keyword in ("if", "case"):
                self._open_branches()
            elif keyword in ("else", "elif"):
                self._next_branch()
            elif keyword in ("fi", "esac"):
                self._close_branches()
            elif keyword not in _KEYWORDS and not keyword.endswith("()"):
                return words[at:]
        return []

    def _open_branches(self) -> None:
        self._branches.append((dict(self._variables.values), set()))

    def _next_branch(self) -> None:
        if self._branches:
            before, changed = self._branches[-1]
            changed |= {k for k, value in self._variables.values.items() if before.get(k) != value}
            self._variables.values = dict(before)

    def _close_branches(self) -> None:
        self._next_branch()
        for name in self._branches.pop()[1] if self._branches else ():
            self._variables.values[name] = [unknown(f"${name}")]

    def _command(self, written: list[Word]) -> list[Launch]:
        variables = self._variables
        count = next((at for at, w in enumerate(written) if not _assignment(w)), len(written))
        if count == len(written) or literal(written[0]) in _DECLARATIONS:
            self._declare(written)
            return []
        own = {name: self._value(name, value) for name, _, value in _assignments(written[:count])}
        earlier = len(variables.remarks)
        words = variables.words(written[count:])
        match words:
            case ["cd" | "pushd", *_, folder]:
                variables.here = variables.here.within(folder)
            case ["set", "-a" | "+a" as option] | ["set", "-o" | "+o" as option, "allexport"]:
                self._exports_all = option.startswith("-")
            case ["unset", *names]:
                variables.values = {k: v for k, v in variables.values.items() if k not in names}
                variables.here = replace(variables.here, unset=variables.here.unset | {*names})
            case ["for" | "read" as keyword, *names]:
                for name in names[:1] if keyword == "for" else names:
                    variables.values[name] = [unknown(f"${name}")]
            case ["shift", *_]:
                for name in [name for name in variables.values if name.isdecimal() and name != "0"]:
                    del variables.values[name]
                variables.values["@"] = rest = variables.values["@"][1:]
                variables.values |= {str(at): [word] for at, word in enumerate(rest, 1)}
            case ["source" | ".", file, *_]:
                self._source(file)
            case _:
                launch = replace(variables.here, words=tuple(words), env=self._env() | own)
                found = launches_of(launch.noting(*variables.remarks), self._depth)
                del variables.remarks[earlier:]
                return found
        return []

    def _env(self) -> dict[str, str]:
        values = self._variables.values
        return {name: " ".join(values[name]) for name in self._exported if name in values}

    def _declare(self, written: list[Word]) -> None:
        values = self._variables.values
        texts = list(map(literal, written))
        exports = self._exports_all or texts[:1] == ["export"] or "-x" in texts
        for name, adds, value in _assignments(written):
            before = values.get(name, []) if adds else []
            match value:
                case (Array(words),):
                    values[name] = before + self._variables.words(words)
                case _:
                    values[name] = ["".join(before) + self._value(name, value)]
            if name in os.environ:
                self._exported[name] = None
        if exports:
            self._exported |= dict.fromkeys(re.split(r"\+?=", text)[0] for text in texts)

    def _value(self, name: str, word: Word) -> str:
        # A list of folders is often put in front of itself, set or not.
        return self._variables.text(word).replace(f":{unknown(f'${name}')}", "")

    def _source(self, file: str) -> None:
        path = self._variables.here.path(file) if unknown_in(file) is None else None
        commands = commands_in(text_of(path)) if path and path.is_file() else None
        if commands is not None and all(map(_only_declares, commands)):
            for command in commands:
                self._declare(command.words)
        else:
            why = "Paddock runs no script, so put what the server needs of it under env"
            self._variables.remarks.append(Remark("left_out", Path(file).name.strip("\0"), why))


def _only_declares(command: Command) -> bool:
    return all(_assignment(word) or literal(word) == "export" for word in command.words)


def _assignment(word: Word) -> re.Match[str] | None:
    first = word[0] if word else None
    is_plain = isinstance(first, Text) and not first.is_quoted
    return re.match(r"([A-Za-z_]\w*)(\+?)=", literal(word[:1])) if is_plain else None


def _assignments(words: Sequence[Word]) -> Iterator[tuple[str, bool, Word]]:
    """Each name, whether the value is added to it, and the value."""
    for word in words:
        if found := _assignment(word):
            rest = literal(word[:1])[found.end() :]
            yield found[1], bool(found[2]), (*([Text(rest, False)] if rest else []), *word[1:])
