"""A YAML file as plain data, with the line of every key.

No scalar is given a type here. YAML would turn `on` into true, `0.10` into 0.1 and the commit
`1234e56` into a float; the text stays as written until a field says what it must be.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from agents.system import folders
from agents.system.errors import InputError
from agents.system.folders import expand_home
from agents.system.text_files import decoded, read_at_most

Location = tuple[str | int, ...]
Options = Mapping[Location, str]
"""For the parts of a spec that were made from a command's options: what its user calls each."""

# Far above any spec written by hand, and low enough to refuse an alias bomb at once.
LARGEST_FILE_BYTES = 1 << 20
MOST_VALUES = 100_000
MOST_CHARACTERS = 16 << 20
DEEPEST = 32


class Unquoted(str):
    """A scalar written without quotes, which may therefore mean a number or a switch."""

    __slots__ = ()


@dataclass
class Document:
    path: Path
    text: str
    data: object = None
    folder: str = "."
    """Where its relative paths start, from the file's own folder."""
    options: Options = field(default_factory=dict)
    _lines: dict[Location, int] = field(default_factory=dict)
    _merges_left: int = MOST_VALUES
    _characters_left: int = MOST_CHARACTERS
    _root: Location = ()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            content = read_at_most(path, LARGEST_FILE_BYTES)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Give the path of a YAML file.") from None
        if content is None:
            raise InputError(f"{path}: larger than 1 MiB. Is this the right file?")
        try:
            return cls.parse(path, decoded(content))
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None

    @classmethod
    def parse(cls, path: Path, text: str) -> Self:
        document = cls(path, text)
        # The parser takes 20 s over a MiB of short values, so those are counted first, roughly.
        if sum(map(text.count, ",[{\n")) > MOST_VALUES:
            raise InputError(f"{path}: holds over {MOST_VALUES:,} values. Put prompts in a file.")
        try:
            root = YAML(typ="safe", pure=True).compose(text)
        except MarkedYAMLError as error:
            raise InputError(_syntax_error(path, text, error)) from None
        except ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise InputError(f"{path}:{line}: a control character. Remove it.") from None
        except (YAMLError, AssertionError, ValueError) as error:
            raise InputError(f"{path}:1: not valid YAML: {error}") from None
        except RecursionError:
            raise InputError(f"{path}:1: nested more than {DEEPEST} levels deep.") from None
        if root is not None:
            document.data = document._convert(root, ())
        return document

    def part(self, location: Location, data: object) -> Self:
        """Data made from what stands at `location`; its errors point there."""
        return replace(self, data=data, _root=location)

    def place(self, location: Sequence[str | int]) -> str:
        """Such as "sweep.yaml:14: configs.fast.flags"."""
        if option := self.option_at(location):
            # A flag or a variable has the name that its user gave it.
            is_named = len(location) > 1 and location[-2] in ("flags", "env")
            return f"{option}: {location[-1]}" if is_named else option
        known = location = (*self._root, *location)
        while known and known not in self._lines:
            known = known[:-1]
        key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in location).lstrip(".")
        if key and self.path.parent == folders.made_specs():
            return key  # Its user wrote options or a mapping, and has never seen this file.
        return f"{self.path}:{self._lines.get(known, 1)}" + (f": {key}" if key else "")

    def option_at(self, location: Sequence[str | int]) -> str | None:
        whole = (*self._root, *location)
        starts = (whole[:length] for length in range(len(whole), -1, -1))
        return next((self.options[start] for start in starts if start in self.options), None)

    def no_file(self, location: Sequence[str | int], path: object, advice: str = "") -> InputError:
        hint = "A relative path starts at the spec's folder."
        hint = "Check the path." if self.option_at(location) else hint
        return self.error(location, f"there is no file {path}. {hint} {advice}".rstrip())

    def error(self, location: Sequence[str | int], message: str) -> InputError:
        return InputError(f"{self.place(location)}: {message}")

    def resolve(self, written: str) -> Path:
        """A path as the file means it: relative to its `folder`."""
        start = self.path.absolute().parent / expand_home(self.folder)
        return Path(os.path.normpath(start / expand_home(written)))

    def _convert(self, node: Node, location: Location) -> object:
        self._lines.setdefault(location, node.start_mark.line + 1)
        if len(location) > DEEPEST:
            raise self.error(location[:2], "nested too deeply, or an alias contains itself.")
        if len(self._lines) > MOST_VALUES:
            raise self.error(location[:1], f"its aliases expand to over {MOST_VALUES:,} values.")
        if isinstance(node, MappingNode):
            return {
                name: self._convert(value, (*location, name))
                for name, value in self._entries(node, location, 0).items()
            }
        if isinstance(node, SequenceNode):
            return [self._convert(item, (*location, at)) for at, item in enumerate(node.value)]
        text = self._text(node, location)
        if isinstance(node, ScalarNode) and node.style is not None:
            return text
        return None if text in ("", "~", "null", "Null", "NULL") else Unquoted(text)

    def _text(self, node: Node, location: Location) -> str:
        text = str(node.value)
        self._characters_left -= len(text) + 1
        if self._characters_left < 0:
            message = f"its aliases expand to over {MOST_CHARACTERS >> 20} MiB of text."
            raise self.error(location[:1], message)
        # An escape such as "\0" or "\ud800" gives text that no command line or database can hold.
        if "\0" in text or text.encode(errors="ignore").decode() != text:
            raise self.error(location, "holds an escape that is not a character of text.")
        return text

    def _entries(self, node: MappingNode, location: Location, merges: int) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        lines: dict[str, int] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                raise InputError(f"{self.path}:{line}: a key must be plain text.")
            name = self._text(key, location)
            if name == "<<" and key.style is None:
                for source in value.value if isinstance(value, SequenceNode) else [value]:
                    self._merges_left -= 1
                    if not isinstance(source, MappingNode):
                        raise InputError(f"{self.path}:{line}: << can merge only mappings.")
                    if merges > DEEPEST or self._merges_left < 0:
                        raise InputError(f"{self.path}:{line}: too many merges, or a circular one.")
                    merged = self._entries(source, location, merges + 1) | merged
                continue
            self._lines[*location, name] = line
            if name in own:
                message = f"given twice; it is also on line {lines[name]}. Keep one."
                raise self.error((*location, name), message)
            own[name], lines[name] = value, line
        self._lines |= {(*location, name): line for name, line in lines.items()}
        return merged | own


def _syntax_error(path: Path, text: str, error: MarkedYAMLError) -> str:
    mark = error.problem_mark or error.context_mark
    line = mark.line + 1 if mark else 1
    if "\t" in "".join(text.splitlines()[line - 1 : line]):
        return f"{path}:{line}: a tab. YAML is indented with spaces only."
    lines = text.splitlines()
    for number in range(max(line - 1, 1), min(line, len(lines)) + 1):
        if "\N{NO-BREAK SPACE}" in lines[number - 1]:
            return f"{path}:{number}: a no-break space, as web pages have. Type a plain one."
        if lines[number - 1].startswith("```"):
            return f"{path}:{number}: a Markdown fence. Remove the lines of backticks."
    if "single document" in (error.context or ""):
        return f"{path}:{line}: a second YAML document. Keep one in each file."
    opened = error.context_mark.line + 1 if error.context_mark else line
    context = f" ({error.context} from line {opened})" if opened != line else ""
    return (
        f"{path}:{line}: not valid YAML: {error.problem}{context}. Check the indentation and "
        "brackets, and put quotes around text that holds ': ' or begins with a symbol."
    )
