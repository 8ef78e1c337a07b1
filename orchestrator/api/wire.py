"""A call's arguments and its answer as JSON, by their annotations."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, get_type_hints

from pydantic import ConfigDict, PydanticUserError, TypeAdapter

from agents.system.errors import InputError

_Function = Callable[..., Any]


def write_arguments(function: _Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bytes:
    _, *given = inspect.signature(function).bind(None, *args, **kwargs).arguments.items()
    return json.dumps({name: _written(function, name, value) for name, value in given}).encode()


def read_arguments(function: _Function, sent: bytes) -> dict[str, Any]:
    try:
        given = json.loads(sent)
        inspect.signature(function).bind(None, **given)
        return {name: _adapter(function, name).validate_python(v) for name, v in given.items()}
    except (ValueError, TypeError) as error:
        raise InputError(f"The head could not read the request: {error}") from None


def write_answer(function: _Function, answer: Any) -> bytes:
    return json.dumps(_written(function, "return", answer)).encode()


def read_answer(function: _Function, received: bytes) -> Any:
    return _adapter(function, "return").validate_python(json.loads(received))


def _written(function: _Function, name: str, value: Any) -> Any:
    return _adapter(function, name).dump_python(value, mode="json", round_trip=True)


@cache
def _adapter(function: _Function, name: str) -> TypeAdapter[Any]:
    shape = get_type_hints(function)[name]
    try:
        return TypeAdapter(shape, config=ConfigDict(ser_json_inf_nan="constants"))
    except PydanticUserError:
        # A model brings its own configuration.
        return TypeAdapter(shape)
