"""Changing the values and comments of a YAML text, and nothing else of it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.error import YAMLError

from orchestrator.spec.document import Location

_ANCHOR_AND_TAG = re.compile(r"([&!]\S*\s+(#.*\s+)*)*")
_COMMENT = re.compile(r"(?<=#).*")
# Text that needs no quotes, in a block or between brackets.
_PLAIN = re.compile(r"(?!null$)(\w|~/|/|--?\w)([\w/~=.+@-]|[ :](?=[\w/~-]))*", re.I | re.ASCII)


@dataclass(frozen=True)
class Piece:
    text: str
    places: tuple[Location, ...] = ()
    """Where it is a value: at several places, through aliases. A key is at none."""
    is_comment: bool = False


class YamlText:
    """Text that is not YAML is taken as one comment."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._places: dict[Node, list[Location]] = {}
        self._keys: dict[Node, Node] = {}
        """The mapping of each."""
        self._spans: list[tuple[int, int, Piece, Node | None]] = []
        try:
            self._visit(YAML(typ="safe", pure=True).compose(text), ())
        except (YAMLError, RecursionError):
            self._spans.append((0, len(text), Piece(text, is_comment=True), None))
            return
        at = 0
        for node in sorted(self._places, key=lambda node: node.start_mark.index):
            written = text[node.start_mark.index : node.end_mark.index].rstrip()
            properties = _ANCHOR_AND_TAG.match(written)
            start = node.start_mark.index + (properties.end() if properties else 0)
            self._add_comments(at, start)
            at = node.start_mark.index + len(written)
            self._spans.append((start, at, Piece(node.value, tuple(self._places[node])), node))
        self._add_comments(at, len(text))

    def __iter__(self) -> Iterator[Piece]:
        return (piece for _, _, piece, _ in self._spans)

    def changed(self, change: Callable[[Piece], str]) -> str:
        parts, at = [], 0
        taken = {(mapping, key.value) for key, mapping in self._keys.items()}
        for start, end, piece, node in self._spans:
            new = change(piece)
            if node is None:
                written = new
            elif new != piece.text:
                # Two keys may differ only in what was left out.
                while node in self._keys and (self._keys[node], new) in taken:
                    new += "+"
                taken |= {(self._keys[node], new)} if node in self._keys else set()
                is_plain = isinstance(node, ScalarNode) and node.style is None
                written = new if is_plain and _PLAIN.fullmatch(new) else _quoted(new)
            else:
                # The first line of a block of text may end in a comment.
                written = re.sub(
                    r"^([|>]\S* +#)(.*)",
                    lambda line: line[1] + change(Piece(line[2], is_comment=True)),
                    self._text[start:end],
                )
            parts += [self._text[at:start], written]
            at = end
        return "".join(parts) + self._text[at:]

    def _add_comments(self, start: int, end: int) -> None:
        for found in _COMMENT.finditer(self._text, start, end):
            self._spans.append((*found.span(), Piece(found[0], is_comment=True), None))

    def _visit(self, node: Node | None, place: Location) -> None:
        if isinstance(node, MappingNode):
            for key, value in node.value:
                self._places.setdefault(key, [])
                self._keys[key] = node
                if key.value != "<<":
                    self._visit(value, (*place, str(key.value)))
                    continue
                for merged in value.value if isinstance(value, SequenceNode) else [value]:
                    self._visit(merged, place)
        elif isinstance(node, SequenceNode):
            for item in node.value:
                self._visit(item, place)
        elif node is not None and node.value:
            self._places.setdefault(node, []).append(place)


def _quoted(text: str) -> str:
    escaped = (c if c.isprintable() and c not in '"\\' else _escape(c) for c in text)
    return f'"{"".join(escaped)}"'


def _escape(character: str) -> str:
    short = {"\n": r"\n", "\t": r"\t", '"': r"\"", "\\": r"\\"}
    return short.get(character, f"\\U{ord(character):08x}")
