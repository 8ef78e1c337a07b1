"""Checking a document against a model, and wording what is wrong."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from agents.system.errors import InputError
from orchestrator.spec.document import Document, Location

Model = TypeVar("Model", bound=BaseModel)

_MOST_ERRORS_SHOWN = 8
_EXPECTED = {
    "dict_type": "a mapping (key: value)",
    "model_type": "a mapping (key: value)",
    "list_type": "a list, such as [a, b]",
    "tuple_type": "a list, such as [a, b]",
    "string_type": "one piece of text",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "finite_number": "a number",
    "bool_parsing": "on or off",
    "bool_type": "on or off",
}


class Below(ValueError):
    """For a validator whose complaint is about a key inside the value that it was given."""

    def __init__(self, key: str | int, message: str) -> None:
        super().__init__(message)
        self.key = key


def validate(model: type[Model], document: Document) -> Model:
    try:
        return model.model_validate({} if document.data is None else document.data)
    except ValidationError as failure:
        errors = failure.errors()
    # A misspelt key is also a missing one; saying so twice would hide the cause.
    misspelt = {error["loc"][:-1] for error in errors if error["type"] == "extra_forbidden"}
    lines = [
        str(document.error(*_worded(model, error)))
        for error in errors
        if not (error["type"] == "missing" and error["loc"][:-1] in misspelt)
    ]
    if len(lines) > _MOST_ERRORS_SHOWN:
        lines[_MOST_ERRORS_SHOWN:] = [f"and {len(lines) - _MOST_ERRORS_SHOWN} more."]
    raise InputError("\n".join(lines))


def suggestion(written: str, valid: Iterable[str]) -> str:
    names = list(valid)
    if near := get_close_matches(written.lower(), names, n=1, cutoff=0.6):
        return f'Did you mean "{near[0]}"?'
    return f"Choose from: {', '.join(names[:20])}."


def _worded(model: type[BaseModel], error: ErrorDetails) -> tuple[Location, str]:
    location, kind, given = error["loc"], error["type"], error["input"]
    if kind == "extra_forbidden":
        return location, _unknown_key(_shape_at(model, location[:-1]), str(location[-1]))
    if kind == "missing":
        return location, "this key is required."
    if kind == "value_error":
        cause = error["ctx"]["error"]
        return (*location, cause.key) if isinstance(cause, Below) else location, str(cause)
    if kind == "literal_error":
        choices = map(str, get_args(_shape_at(model, location)))
        return location, f"{_shown(given)} is not known. {suggestion(str(given), choices)}"
    if kind in ("too_short", "string_too_short"):
        return location, "must not be empty."
    if kind in _EXPECTED:
        return location, f"must be {_EXPECTED[kind]}, not {_shown(given)}."
    return location, f"{error['msg'].replace('Input should', 'must')}, not {_shown(given)}."


def _unknown_key(owner: Any, key: str) -> str:
    fields = getattr(owner, "model_fields", {})
    names = [field.alias or name for name, field in fields.items()]
    if not get_close_matches(key.lower(), names, cutoff=0.75) and "flags" in names:
        return f"unknown key. A llama.cpp flag goes under flags. {suggestion(key, names)}"
    return f"unknown key. {suggestion(key, names)}"


def _shape_at(shape: Any, location: Location) -> Any:
    for part in location:
        if isinstance(shape, type) and issubclass(shape, BaseModel):
            fields = {field.alias or name: field for name, field in shape.model_fields.items()}
            shape = fields[part].annotation if part in fields else None
        elif arguments := get_args(shape):
            shape = arguments[1 if get_origin(shape) is dict else 0]
        while get_origin(shape) in (Annotated, Union, UnionType):
            shape = next(option for option in get_args(shape) if option is not NoneType)
    return shape


def _shown(value: object) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list):
        return "a list"
    text = str(value)
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'
