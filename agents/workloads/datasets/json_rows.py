"""JSON: one value to a line, one array, or an array inside an object."""

import json
import re
from collections.abc import Iterator, Sequence

from agents.workloads.datasets.rows import (
    MOST_VALUES,
    BadFile,
    Row,
    column_name,
    row_of,
    too_large,
)

_SPACE = re.compile(r"[\s\ufeff]*")
_WRAPPERS = ("prompts", "questions", "data", "rows", "examples", "items")


def json_rows(text: str, prompt_columns: Sequence[str]) -> Iterator[Row]:
    # Each value takes far more room once it is read than its two or three characters do.
    if sum(map(text.count, ",[{")) > MOST_VALUES:
        raise too_large(f"holds over {MOST_VALUES:,} values")
    for number, (line, value, is_last) in enumerate(_values(text)):
        items = _items(value, prompt_columns) if number == 0 and is_last else None
        if items is None:
            yield row_of(f":{line}", value)
        for at, item in enumerate(items or (), 1):
            # The hub's viewer puts each row inside an object of its own.
            inner = item.get("row") if isinstance(item, dict) and "row_idx" in item else item
            yield row_of(f", item {at}", inner)


def _values(text: str) -> Iterator[tuple[int, object, bool]]:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_object, parse_constant=_absent)
    line, counted, start = 1, 0, _after_space(text, 0)
    while start < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _syntax_error(error) from None
        except ValueError as error:
            raise BadFile(str(error), f":{line}") from None
        except RecursionError:
            raise BadFile("nested too deeply to be a row of prompts.", f":{line}") from None
        start = _after_space(text, end)
        yield line, value, start == len(text)


def _syntax_error(error: json.JSONDecodeError) -> BadFile:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :][:2]
    advice = "Check the quotes and commas, and that the file is not cut off."
    if after.startswith(("#", "//", "/*")):
        advice = "JSON has no comments: remove this one."
    elif (before.endswith(",") and after.startswith(("]", "}"))) or after.startswith(","):
        advice = "Remove the comma that nothing follows."
    cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
    return BadFile(f"not valid JSON: {cause}. {advice}", f":{error.lineno}")


def _after_space(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice. Keep one.")
    return found


def _absent(_: str) -> None:
    """Python writes NaN for an empty cell."""


def _items(value: object, prompt_columns: Sequence[str]) -> list[object] | None:
    """The rows, if the file's only value holds them and is not one itself."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    lists = {column_name(key): inner for key, inner in value.items() if isinstance(inner, list)}
    named = [lists[key] for key in _WRAPPERS if key in lists]
    if not named and not any(column_name(key) in prompt_columns for key in value):
        named = list(lists.values())
    return named[0] if len(named) == 1 else None
