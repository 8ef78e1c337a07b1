"""A shell script's commands and words.

shlex forgets what was quoted and knows no substitutions, and a strict parser would refuse much of
what people paste.
"""

import re
from dataclasses import dataclass, field

from agents.system.errors import InputError


@dataclass(frozen=True)
class Text:
    text: str
    is_quoted: bool


@dataclass(frozen=True)
class Variable:
    name: str
    is_quoted: bool
    operator: str = ""
    """What follows the name in braces, such as `:-` or `[@]`."""
    operand: "Word" = ()


@dataclass(frozen=True)
class Output:
    """`$(…)`, or backquotes."""

    commands: "list[Command]"
    is_quoted: bool


@dataclass(frozen=True)
class Array:
    words: "list[Word]"


@dataclass(frozen=True)
class Arithmetic:
    expression: "Word"


Part = Text | Variable | Output | Array | Arithmetic
Word = tuple[Part, ...]


@dataclass
class Command:
    after: str = "\n"
    """The operator in front of it."""
    words: list[Word] = field(default_factory=list)
    is_redirected: bool = False
    mended_at: int | None = None
    """The first word that a shell would not take as part of it."""


# A backslash continues a line even with blanks or a comment behind it, or the line break lost.
_GAP = re.compile(r"(?:[ \t]|\\[ \t]*(?:#.*)?(?:\n|\Z)(?:> )?|\\[ \t]+(?=-))*(?:#.*)?")
_OPERATOR = re.compile(r"&&|\|\||;;|\|&|[;|&()\n]")
_REDIRECTION = re.compile(r"(?:&|\*|\d*)(?:<<<|(?P<here><<-?)|>>|[<>][&|]?)[ \t]*")
# llama-swap needs no backslashes, and posts lose them.
_MORE_FLAGS = re.compile(r"(?:\n[ \t]*(?:#.*)?)+(?=--?[A-Za-z])")
_BROKEN_GAP = re.compile(r"\\(?:[ \t]+|[ \t]*#.*)\n")
_FUNCTION = re.compile(r"(?:function[ \t]+([\w:-]+)(?: *\(\))?|([\w:-]+) *\(\))\s*(?=[{(])")
_ARITHMETIC = re.compile(r"\(\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)\)")
_SENTENCE = re.compile(r"[A-Z][a-z]*(?:['’,][a-z]*)? [A-Za-z].*")  # noqa: RUF001
_NAME = r"[A-Za-z_]\w*|[\d@*#?$!]"
_VARIABLE = re.compile(rf"\$({_NAME})|\$\{{([#!]?(?:{_NAME}))(\[[^]]*\]|:?[-=+?]|)", re.ASCII)
_DEEPEST = 32


class _Unclosed(Exception):
    pass


def commands_in(text: str, *, escapes: bool = True) -> list[Command]:
    """Without `escapes` a backslash is an ordinary character, as on Windows."""
    try:
        return _Scanner(text, escapes).commands("")
    except _Unclosed:
        raise InputError("A redirection has no closing quotation or bracket.") from None


def literal(word: Word) -> str:
    return "".join(part.text for part in word if isinstance(part, Text))


