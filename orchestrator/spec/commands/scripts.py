"""The starts of llama-server in a pasted command or a launch script."""

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from agents.system.errors import InputError
from orchestrator.spec.commands import windows
from orchestrator.spec.commands.blocks import Blocks
from orchestrator.spec.commands.launch import (
    Launch,
    Remark,
    text_of,
    unknown,
    unknown_in,
)
from orchestrator.spec.commands.shell_syntax import (
    Array,
    Command,
    Output,
    Text,
    Word,
    commands_in,
    literal,
)
from orchestrator.spec.commands.shell_words import Variables
from orchestrator.spec.commands.wrappers import is_wrapper, names_a_model, server_in, unwrapped

_PROMPT = re.compile(
    r"(?m)^[ \t]*(?:\([\w.-]+\) )?"
    r"(?:\[?[\w.-]+@[\w.-]+[: ][^\n$#%]*[$#%] |(?:PS )?[A-Z]:\\[^\n>]*> ?|[$%❯➜] )"  # noqa: RUF001
)
_ROOTS_PROMPT = re.compile(r"\A# ")
_DECLARATIONS = ("export", "local", "readonly", "declare", "typeset")
_OPENERS = {"fi": "if", "esac": "case", "done": "do", "}": "{"}
# What stands before these runs in a subshell.
_APART = ("|", "|&", "&")
_LEADING = ("{", "}", "if", "then", "else", "elif", "do", "!", "while", "until")
_MOST_CALLS = 1000
_SHELLS = ("sh", "bash", "zsh", "dash", "ash")
_SCRIPTS = (".sh", ".bash", ".bat", ".cmd", ".ps1")
# Scripts that start scripts, or themselves.
_DEEPEST = 4


