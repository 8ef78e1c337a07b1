"""What an agent answers: an attempt, with its samples and its replies."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from agents.protocol.config import Prepared
from agents.protocol.devices import Device, Telemetry
from agents.system.frozen import Frozen

Tool = Literal["llama-server", "llama-bench"]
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
Likeliest = tuple[tuple[int, float], ...]
"""The likeliest tokens at one position: each id, and its log probability."""


class Stretch(Frozen):
    """Consecutive positions of a reply."""

    start: int
    likeliest: tuple[Likeliest, ...]
    """Empty for a token that ends inside a character, where servers give none."""

    @property
    def positions(self) -> range:
        return range(self.start, self.start + len(self.likeliest))


class ReferenceReply(Frozen):
    prompt_ids: tuple[int, ...]
    token_ids: tuple[int, ...]
    stretches: tuple[Stretch, ...]


class Agreement(Frozen):
    """How a config's output compares with a reference's, position by position."""

    divergences: tuple[float, ...]
    """KL, in nats."""
    gaps: tuple[float | None, ...]
    """The nats between the reference's token and the one taken. None: they are the same."""


class Reference(Frozen):
    """A trusted config's greedy replies at one point."""

    replies: tuple[ReferenceReply, ...]
    floor: Agreement
    """With itself, computed in batches. That is rounding."""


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
    """The server's `timings` object, untouched; or llama-bench's row."""
    tool: Tool = "llama-server"
    """A sample of llama-bench is one repetition, and its decode clock covers every token."""
    problem_id: str | None = None
    copied_share: float | None = None
    """Of the reply's tokens, those in runs that its prompt holds too."""
    looped: bool = False
    """The reply ended in a repetition loop."""
    wave: int | None = None
    """Under concurrency, requests of one wave were sent at the same moment."""


class Measurement(Frozen):
    point: str
    samples: tuple[Sample, ...]
    peak_memory_bytes: int | None = None
    """Of the servers that took this point."""


class CanaryAnswer(Frozen):
    task: str
    passed: bool
    reply: str


class Answer(Frozen):
    """One problem's reply in the scoring pass."""

    point: str
    problem_id: str
    prompt_class: str
    prompt_sha256: str
    correct: bool | None
    """None for a problem without a scorer."""
    output_tokens: int
    finished: bool
    """It came to its own end, and not to the limit on its length."""
    copied_share: float | None = None
    looped: bool = False
    text: str = ""


Rivals = tuple[tuple[int, float], ...]
"""The tokens that came next to a chosen one, nearest first: each id, and its gap in nats."""


class Transcript(Frozen):
    """One prompt's greedy reply, to hold against another config's."""

    point: str
    problem_id: str | None = None
    prompt_class: str
    prompt_sha256: str
    text: str
    token_ids: tuple[int, ...]
    rivals: tuple[Rivals, ...] = ()
    """One for each token, empty where the server gave none. Only plain configs are asked."""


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
    commands: tuple[tuple[str, ...], ...] = ()
    """Of every process, by `Sample.server_start`. `command` is the usual server's, if one ran."""
    like_bench: dict[str, tuple[str, ...]] = Field(default_factory=dict, exclude_if=lambda v: not v)
    """By each point of llama-bench's: the command of a server with its settings. It was not run."""
    notes: tuple[str, ...] = ()
    """Settings that llama.cpp changes, and variables that it never reads."""
    load_s: float | None = None
    """The longest that one of its servers took to become ready."""

    def command_of(self, server_start: int | None) -> tuple[str, ...]:
        """With None, the usual server's."""
        # Before attempts kept each of their commands, all of their servers had the same one.
        is_kept = self.commands and server_start is not None
        return self.commands[server_start or 0] if is_kept else self.command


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
    answers: tuple[Answer, ...] = ()
    transcripts: tuple[Transcript, ...] = ()
    outputs: tuple[Reference | Agreement, ...] = ()
    """One for each of the trial's output tasks, or none."""
    slowed_by_heat: bool = False
    killed: bool = False
    """Something outside ended the server, so its config is not to blame."""
