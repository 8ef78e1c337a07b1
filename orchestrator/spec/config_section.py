"""The `base`, `configs` and `matrix` of a spec, as written."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from agents.protocol.config import FlagValue
from agents.protocol.flags import setting_of
from orchestrator.spec.flags import (
    Flags,
    flag_name,
    flag_value,
    read_flags,
    why_left_out,
    why_refused,
    why_variable_refused,
)
from orchestrator.spec.validation import Below
from orchestrator.spec.values import (
    SCALAR_SCHEMA,
    MaybeEmptyText,
    Section,
    Switch,
    Text,
    Texts,
    empty_if_absent,
)

Sweep = dict[str, tuple[FlagValue | None, ...] | None]
"""None removes an axis of the base's sweep."""

NAMED_PARTS = ("build", "model", "draft")
_VALUE_SCHEMA = {"anyOf": [SCALAR_SCHEMA, {"type": ["null", "array"], "items": SCALAR_SCHEMA}]}
_FLAGS_SCHEMA = {"type": ["string", "object", "null"], "additionalProperties": _VALUE_SCHEMA}
SWEEP_SCHEMA = {
    "type": "object",
    "additionalProperties": {"type": ["array", "null"], "minItems": 1, "items": _VALUE_SCHEMA},
}


def _checked_env(env: dict[str, str | None]) -> dict[str, str | None]:
    for name in env:
        if why := why_variable_refused(name):
            raise Below(name, why)
    return env


def axis_of(key: str) -> str:
    """What a sweep's key sets, however a flag was spelled."""
    return key if key in NAMED_PARTS or key.startswith("env.") else setting_of(key)[0]


def read_sweep(written: object) -> Sweep:
    if not isinstance(written, Mapping):
        raise ValueError("must map each thing to sweep to its values, such as threads: [2, 4].")
    sweep: Sweep = {}
    for key, values in written.items():
        is_flag = key not in NAMED_PARTS and not key.startswith("env.")
        if key in ("cards", "keep_history", "flags", "env", "from"):
            raise Below(key, "can't be swept. Sweep a flag, env.NAME, build, model or draft.")
        name = flag_name(key) if is_flag else key
        if axis_of(name) in map(axis_of, sweep):
            raise Below(key, "is swept twice, under two spellings. Keep one.")
        if values is None:
            sweep[name] = None
        elif not isinstance(values, list) or not values:
            raise Below(key, "must be a list of the values to try, such as [2, 4].")
        else:
            sweep[name] = _flag_values(key, values) if is_flag else _text_values(key, values)
    return sweep


def _flag_values(key: str, written: list[object]) -> tuple[FlagValue | None, ...]:
    name = flag_name(key)
    if why := why_left_out(name):
        raise Below(key, f"sweeping it would change nothing: {why}.")
    values = tuple(flag_value(key, value) for value in written)
    for value in values:
        if why := why_refused(name, value):
            raise Below(key, why)
    return values


def _text_values(key: str, written: list[object]) -> tuple[str | None, ...]:
    if key.startswith("env.") and (why := why_variable_refused(key.removeprefix("env."))):
        raise Below(key, why)
    may_be_absent = key not in ("build", "model")
    if not all(isinstance(value, str) or (value is None and may_be_absent) for value in written):
        raise Below(key, "each value must be one piece of text.")
    return tuple(None if value is None else str(value) for value in written)


class Start(Section):
    record: Text
    """A lane, by its id or by words from its card, model and workload; or a record's id."""


class ConfigChanges(Section):
    build: Text | None = None
    """A name from builds."""
    model: Text | None = None
    """A name from models."""
    draft: Text | None = None
    """The drafter: a name from models, or null for none."""
    flags: Annotated[Flags, PlainValidator(read_flags), WithJsonSchema(_FLAGS_SCHEMA)] = {}
    """llama.cpp's own flags, as a mapping or as typed in a shell. null removes an inherited one."""
    env: Annotated[
        dict[str, MaybeEmptyText | None],
        BeforeValidator(empty_if_absent),
        AfterValidator(_checked_env),
    ] = {}
    """The server's environment variables. null removes an inherited one."""
    cards: int | None = Field(default=None, ge=1, le=64)
    """How many cards of one host."""
    keep_history: Switch | None = None
    """Serve every request from one process even under ngram-mod or ngram-cache. No record."""


class ConfigOverride(ConfigChanges):
    from_: Start | None = Field(default=None, alias="from")
    """Start from a record's build, models, flags and variables, in place of what base says."""


class MatrixEntry(ConfigChanges):
    name: Text | None = None
    """Its label in config names; by default its model or build."""


class ConfigSpec(ConfigOverride):
    sweep: Annotated[Sweep, PlainValidator(read_sweep), WithJsonSchema(SWEEP_SCHEMA)] = {}
    """Every combination of these values: flags, env.NAME, build, model, draft."""
    for_: dict[str, ConfigOverride] = Field(default={}, alias="for")
    """Overrides for the devices that a selector matches."""
    only: Texts = ()
    """Run only on the devices that one of these selectors matches."""
