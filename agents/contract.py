"""What an agent is asked, and what it answers."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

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

Scorer = Literal[
    "number",  # the reply's marked or last number equals the answer
    "math",  # its last boxed expression does
    "code",  # its code passes the problem's tests
]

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


class Problem(Frozen):
    """One row of a dataset or a prompt file. It travels in the plan, so agents need no file."""

    id: str
    """Unique within its point."""
    prompt: str
    """The user's turn, complete with any instruction on how to answer."""
    prompt_class: str = "custom"
    scorer: Scorer | None = None
    """It is "code" only where the spec allows generated code to be run."""
    answer: str | None = None
    prelude: str | None = None
    """Code that runs before the reply's."""
    tests: str | None = None
    """Code that runs after the reply's, and raises if it is wrong."""


class LlamaBench(Frozen):
    """One of llama-bench's tests: ppN if the point has `prompt_tokens`, else tgN of `tokens`."""

    repetitions: int = 5


class Point(Frozen):
    """One workload with every swept value settled.

    What it asks is one of: `suite`, `prompts`, `problems`, `llama_bench`, or `prompt_tokens` alone.
    """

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
    problems: tuple[Problem, ...] = ()
    dataset: str | None = None
    """What to call the problems."""
    score_tokens: int | None = None
    """The longest answer that the scoring pass waits for; by default `tokens`."""
    prompt_tokens: int | None = None
    """Seeded text of exactly this length, chat template included, after `depth` cached tokens."""
    per_round: int | None = None
    """How many problems, or seeded texts, each round times; by default a few."""
    llama_bench: LlamaBench | None = None


class Prepared(Frozen):
    """A config's parts as they are on one host."""

    build: Build
    model: ModelFile
    draft: ModelFile | None = None
    file_sha256: dict[str, str] = Field(default_factory=dict)
    clamped: tuple[str, ...] = ()
    """Each setting that llama.cpp would run with another value, and the way out."""


class Survey(Frozen):
    """Whether the parts that a figure was measured with are still on their host."""

    changes: tuple[str, ...] = ()
    """Each a clause, such as "its model is no longer at /models/a.gguf"."""
    parts: Prepared | None = None
    """What to start in place of the measured parts, if any has moved."""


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


RoundPrompt = tuple[int, str]
"""A round's number, and the hash of one of its prompts."""


class OutputTask(Frozen):
    point: Point
    reference: Reference | None = None
    """What to hold the output against. None: the output is to become a reference."""
    prompt: RoundPrompt | None = None
    """For a reference: this prompt alone, in place of the usual ones."""


class Trial(Frozen):
    attempt_id: str
    label: str
    config: Config
    points: tuple[Point, ...]
    context_tokens: int
    """Over all slots, for a server that times nothing. Each point's server is sized for it."""
    round_number: int = 0
    canary_repeats: int = 0
    used_before_bytes: int | None = None
    """What earlier trials of this config took; it overrides the estimate."""
    score_at: tuple[str, ...] = ()
    """Points whose every problem is answered to its natural end, untimed, and scored."""
    transcribe_at: tuple[str, ...] = ()
    """Points whose first round's prompts are answered greedily, untimed, token by token."""
    output_tasks: tuple[OutputTask, ...] = ()
    sustained: bool = False
    """It is timed on a heat-soaked device, so heat rejects nothing."""


class PrepareJob(Frozen):
    device_ids: tuple[str, ...]
    configs: dict[int, Config]
    """By the id that the answer should carry."""
    points: dict[int, tuple[Point, ...]] = Field(default_factory=dict)
    """What each config will be asked, by the same id."""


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
    notes: tuple[str, ...] = ()
    """Settings that llama.cpp changes, and variables that it never reads."""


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


class Preparation(Frozen):
    config_id: int
    prepared: Prepared | None = None
    refusal: str | None = None
    is_gone: bool = False
    """The refusal will last: a part is missing or won't build, and no network or disk failed."""
