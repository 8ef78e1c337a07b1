"""The `search` and `quality` of a spec: as written, and as the plan holds them."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, PlainValidator, WithJsonSchema

from orchestrator.spec.config_section import SWEEP_SCHEMA, Sweep, read_sweep
from orchestrator.spec.validation import Below
from orchestrator.spec.values import Section, Text


def _read_knobs(written: object) -> Sweep:
    """As a sweep, and `cards` too."""
    if not isinstance(written, Mapping) or "cards" not in written:
        return read_sweep(written)
    counts = written["cards"]
    if not (isinstance(counts, list) and all(str(n).isdecimal() and int(n) for n in counts)):
        raise Below("cards", "must be a list of numbers of cards, such as [1, 2].")
    others = {key: values for key, values in written.items() if key != "cards"}
    return read_sweep(others) | {"cards": tuple(map(str, counts))}


def _read_over(written: object) -> Sweep | Literal["auto"]:
    if isinstance(written, str) and written.lower() != "auto":
        raise ValueError("must be auto, or knobs with their values, such as threads: [2, 4].")
    return "auto" if isinstance(written, str) else _read_knobs(written)


class SearchSpec(Section):
    start: Text | None = None
    """A config's name; by default the baseline."""
    over: Annotated[
        Sweep | Literal["auto"],
        PlainValidator(_read_over),
        WithJsonSchema({"anyOf": [{"const": "auto"}, SWEEP_SCHEMA]}),
    ] = "auto"
    """auto, or your own knobs, written like a sweep."""
    also: Annotated[Sweep, PlainValidator(_read_knobs), WithJsonSchema(SWEEP_SCHEMA)] = {}
    """Knobs beside those of auto, or in place of the one with the same name."""
    trials: int = Field(default=30, ge=1, le=500)
    """The most to screen on each model of card."""
    serve_with: str | None = None
    """Flags that no trial takes, such as a port, for the end of the recommended command."""
    add_again: tuple[
        Literal["api-key", "api-key-file", "ssl-key-file", "ssl-cert-file", "host", "port"], ...
    ] = ()
    """Names of flags that the answer reminds you to add."""


class QualitySpec(Section):
    max_kl: float = Field(gt=0, le=10)
    """In nats: how far a recommendation's output may be from its start's."""
