"""What a script's words stand for, as far as that can be told without running anything."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import PurePosixPath

from agents.system.errors import InputError
from agents.system.folders import expand_home
from orchestrator.spec.commands.arithmetic import value_of
from orchestrator.spec.commands.launch import Launch, Remark, unknown, unknown_in
from orchestrator.spec.commands.shell_syntax import (
    Arithmetic,
    Array,
    Output,
    Part,
    Text,
    Variable,
    Word,
)
from orchestrator.spec.commands.switches import is_switch
from orchestrator.spec.document import LARGEST_FILE_BYTES

_ASSIGNED = re.compile(
    r"\b(\w+) *(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--(?!\w))|(?:\+\+|--) *(\w+)", re.ASCII
)


class Variables:
    def __init__(self, start: Launch, arguments: Sequence[str]) -> None:
        """`arguments` begin with the script's own name."""
        self.here = start
        self.values: dict[str, list[str]] = {
            name: [value] for name, value in {**os.environ, **start.env}.items()
        }
        self.values |= {name: list(arguments[:1]) for name in ("0", "BASH_SOURCE")}
        self.values["@"] = list(arguments[1:])
        self.remarks: list[Remark] = []

    def forget(self, *names: str) -> None:
        self.values |= {name: [unknown(f"${name}")] for name in names}

    def forget_those_set_in(self, code: str) -> None:
        names = (before or after for before, after in _ASSIGNED.findall(code))
        self.forget(*filter(str.isidentifier, names))

    def forget_folder(self) -> None:
        self.here = self.here.within(unknown("the current folder"))

    def get(self, name: str) -> list[str] | None:
        if name == "PWD":
            return [str(self.here.folders[0])]
        if not re.fullmatch(r"[1-9]", name):
            return self.values.get(name)
        arguments = self.values["@"][: int(name)]
        # One that is not known may be any number of words.
        if any(unknown_in(word) is not None for word in arguments):
            return [unknown(f"${name}")]
        return arguments[int(name) - 1 :] or None

    def words(self, written: Sequence[Word]) -> list[str]:
        words: list[str] = []
        for word in written:
            match word:
                case (Variable(name, False, "", ()),) if self.get(name) is None and _is_whole(
                    words
                ):
                    self.remarks.append(Remark("left_out", f"${name}", "it is not set"))
                case _:
                    words += self._fields(word)
        return words

    def text(self, word: Word) -> str:
        """As in an assignment, where nothing is split."""
        text = "".join(" ".join(self._values(part)) for part in word)
        if len(text) > LARGEST_FILE_BYTES:
            raise InputError("A variable of the script grows past 1 MiB. Give the command alone.")
        return text

    def _fields(self, word: Word) -> list[str]:
        fields: list[str] = []
        is_open = False
        # Empty quotes make a word, but not those around an empty array.
        is_list = any(isinstance(p, Variable) and "@" in p.name + p.operator for p in word)
        for part in word:
            values = self._values(part)
            is_split = isinstance(part, Variable | Output) and not part.is_quoted
            if isinstance(part, Variable) and part.operand and not self.get(part.name):
                is_split &= not all(isinstance(p, Text) and p.is_quoted for p in part.operand)
            if is_split:
                values = re.split(r"[ \t\n]+", " ".join(values))
            is_kept = isinstance(part, Text | Variable | Output) and part.is_quoted
            for at, value in enumerate(values):
                is_open = is_open and not at
                if is_open:
                    fields[-1] += value
                elif value or (is_kept and not (is_list and isinstance(part, Text))):
                    fields.append(value)
                    is_open = True
        if sum(map(len, fields)) > LARGEST_FILE_BYTES:
            raise InputError("A word of the script grows past 1 MiB. Give the command alone.")
        return fields

    def _values(self, part: Part) -> list[str]:
        match part:
            case Text(text, False) if text == "~" or text.startswith("~/"):
                return [str(expand_home("~")) + text[1:]]
            case Text(text):
                return [text]
            case Array(words):
                return self.words(words)
            case Output():
                return [self._output(part)]
            case Variable():
                return self._variable(part)
            case Arithmetic(expression):
                self.forget_those_set_in(text := self.text(expression))
                text = re.sub(
                    r"\b[A-Za-z_]\w*", lambda m: f"({' '.join(self.get(m[0]) or ())})", text
                )
                value = value_of(text)
                return [unknown("$((…))") if value is None else str(value)]

    def _variable(self, variable: Variable) -> list[str]:
        name, operator = variable.name.replace("*", "@"), variable.operator
        values = self.get(name)
        is_set = values is not None and (any(values) or not operator.startswith(":"))
        operand = self.text(variable.operand)
        missing = [unknown(f"${name}")]
        if (
            values
            and any(unknown_in(value) is not None for value in values)
            and operator[:1] != "["
        ):
            return values
        match operator.removeprefix(":"):
            case "-" | "=" if not is_set:
                if "=" in operator:
                    self.values[name] = [operand]
                return [operand]
            case "+":
                return [operand if is_set else ""]
            case "" if operand == "%/*" and values:
                return [str(PurePosixPath(values[0]).parent)]
            case "" | "[@]" | "[*]" if not operand and values is not None:
                if "*" in variable.name + operator:
                    return [" ".join(values)]
                return values if "@" in name + operator else values[:1]
            case "-" | "=" | "?" | "[0]" if values:
                return values[:1]
        return missing

    def _output(self, output: Output) -> str:
        """The few commands that launch scripts ask, and whose answers need no running."""
        here, said = self.here, ""
        for command in output.commands:
            words = [word for word in self.words(command.words) if word not in ("--", "-P", "-L")]
            if doubt := next((word for word in words if unknown_in(word) is not None), None):
                return doubt
            match words:
                case []:
                    pass
                case ["cd", folder]:
                    here = here.within(folder)
                case ["pwd"]:
                    said = str(here.folders[0])
                case ["dirname", path]:
                    said = str(PurePosixPath(path).parent)
                case ["realpath", path] | ["readlink", "-f", path]:
                    said = str(here.path(path))
                case ["which", program] | ["command", "-v", program]:
                    said = shutil.which(program) or program
                case ["nproc"]:
                    said = str(len(os.sched_getaffinity(0)))
                    self.remarks.append(Remark("assumed", "$(nproc)", f"it is {said} on this host"))
                case _:
                    return unknown(f"$({words[0]}…)")
        return said


def _is_whole(words: Sequence[str]) -> bool:
    """Whether the command can do without another word, as it does without an empty $EXTRA."""
    has_flag = any(word.startswith("-") for word in words)
    return has_flag and (not re.match(r"--?[A-Za-z]", words[-1]) or is_switch(words[-1]))