def launches_in(
    text: str, start: Launch, arguments: Sequence[str] = ("./script",), depth: int = 0
) -> list[Launch]:
    text = _PROMPT.sub("", text)
    is_posix = not windows.is_for_windows(text)
    if not is_posix:
        text, start = windows.as_posix(text), start.noting(windows.REMARK)
    script = _Script(start, arguments, depth, is_posix)
    found = script.launches(commands_in(text, escapes=is_posix))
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
    def __init__(self, start: Launch, arguments: Sequence[str], depth: int, is_posix: bool) -> None:
        self._variables = Variables(start, arguments)
        self._exported = dict.fromkeys(start.env)
        self._exports_all = False
        self._depth, self._is_posix = depth, is_posix
        self._blocks = Blocks(self._variables)
        self._functions: dict[str, list[Command]] = {}
        self._outside: dict[str, list[str] | None] = {}
        """What the running function's own variables hide."""
        self._calls = 0
        self._found: list[Launch] = []

    def launches(self, commands: list[Command]) -> list[Launch]:
        self._run(commands)
        if not self._found:
            # As in a function that was copied from a .bashrc.
            self._call_any([])
        return self._found

    def _run(self, commands: list[Command]) -> None:
        blocks, rest = self._blocks, deque(commands)
        has_succeeded = is_pattern = False
        while rest:
            command = rest.popleft()
            following = rest[0].after if rest else ""
            self._pass_operator(command.after, has_succeeded)
            words = self._past_keywords(command.words, following)
            has_succeeded = bool(words) and _only_declares(command) and not _asks(command)
            first = literal(words[0]) if words else ""
            is_pattern = (is_pattern or command.after == ";;") and command.after != ")"
            is_pattern = first == "case" or (is_pattern and (bool(words) or not command.words))
            if is_pattern:
                continue
            if len(words) == 2 and first == "function":
                self._functions[literal(words[1])] = _body(rest)
                continue
            if following in _APART and words:
                blocks.open("|")
            for launch in self._command(words):
                launch = launch.noting(*_remarks_on(command, following))
                self._found += [launch] * (launch not in self._found)

    def _pass_operator(self, operator: str, has_succeeded: bool) -> None:
        blocks = self._blocks
        # Within a row of &&, each command follows all those before it.
        while blocks.innermost in {"&&", "||", "|"} - {"&&" if operator == "&&" else ""}:
            if operator in ("(", "|", "|&"):
                break
            blocks.close(blocks.innermost)
        if operator in ("(", "||", "|", "|&") or (operator == "&&" and not has_succeeded):
            blocks.open(operator.replace("|&", "|"))
        elif operator == ";;":
            blocks.next_branch("case")
        elif operator == ")" and blocks.innermost != "case":
            # On Windows, brackets make no subshell.
            (blocks.discard if self._is_posix else blocks.close)("(")

    def _past_keywords(self, words: list[Word], following: str) -> list[Word]:
        blocks = self._blocks
        for at, keyword in enumerate(map(literal, words)):
            if keyword == "case":
                blocks.open(keyword)
                return words[at:]
            if keyword in ("if", "do", "{"):
                blocks.open(keyword)
            elif keyword in ("else", "elif"):
                blocks.next_branch("if")
            elif keyword == "}" and self._is_posix and following not in _APART:
                blocks.keep("{")
            elif keyword in _OPENERS:
                blocks.close(_OPENERS[keyword])
            elif keyword not in ("then", "!", "while", "until", "builtin"):
                return words[at:]
        return []

    def _command(self, written: list[Word]) -> list[Launch]:
        variables = self._variables
        count = next((at for at, w in enumerate(written) if not _assignment(w)), len(written))
        if count == len(written) or literal(written[0]) in _DECLARATIONS:
            self._declare(written)
            return []
        own = {name: self._value(name, value) for name, _, value in _assignments(written[:count])}
        earlier = len(variables.remarks)
        words = variables.words(written[count:])
        if words and words[0] in self._functions:
            self._call(words[0], words[1:], own)
        elif not self._is_built_in(words):
            launch = replace(variables.here, words=tuple(words), env=self._env() | own)
            found = launches_of(launch.noting(*variables.remarks), self._depth)
            del variables.remarks[earlier:]
            if words[:1] == ["eval"]:
                variables.forget_those_set_in(" ".join(words))
            elif words and not found and re.fullmatch(r"\0\$\w+\0", words[0]):
                self._call_any(words[1:])
            return found
        return []

    def _is_built_in(self, words: list[str]) -> bool:
        """Does what the shell's own commands do to variables, or forgets what they may change."""
        variables = self._variables
        arguments = variables.values["@"]
        match words:
            case ["cd" | "pushd", *_, folder] if not folder.startswith(("-", "+")):
                variables.here = variables.here.within(folder)
            case ["cd" | "pushd" | "popd", *_]:
                variables.forget_folder()
            case ["set", *options]:
                text = " ".join(takewhile(lambda word: word != "--", options))
                if found := re.search(r"(?:^| )([-+])(?:[a-z]*a|o allexport)", text):
                    self._exports_all = found[1] == "-"
                if "--" in options:
                    variables.values["@"] = options[options.index("--") + 1 :]
                elif not re.fullmatch(r"(?: ?[-+](?:\w*o \w+|\w+))*", text):
                    variables.forget("@")
            case ["shift"] | ["shift", _]:
                count = "".join(words[1:]) or "1"
                if not re.fullmatch(r"[0-9]", count) or unknown_in("".join(arguments)):
                    variables.forget("@")
                elif int(count) <= len(arguments):
                    variables.values["@"] = arguments[int(count) :]
            case ["unset", *names]:
                gone = set(filter(str.isidentifier, names))
                variables.values = {k: v for k, v in variables.values.items() if k not in gone}
                variables.here = replace(variables.here, unset=variables.here.unset | gone)
                variables.forget(*(name.partition("[")[0] for name in names if "[" in name))
            case ["let", *sums] | ["for", "let", *sums]:
                variables.forget_those_set_in(" ".join(sums))
            case ["for" | "select", name, *_] | ["printf", "-v", name, *_]:
                variables.forget(name)
            case ["read" | "mapfile" | "readarray" | "getopts", *names]:
                variables.forget(*filter(str.isidentifier, names))
            case [first, *_] if element := re.match(r"(\w+)\[.*\]\+?=", first):
                variables.forget(element[1])
            case ["source" | ".", file, *_]:
                self._source(file)
            case _:
                return False
        return True

    def _call(self, name: str, arguments: list[str], own: Mapping[str, str]) -> None:
        self._calls += 1
        if self._calls > _MOST_CALLS:
            raise InputError("The script calls too many functions. Give the command alone.")
        variables, outer = self._variables, self._outside
        given = {"@": arguments} | {key: [value] for key, value in own.items()}
        self._outside = {key: variables.values.get(key) for key in given}
        variables.values |= given
        self._exported |= dict.fromkeys(own)
        # While it runs it is no function, so one that calls itself ends.
        body = self._functions.pop(name)
        # What follows a `return` may not run.
        may_return = any(literal(w) == "return" for each in body[:-2] for w in each.words[:2])
        self._blocks.open("function")
        self._run(body)
        (self._blocks.close if may_return else self._blocks.keep)("function")
        self._functions[name] = body
        for key, value in self._outside.items():
            variables.values.pop(key, None)
            variables.values |= {} if value is None else {key: value}
        self._outside = outer

    def _call_any(self, arguments: list[str]) -> None:
        self._blocks.open("any")
        for name in list(self._functions):
            self._call(name, arguments, {})
            self._blocks.next_branch("any")
        self._blocks.close("any")

    def _env(self) -> dict[str, str]:
        values = self._variables.values
        changed = [name for name, text in os.environ.items() if values.get(name) != [text]]
        names = [*self._exported, *changed]
        return {name: " ".join(values[name]) for name in names if name in values}

    def _declare(self, written: list[Word]) -> None:
        values = self._variables.values
        texts = list(map(literal, written))
        exports = self._exports_all or texts[:1] == ["export"] or "-x" in texts
        names = [re.split(r"\+?=", text)[0] for text in texts if not text.startswith("-")]
        is_local = texts[:1] in (["local"], ["declare"], ["typeset"]) and "-g" not in texts
        for name in names[1:] if is_local else ():
            self._outside.setdefault(name, values.get(name))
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
            self._exported |= dict.fromkeys(names)
        # Such as -i, which makes sums of the values.
        if any(re.match(r"-\w*[inluA]", text) for text in texts):
            self._variables.forget(*names[1:])

    def _value(self, name: str, word: Word) -> str:
        # A list of folders is often put in front of itself, set or not.
        text = self._variables.text(word)
        is_set = name in self._variables.values
        return text if is_set else text.replace(f":{unknown(f'${name}')}", "")

    def _source(self, file: str) -> None:
        path = self._variables.here.path(file) if unknown_in(file) is None else None
        text = text_of(path) if path and path.is_file() else None
        commands = None if text is None else commands_in(text)
        if commands is not None and all(_only_declares(x) and x.after in "\n;" for x in commands):
            for command in commands:
                self._declare(command.words)
        else:
            self._variables.forget_those_set_in(text or "")
            if re.search(r"(?m)^cd ", text or ""):
                self._variables.forget_folder()
            why = "Paddock runs no script, so put what the server needs of it under env"
            self._variables.remarks.append(Remark("left_out", Path(file).name.strip("\0"), why))


def _body(rest: deque[Command]) -> list[Command]:
    """Takes a function's commands, up to the bracket that ends them."""
    body: list[Command] = []
    braces = brackets = 0
    while rest and (braces > 0 or brackets > 0 or not any(x.words for x in body)):
        body.append(command := rest.popleft())
        texts = list(takewhile(_LEADING.__contains__, map(literal, command.words)))
        braces += texts.count("{") - texts.count("}")
        brackets += 0 if braces else (command.after == "(") - (command.after == ")")
    return body


def _remarks_on(command: Command, following: str) -> Iterator[Remark]:
    if command.is_redirected or following in ("|", "|&"):
        yield Remark("left_out", "the redirection", "Paddock keeps the server's log")
    if command.mended_at and (lost := command.words[command.mended_at :]):
        flag = re.match(r"--?[a-z-]+", literal(lost[0]))
        why = "a shell ends it earlier, at a comment or a line that does not end in a backslash"
        yield Remark("assumed", f"that the command goes on{f' at {flag[0]}' if flag else ''}", why)


def _asks(command: Command) -> bool:
    return any(isinstance(part, Output) for word in command.words for part in word)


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
