"""A document's data as YAML again, with every scalar as it was written."""

import io
import re
from collections.abc import Iterator

from ruamel.yaml import YAML, events
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, ScalarString
from ruamel.yaml.tag import Tag

from orchestrator.spec.document import Unquoted

# Never written, but the emitter looks at it.
_TEXT = Tag(suffix="tag:yaml.org,2002:str")
_PLAIN = re.compile(r"[A-Za-z/][\w./@=+-]*(:[\w./@=+-]+)*", re.ASCII)
_NOT_TEXT = ("on", "off", "yes", "no", "y", "n", "true", "false", "null")


def as_yaml(data: object) -> str:
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.width = 4096
    begin = [events.StreamStartEvent(), events.DocumentStartEvent()]
    yaml.emit([*begin, *_events(data), events.DocumentEndEvent(), events.StreamEndEvent()], stream)
    return stream.getvalue()


def _events(value: object) -> Iterator[events.Event]:
    if isinstance(value, dict):
        yield events.MappingStartEvent(None, None, True, flow_style=not value)
        for key, inner in value.items():
            yield from _events(Unquoted(key) if key != "<<" else key)
            yield from _events(inner)
        yield events.MappingEndEvent()
    elif isinstance(value, list):
        is_short = all(isinstance(item, Unquoted) and len(item) < 30 for item in value)
        yield events.SequenceStartEvent(None, None, True, flow_style=is_short)
        for item in value:
            yield from _events(item)
        yield events.SequenceEndEvent()
    else:
        style = None if value is None or isinstance(value, Unquoted) else '"'
        text = "null" if value is None else str(value)
        yield events.ScalarEvent(None, _TEXT, (True, True, True), text, style=style)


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
