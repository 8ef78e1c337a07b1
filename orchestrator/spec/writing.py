"""Writing YAML."""

import io
import re

from ruamel.yaml import YAML, ScalarNode
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, ScalarString

from orchestrator.spec.document import Unquoted

_PLAIN = re.compile(r"[A-Za-z/][\w./@=+-]*(:[\w./@=+-]+)*", re.ASCII)
_NOT_TEXT = ("on", "off", "yes", "no", "y", "n", "true", "false", "null")


class _Representer(RoundTripRepresenter):
    def unquoted(self, text: Unquoted) -> ScalarNode:
        # Under the tag that it would be read as, it needs no quotes.
        tag = self.dumper.resolver.resolve(ScalarNode, text, (True, False))
        return self.represent_scalar(tag, str(text))


_Representer.add_representer(Unquoted, _Representer.unquoted)


def as_yaml(data: object) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.Representer, yaml.width = _Representer, 1 << 30
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(data, stream)
    return stream.getvalue()


def as_written(data: object) -> object:
    """A document's data, with every scalar quoted or not as it was."""
    if isinstance(data, dict):
        return {quoted(str(key)): as_written(value) for key, value in data.items()}
    if isinstance(data, list):
        items = CommentedSeq(map(as_written, data))
        if all(isinstance(item, Unquoted) and len(item) < 30 for item in data):
            items.fa.set_flow_style()
        return items
    if data is None:
        return Unquoted("null")
    return data if isinstance(data, Unquoted) else DoubleQuotedScalarString(str(data))


def comment(*sentences: str) -> str:
    return "".join(f"# {''.join(c if c.isprintable() else ' ' for c in s)}\n" for s in sentences)


def quoted(data: object) -> object:
    """So that text stays text, for Paddock and for readers of YAML 1.1 alike."""
    if isinstance(data, dict):
        return {quoted(key): quoted(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [quoted(item) for item in data]
    if not isinstance(data, str) or isinstance(data, ScalarString):
        return data
    plain = _PLAIN.fullmatch(data) and data.lower() not in _NOT_TEXT
    return data if plain else DoubleQuotedScalarString(data)


def as_typed(value: object) -> object:
    """A flag's or a variable's text without the quotes that a person would not type."""
    if isinstance(value, dict):
        return {name: as_typed(inner) for name, inner in value.items()}
    is_count = isinstance(value, str) and re.fullmatch(r"0|-?[1-9]\d{0,17}", value, re.ASCII)
    return int(str(value)) if is_count else value
