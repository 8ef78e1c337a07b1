"""YAML in which text stays text, for Paddock and for readers of YAML 1.1 alike."""

import io
import re

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, ScalarString

_PLAIN = re.compile(r"[A-Za-z/][\w./@=+-]*(:[\w./@=+-]+)*", re.ASCII)
_NOT_TEXT = ("on", "off", "yes", "no", "y", "n", "true", "false", "null")


def yaml_text(data: object) -> str:
    yaml = YAML()
    yaml.width = 1 << 30
    yaml.indent(mapping=2, sequence=4, offset=2)
    stream = io.StringIO()
    yaml.dump(_quoted(data), stream)
    return stream.getvalue()


def comment(*sentences: str) -> str:
    return "".join(f"# {''.join(c if c.isprintable() else ' ' for c in s)}\n" for s in sentences)


def _quoted(data: object) -> object:
    if isinstance(data, dict):
        return {_quoted(key): _quoted(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_quoted(item) for item in data]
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
