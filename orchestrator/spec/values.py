"""The kinds of value that a spec holds, read from the text as it was written."""

import json
import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    JsonValue,
    WithJsonSchema,
)

from orchestrator.spec.document import Unquoted

SCALAR_SCHEMA: dict[str, Any] = {"type": ["string", "number", "boolean"]}
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "min": 60, "s": 1}
_DURATION_PART = r"(\d{1,12}(?:\.\d{1,12})?) ?(d|h|min|m|s) ?"
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?([eE][-+]?\d{1,2})?")


class Section(BaseModel):
    # A field's docstring is what an editor shows for it.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    def one_of(self, *keys: str) -> str:
        """Which of these keys is given; there must be exactly one."""
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            found = f"has {' and '.join(given)}, but " if given else ""
            raise ValueError(f"{found}needs exactly one of: {', '.join(keys)}.")
        return given[0]


def seconds(written: object) -> float:
    if isinstance(written, str) and re.fullmatch(f"({_DURATION_PART})+", written):
        parts = re.findall(_DURATION_PART, written)
        if total := sum(float(amount) * _SECONDS[unit] for amount, unit in parts):
            return total
    raise ValueError("must be a length of time with its unit, such as 90s, 45m or 2h.")


def _fraction(written: object) -> float:
    found = re.fullmatch(r"(\d{0,20}\.?\d{1,20}) ?(%?)", str(written))
    if found:
        fraction = float(found[1]) / (100 if found[2] else 1)
        # A bare 0.5 could be half a percent or half; a bare 0.01 can only be meant as 1%.
        if 0 < fraction <= (1 if found[2] else 0.05):
            return fraction
    raise ValueError("must be a percentage above 0, such as 1% or 0.5%.")


def _sha256(written: str) -> str:
    digest = written.lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise ValueError("must be 64 hexadecimal digits, as sha256sum prints them.")
    return digest


def listed(written: object) -> object:
    return [written] if isinstance(written, str) else written


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty.")
    return str(text)


def as_json(written: object) -> JsonValue:
    """For values that go to the server as JSON, where 5 and "5" differ."""
    if isinstance(written, dict):
        return {str(key): as_json(value) for key, value in written.items()}
    if isinstance(written, list):
        return [as_json(value) for value in written]
    if isinstance(written, Unquoted):
        word = {"on": "true", "off": "false"}.get(written.lower(), written.lower())
        if word in ("true", "false") or _JSON_NUMBER.fullmatch(word):
            typed: JsonValue = json.loads(word)
            return typed
    return None if written is None else str(written)


def empty_if_absent(written: object) -> object:
    """`plain:` with nothing after it means `plain: {}`."""
    return {} if written is None else written


Text = Annotated[str, AfterValidator(_not_blank), WithJsonSchema(SCALAR_SCHEMA)]
MaybeEmptyText = Annotated[str, AfterValidator(str), WithJsonSchema(SCALAR_SCHEMA)]
Texts = Annotated[
    tuple[Text, ...],
    BeforeValidator(listed),
    WithJsonSchema({"anyOf": [SCALAR_SCHEMA, {"type": "array", "items": SCALAR_SCHEMA}]}),
]
Switch = Annotated[bool, WithJsonSchema({"enum": [True, False, "on", "off", "yes", "no"]})]
Seconds = Annotated[
    float, BeforeValidator(seconds), WithJsonSchema({"type": "string", "examples": ["45m", "2h"]})
]
Fraction = Annotated[
    float,
    BeforeValidator(_fraction),
    WithJsonSchema({"type": ["string", "number"], "examples": ["1%"]}),
]
Sha256 = Annotated[Text, AfterValidator(_sha256)]
