"""What is measured: a config at a point, and its parts as they are on a host."""

from typing import Literal

from pydantic import Field, JsonValue

from agents.protocol.builds import Build, BuildRequest
from agents.protocol.models import ModelFile, ModelRequest
from agents.system.frozen import Frozen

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
    With a suite, `prompt_tokens` puts seeded text before each prompt.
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


RoundPrompt = tuple[int, str]
"""A round's number, and the hash of one of its prompts."""


class SearchFacts(Frozen):
    """What a search chooses its knobs by."""

    hints: dict[str, str]
    """Each setting that the build has, and how its help shows the values."""
    cores: int
    threads: int
    """Of the processor, counting SMT."""
    cards: int
    """Of this model, on this host. None are counted for a build that uses no card."""
    has_experts: bool
    has_mtp_head: bool
    uses_the_host: bool
    """The CPU has weights to work on, or would have if the config were to fit."""
    host_cores: int | None = None
    """The whole machine's. llama.cpp goes by these, even where it may use only `cores`."""
    performance_cores: int | None = None
    """Of an Intel CPU with two kinds of core. By default llama.cpp uses only these."""


class Prepared(Frozen):
    """A config's parts as they are on one host."""

    build: Build
    model: ModelFile
    draft: ModelFile | None = None
    file_sha256: dict[str, str] = Field(default_factory=dict)
    clamped: tuple[str, ...] = ()
    """Each setting that llama.cpp would run with another value, and the way out."""
    placement: dict[str, FlagValue] | None = Field(default=None, exclude_if=lambda v: v is None)
    """The flags that were chosen for it to fit, if it left that open; none if everything fits."""
    facts: SearchFacts | None = Field(default=None, exclude_if=lambda v: v is None)
    """Only where a search asked for it."""
    left_out: dict[str, str] = Field(default_factory=dict, exclude_if=lambda v: not v)
    """By point, why the config has no room for it. It runs the others."""


class Survey(Frozen):
    """Whether the parts that a figure was measured with are still on their host."""

    changes: tuple[str, ...] = ()
    """Each a clause, such as "its model is no longer at /models/a.gguf"."""
    parts: Prepared | None = None
    """What to start in place of the measured parts, if any has moved."""
