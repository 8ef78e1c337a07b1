"""A whole spec, as written."""

import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from orchestrator.spec.build_section import BuildSpec, ModelSpec
from orchestrator.spec.config_section import ConfigSpec, MatrixEntry
from orchestrator.spec.search_section import QualitySpec, SearchSpec
from orchestrator.spec.validation import Below
from orchestrator.spec.values import Fraction, Seconds, Section, Text, Texts, empty_if_absent
from orchestrator.spec.workload_section import WorkloadSpec

# A paragraph or two: it is repeated wherever the experiment is recalled.
MOST_NOTE_CHARACTERS = 2000

OnOrOff = Literal["on", "off"] | bool
# A bisection sets no record, chooses its own rounds, and has its own check of output.
NOT_WITH_BISECT = ("search", "quality", "rounds", "promotion", "canary", "determinism")


class Promotion(Section):
    margin: Fraction = 0.01
    """The smallest gain that is worth a record."""


class Canary(Section):
    repeats: int = Field(default=1, ge=1, le=1000)


class Determinism(Section):
    # Reordered arithmetic flips tokens whose gap is some hundredths of a nat; this is far above.
    wide_gap: float = Field(default=0.5, gt=0, le=100)
    """In nats. Taking a token this far under plain decoding's choice blocks a record."""


class Compare(Section):
    base: Text
    """A name from builds."""
    head: Text
    """A name from builds."""


def _off_is_none(written: object) -> object:
    if isinstance(written, str):
        if written.lower() in ("off", "false", "no"):
            return None
        if written.lower() not in ("on", "true", "yes"):
            raise ValueError("must be on, off, or a mapping of its settings.")
        return {}
    return empty_if_absent(written)


def _what_to_follow(written: object) -> object:
    if written in ("speed", "output", None):
        return written
    if isinstance(written, str) and written.lower() in ("on", "true", "yes", "off", "false", "no"):
        return None if _off_is_none(written) is None else "on"
    raise ValueError("must be on, speed or output.")


def _auto_alone(written: object) -> object:
    return {"over": written} if isinstance(written, str) else empty_if_absent(written)


AnyConfig = Annotated[
    ConfigSpec, BeforeValidator(empty_if_absent, json_schema_input_type=ConfigSpec | None)
]


class Spec(Section):
    """An experiment for Paddock."""

    name: Text | None = None
    """By default the file's name."""
    note: Text | None = None
    """What this experiment is meant to test. It is kept with the results."""
    folder: Text | None = None
    """Where relative paths start. By default the spec's own folder."""
    devices: Texts = ()
    """Selectors: arch, backend, model name, host or id. Default: every GPU model, else the CPU."""
    builds: dict[str, BuildSpec] = Field(default={}, min_length=1)
    """Required, unless a config starts from a record."""
    models: dict[str, ModelSpec] = Field(default={}, min_length=1)
    """Required, unless a config starts from a record."""
    base: AnyConfig = ConfigSpec()
    """Every config starts from this."""
    configs: dict[str, AnyConfig] = {}
    matrix: tuple[MatrixEntry, ...] = ()
    """Repeat every config, the baseline too, for each entry."""
    compare: Compare | None = None
    """Run every config on two builds, and set each head against its base."""
    bisect: Annotated[
        Literal["on", "speed", "output"] | None,
        BeforeValidator(
            _what_to_follow, json_schema_input_type=Literal["speed", "output"] | OnOrOff
        ),
    ] = None
    """With compare: find the commit between the two that changed the speed or the output."""
    search: Annotated[
        SearchSpec | None,
        BeforeValidator(_auto_alone, json_schema_input_type=SearchSpec | Literal["auto"] | None),
    ] = None
    """Look for a faster config than the start, at the first workload, and prove it."""
    quality: QualitySpec | None = None
    """The loss that a search may trade for speed; by default none."""
    baseline: Text | None = None
    """A config's name, or fastest-plain; by default the first config."""
    workloads: dict[str, WorkloadSpec] = Field(default={}, min_length=1)
    """Required, unless a config starts from a record: then by default the record's own."""
    rounds: int | None = Field(default=None, ge=1, le=1000)
    """Measure every config this many times instead of racing."""
    promotion: Annotated[
        Promotion | None, BeforeValidator(_off_is_none, json_schema_input_type=Promotion | OnOrOff)
    ] = Promotion()
    """off leaves the leaderboard alone."""
    canary: Annotated[
        Canary | None, BeforeValidator(_off_is_none, json_schema_input_type=Canary | OnOrOff)
    ] = Canary()
    """Small checked tasks that a config must do as well as its baseline."""
    budget: Seconds | None = None
    """Time on the devices after which no new round begins."""
    determinism: Annotated[
        Determinism | None,
        BeforeValidator(_off_is_none, json_schema_input_type=Determinism | OnOrOff),
    ] = Determinism()
    """Hold each greedy output against plain decoding's."""
    priority: int = Field(default=0, ge=-1_000_000, le=1_000_000)
    """In the queue, higher goes first."""

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        configs = [self.base, *self.configs.values()]
        if not any(part.from_ for config in configs for part in (config, *config.for_.values())):
            for key in ("builds", "models", "workloads"):
                if not getattr(self, key):
                    raise Below(key, "this key is required.")
        return self

    @field_validator("note")
    @classmethod
    def _short_text(cls, note: str | None) -> str | None:
        if note and len(note) > MOST_NOTE_CHARACTERS:
            raise ValueError(f"is over {MOST_NOTE_CHARACTERS:,} characters. Shorten it.")
        if note and re.search(r"[\0\ud800-\udfff]", note):
            raise ValueError("holds a character that is not text. Remove it.")
        return note and note.strip()

    @field_validator("configs", "workloads", mode="before")
    @classmethod
    def _plain_names(cls, written: object) -> object:
        for name in written if isinstance(written, dict) else ():
            if not name.strip() or not name.isprintable():
                raise ValueError(f"{name!r} can't be a name: use one line of printable text.")
        return written


def json_schema() -> str:
    schema: dict[str, Any] = Spec.model_json_schema()
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    # A record can supply these, and only base and configs can name one.
    parts = {"required": ["builds", "models", "workloads"]}
    needs = {"anyOf": [parts, {"required": ["base"]}, {"required": ["configs"]}]}
    return json.dumps(header | schema | needs, indent=2)