class _Scanner:
    def __init__(self, text: str, escapes: bool) -> None:
        self._text, self._escapes = text, escapes
        self._at = self._depth = 0

    def commands(self, closer: str) -> list[Command]:
        found = [Command()]
        here_documents: list[str] = []
        brackets = 0
        while (gap := self._take(_GAP)) and self._at < len(self._text):
            command = found[-1]
            if closer and not brackets and self._skip(closer):
                return found
            if not (closer or command.words) and self._take(_SENTENCE):
                continue
            goes_on = command.words and not here_documents and self._take(_MORE_FLAGS)
            if goes_on or _BROKEN_GAP.search(gap[0]):
                command.mended_at = command.mended_at or len(command.words)
            if not command.words and (function := self._take(_FUNCTION)):
                command.words += _plain("function", function[1] or function[2])
                found.append(Command())
            elif sums := self._take(_ARITHMETIC):
                command.words += _plain("let", sums[1])
            elif redirection := self._take(_REDIRECTION):
                command.is_redirected = True
                target = literal(self._word(closer))
                here_documents += [target] if redirection["here"] else []
            elif operator := self._take(_OPERATOR):
                brackets = max(0, brackets + (operator[0] == "(") - (operator[0] == ")"))
                while operator[0] == "\n" and here_documents:
                    self._take(re.compile(rf"(?ms).*?^[ \t]*{re.escape(here_documents.pop(0))}$"))
                if command.words or operator[0] != "\n" or command.after == ")":
                    found.append(Command(operator[0]))
            else:
                self._add_word(command, closer)
        if closer:
            raise _Unclosed
        return found

    def _add_word(self, command: Command, closer: str) -> None:
        start, depth = self._at, self._depth
        try:
            command.words.append(self._word(closer))
        except _Unclosed:
            if closer:
                raise
            if any(re.match(r"--?[A-Za-z]", literal(word)) for word in command.words):
                line = self._text.count("\n", 0, start) + 1
                raise InputError(f"Line {line} has no closing quotation or bracket.") from None
            # A line of a log, or of prose.
            command.words.clear()
            self._at, self._depth = start, depth
            self._take(re.compile(r".*"))

    def _word(self, closer: str) -> Word:
        parts: list[Part] = []
        brackets = 0
        while (letter := self._next()) and letter not in " \t\n":
            if not brackets and letter in f";|&<>){closer}":
                break
            if letter == "(" and re.fullmatch(r"\w+\+?=", literal(tuple(parts[:256]))):
                self._at += 1
                parts.append(Array([word for each in self._nested(")") for word in each.words]))
            elif self._skip("'"):
                parts.append(Text(self._until_quote(r"([^']*)'"), is_quoted=True))
            elif self._skip("$'"):
                escaped = self._until_quote(r"((?:[^'\\]|\\.)*)'")
                parts.append(Text(re.sub(r"\\([\\'\"nt])", _unescaped, escaped), is_quoted=True))
            elif self._skip('"'):
                parts += [Text("", is_quoted=True), *self._enclosed('"', is_quoted=True)]
            elif not self._skip("\\\n"):
                brackets += (letter == "(") - (letter == ")")
                parts.append(self._part(is_quoted=False))
        return tuple(parts)

    def _enclosed(self, closer: str, *, is_quoted: bool) -> Word:
        parts: list[Part] = []
        self._descend()
        while not self._skip(closer):
            if not self._next():
                raise _Unclosed
            if self._skip('"'):
                parts += self._enclosed('"', is_quoted=True)
            elif not is_quoted and self._skip("'"):
                parts.append(Text(self._until_quote(r"([^']*)'"), is_quoted=True))
            elif not self._skip("\\\n"):
                parts.append(self._part(is_quoted=is_quoted))
        self._depth -= 1
        return tuple(parts)

    def _part(self, *, is_quoted: bool) -> Part:
        if sums := self._take(re.compile(rf"\${_ARITHMETIC.pattern}")):
            inner = _Scanner(f"{sums[1]}\0", self._escapes)
            return Arithmetic(inner._enclosed("\0", is_quoted=True))
        if self._skip("$("):
            return Output(self._nested(")"), is_quoted)
        if self._skip("`"):
            if self._take(re.compile(r" *#[^`\n]*`")):
                return Text("", is_quoted)
            return Output(self._nested("`"), is_quoted)
        if found := self._take(_VARIABLE):
            if found[1]:
                return Variable(found[1], is_quoted)
            return Variable(found[2], is_quoted, found[3], self._enclosed("}", is_quoted=is_quoted))
        escapable = '"' if not self._escapes else r'["$`\\]' if is_quoted else "."
        if found := self._take(re.compile(rf"\\({escapable})")):
            return Text(found[1], is_quoted=True)
        found = self._take(re.compile(r"(?s)[\w./=,:+~-]+|."))
        return Text(found[0] if found else "", is_quoted)

    def _nested(self, closer: str) -> list[Command]:
        self._descend()
        found = self.commands(closer)
        self._depth -= 1
        return found

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise InputError(f"The command is nested more than {_DEEPEST} levels deep.")

    def _until_quote(self, pattern: str) -> str:
        if not (found := self._take(re.compile(pattern))):
            raise _Unclosed
        return found[1]

    def _next(self) -> str:
        return self._text[self._at : self._at + 1]

    def _skip(self, text: str) -> bool:
        is_here = self._text.startswith(text, self._at)
        self._at += len(text) * is_here
        return is_here

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found


def _plain(*texts: str) -> list[Word]:
    return [(Text(text, is_quoted=True),) for text in texts]


def _unescaped(found: re.Match[str]) -> str:
    return {"n": "\n", "t": "\t"}.get(found[1], found[1])
