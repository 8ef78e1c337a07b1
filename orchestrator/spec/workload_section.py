"""The `workloads` of a spec, as written."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from agents.protocol.config import Metric
from agents.system.secrecy import Secrets
from agents.workloads.suites import SUITE_NAMES
from orchestrator.spec.dataset_section import AnyDataset
from orchestrator.spec.flags import NO_SECRET
from orchestrator.spec.validation import Below, suggestion
from orchestrator.spec.values import Section, Switch, Text, Texts, as_json, listed

SOURCES = ("suite", "prompts", "dataset", "prompt_tokens", "llama_bench")
SWEEPABLE = (
    *("tokens", "temperature", "ignore_eos", "thinking", "concurrency", "depths"),
    *("suite", "prompts", "dataset", "prompt_tokens", "limit", "per_round"),
)
# Ten times the longest context that a model offers today.
_MOST_TOKENS = 10**8
_SET_ELSEWHERE = {
    **dict.fromkeys(("n_predict", "max_tokens", "max_completion_tokens"), "use tokens."),
    "temperature": "use the workload's own temperature.",
    "ignore_eos": "use the workload's own ignore_eos.",
    "chat_template_kwargs": "use thinking, or the flag chat-template-kwargs.",
    "seed": "each round has seeds of its own. Remove it.",
    "lora": "use the flag lora, so that the adapter's hash is recorded.",
    **dict.fromkeys(
        ("prompt", "messages", "stream", "return_tokens", "cache_prompt", "response_fields"),
        "Paddock sets this. Remove it.",
    ),
    **dict.fromkeys(("n", "n_cmpl"), "a sample is one completion. Remove it."),
}


Length = Annotated[int, Field(ge=1, le=_MOST_TOKENS)]
Depth = Annotated[int, Field(ge=0, le=_MOST_TOKENS)]
Lengths = Annotated[
    tuple[Length, ...], BeforeValidator(listed, json_schema_input_type=Length | list[Length])
]


class LlamaBenchSpec(Section):
    pp: Lengths = ()
    """Prompt lengths to time. With neither pp nor tg: pp 512 and tg 128."""
    tg: Lengths = ()
    """Output lengths to time."""
    repetitions: int = Field(default=5, ge=1, le=1000)


def _bench_tests(written: object) -> object:
    """`on`, and tests as llama-bench names them, stand for the mapping."""
    if not isinstance(written, str | list):
        return {} if written is None else written
    if str(written).lower() in ("on", "true", "yes"):
        return {}
    tests: dict[str, list[str]] = {}
    for test in written if isinstance(written, list) else [written]:
        if not (found := re.fullmatch(r"(pp|tg) ?(\d+)", str(test))):
            raise ValueError("must be on, tests such as [pp512, tg128], or {pp: 512, tg: 128}.")
        tests.setdefault(found[1], []).append(found[2])
    return tests


class WorkloadSpec(Section):
    suite: Text | None = None
    """A built-in suite, with new prompts in each round: mixed, or code."""
    prompts: Annotated[tuple[Text, ...], Field(min_length=1)] | Text | None = None
    """Your own prompts: a list, or the path of a file of them."""
    dataset: AnyDataset | None = None
    """A set's name, a file, or a mapping that says where it is."""
    prompt_tokens: Length | None = None
    """Seeded text of exactly this many tokens, with the chat template and a task or suite."""
    llama_bench: Annotated[
        LlamaBenchSpec | None,
        BeforeValidator(
            _bench_tests, json_schema_input_type=LlamaBenchSpec | list[str] | str | Literal[True]
        ),
    ] = None
    """Run llama-bench, not the server: on, tests such as [pp512, tg128], or a mapping."""
    depths: Annotated[
        tuple[Depth, ...], BeforeValidator(listed, json_schema_input_type=Depth | list[Depth])
    ] = ()
    """Tokens already in the context. Each is a point. Alone, it means prompt_tokens: 512."""
    limit: int | None = Field(default=None, ge=1, le=10**6)
    """Use only the first so many prompts of a file, or of each round."""
    per_round: int | None = Field(default=None, ge=1, le=10**6)
    """How many of a file's prompts, or how many seeded texts, each round times."""
    tokens: int = Field(default=256, ge=1, le=10**6)
    """Tokens to generate for each prompt."""
    temperature: float = Field(default=0.0, ge=0, le=100)
    ignore_eos: Switch | None = None
    """Generate all the tokens, even past the end of the answer. By default on, but for datasets."""
    thinking: Switch | None = None
    """By default as the model's template has it."""
    concurrency: int = Field(default=1, ge=1, le=256)
    """How many requests are sent at once."""
    score: Switch | None = None
    """Check each config's answers once. By default on for a dataset that has answers."""
    score_tokens: int | None = Field(default=None, ge=1, le=10**6)
    """The longest answer that scoring waits for. By default tokens if that is given, else 2048."""
    run_code: Switch = False
    """Let scoring run the code that the model writes, confined."""
    request: Annotated[dict[str, JsonValue], BeforeValidator(as_json)] = {}
    """Further fields of each /completion request, such as top_k."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Every combination of these values is a point: of any key that says what is asked."""
    configs: Texts = ()
    """Run it under these configs only."""
    metric: Metric = "decode_tps"
    """The figure that decides; under concurrency, by default wall_tps. All are recorded."""

    @field_validator("prompts", mode="wrap")
    @classmethod
    def _one_complaint(cls, written: object, read: ValidatorFunctionWrapHandler) -> object:
        try:
            return read(written)
        except ValidationError:
            raise ValueError("must be a list of texts, none of them empty, or a file.") from None

    @property
    def source(self) -> str:
        return next((key for key in SOURCES if getattr(self, key)), "prompt_tokens")

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        for key in self.sweep:
            if key not in SWEEPABLE and not key.startswith("request."):
                advice = suggestion(key, (*SWEEPABLE, "request.NAME"))
                raise Below("sweep", f'"{key}" can\'t be swept in a workload. {advice}')
        given = [key for key in SOURCES if getattr(self, key) or key in self.sweep]
        given = ["suite"] if given == ["suite", "prompt_tokens"] else given
        if len(given) > 1 or not (given or self.depths or "depths" in self.sweep):
            found = f"has {' and '.join(given)}, but " if given else ""
            raise ValueError(f"{found}needs exactly one of: {', '.join(SOURCES)}.")
        if self.suite and self.suite not in SUITE_NAMES:
            advice = suggestion(self.suite, SUITE_NAMES)
            raise Below("suite", f'there is no suite "{self.suite}". {advice}')
        for name, value in self.request.items():
            if Secrets.among({name: str(value) if type(value) is int else value}, "request"):
                raise Below("request", f"{name}: {NO_SECRET}")
            if name.startswith("speculative"):
                raise Below("request", f"{name}: newer builds ignore it silently. Use the flag.")
            if name in _SET_ELSEWHERE:
                raise Below("request", f"{name}: {_SET_ELSEWHERE[name]}")
        return self
