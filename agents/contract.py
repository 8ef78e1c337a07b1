"""What an agent is asked, and what it answers."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from agents.activity import Activity
from agents.builds.request import Build, BuildRequest
from agents.devices.device import Device
from agents.devices.telemetry import Telemetry
from agents.frozen import Frozen
from agents.models.request import ModelFile, ModelRequest

FlagValue = bool | str | tuple[str, ...]
"""A switch, a value, or the values of a flag that is given several times."""

Metric = Literal[
    "decode_tps", "prefill_tps", "after_ttft_tps", "first_request_tps", "wall_tps", "ttft_ms"
]

Cause = Literal[
    "bad_flag",  # the build refused the command line
    "load_failed",  # the model or the drafter could not be loaded
    "out_of_memory",
    "does_not_fit",  # refused before loading, on the memory estimate
    "no_speculation",  # speculation was asked for and the server runs without it
    "hidden_config",  # the server read settings that the spec does not hold
    "crash",
    "hang",
    "bad_reply",
    "throttled",  # a guard saw the card slow down, overheat or vanish
    "shared",  # a guard saw other work on the device
    "misplaced",  # a guard saw the config spill, or run somewhere other than its card
    "stopped",  # the user interrupted or cancelled
    "agent_died",
]


class Config(Frozen):
    """One way to serve."""

    build: BuildRequest
    model: ModelRequest
    draft: ModelRequest | None = None
    flags: dict[str, FlagValue] = Field(default_factory=dict)
    env: dict[str, str] = Field(default_factory=dict)
    cards: int = 1
    keep_history: bool = False
    """Let one server take every request, even if its speculation remembers earlier ones."""
    file_sha256: dict[str, str] = Field(default_factory=dict)
    """By path, for files that flags name. Filled in once the config is prepared."""


class Point(Frozen):
    """One workload with every swept value settled."""

    name: str
    suite: str | None = None
    prompts: tuple[str, ...] = ()
    limit: int | None = None
    tokens: int
    depth: int = 0
    temperature: float = 0.0
    ignore_eos: bool = True
    thinking: bool | None = None
    concurrency: int = 1
    request: dict[str, JsonValue] = Field(default_factory=dict)
    metric: Metric = "decode_tps"


class Prepared(Frozen):
    """A config's parts as they are on one host."""

    build: Build
    model: ModelFile
    draft: ModelFile | None = None
    file_sha256: dict[str, str] = Field(default_factory=dict)


class Trial(Frozen):
    attempt_id: str
    label: str
    config: Config
    points: tuple[Point, ...]
    fresh_at: tuple[str, ...] = ()
    """Points that begin on a new server, after a cool-down."""
    context_tokens: int
    """Over all slots."""
    round_number: int = 0
    canary_repeats: int = 0
    used_before_bytes: int | None = None
    """What earlier trials of this config took; it overrides the estimate."""


class PrepareJob(Frozen):
    device_ids: tuple[str, ...]
    configs: dict[int, Config]
    """By the id that the answer should carry."""


class RoundJob(Frozen):
    device_ids: tuple[str, ...]
    trials: tuple[Trial, ...]
    is_rerun: bool = False
    rest_s: float = 0.0


class Sample(Frozen):
    """One request's raw counts and times. Rates are derived later, the same way for all builds."""

    prompt_class: str
    prompt_sha256: str
    seed: int
    server_start: int
    """Which of the attempt's server processes answered, from 0."""
    started_s: float
    """Since the attempt began."""
    # By the server's count and clock.
    prompt_tokens: int
    """Those that it computed: cached ones are not among them."""
    cached_tokens: int
    prompt_ms: float
    output_tokens: int
    decode_ms: float
    """From the first token to the last."""
    drafted_tokens: int | None = None
    accepted_tokens: int | None = None
    verify_steps: int | None = None
    stop_type: str | None = None
    truncated: bool = False
    # By the client's clock, from the moment the request was sent.
    ttft_ms: float
    last_token_ms: float
    wall_ms: float
    text: str = ""
    token_ids: tuple[int, ...] = ()
    timings: dict[str, JsonValue] = Field(default_factory=dict)
    """The server's `timings` object, untouched."""


class Measurement(Frozen):
    point: str
    samples: tuple[Sample, ...]


class CanaryAnswer(Frozen):
    task: str
    passed: bool
    reply: str


class Setting(Frozen):
    """Everything about how an attempt's server ran."""

    devices: tuple[Device, ...] = ()
    prepared: Prepared | None = None
    command: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    nice: int | None = None
    context_tokens: int | None = None
    """Per slot, as the server reported it."""
    asked_context_tokens: int | None = None


class Attempt(Frozen):
    id: str
    outcome: Literal["ok", "rejected", "failed"]
    cause: Cause | None = None
    reason: str | None = None
    started_at: datetime
    duration_s: float = 0.0
    setting: Setting = Field(default_factory=Setting)
    log: str = ""
    telemetry: Telemetry = Field(default_factory=Telemetry)
    canary: tuple[CanaryAnswer, ...] = ()
    measurements: tuple[Measurement, ...] = ()


class Preparation(Frozen):
    config_id: int
    prepared: Prepared | None = None
    refusal: str | None = None


class News(Frozen):
    """An agent's answer to a poll. Attempts come again and again until they are acknowledged."""

    busy: bool
    activity: Activity | None = None
    attempts: tuple[Attempt, ...] = ()
    preparations: tuple[Preparation, ...] = ()
    fault: str | None = None
    """Why the last job ended early, if the host was at fault."""


class Inventory(Frozen):
    host: str
    devices: tuple[Device, ...]
