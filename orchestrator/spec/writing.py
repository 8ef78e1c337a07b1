"""A document's data as YAML again, with every scalar as it was written."""

import io
from collections.abc import Iterator

from ruamel.yaml import YAML, events
from ruamel.yaml.tag import Tag

from orchestrator.spec.document import Unquoted

# Never written, but the emitter looks at it.
_TEXT = Tag(suffix="tag:yaml.org,2002:str")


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
