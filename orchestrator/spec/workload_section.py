"""The `workloads` of a spec, as written."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, field_validator, model_validator

from agents.contract import Metric
from agents.workloads.suites import SUITE_NAMES
from orchestrator.spec.section import Section
from orchestrator.spec.validation import Below, suggestion
from orchestrator.spec.values import Switch, Text, Texts, as_json

SWEEPABLE = ("tokens", "temperature", "ignore_eos", "thinking")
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


class WorkloadSpec(Section):
    reserved_keys = frozenset(
        {"dataset", "prompt_tokens", "llama_bench", "depths", "score", "concurrency"}
    )

    suite: Text | None = None
    """A built-in suite, with new prompts in each round: mixed."""
    prompts: Annotated[tuple[Text, ...], Field(min_length=1)] | None = None
    """Your own prompts. They are repeated in each round."""
    limit: int | None = Field(default=None, ge=1, le=10**6)
    """Send only the first so many prompts of each round."""
    tokens: int = Field(default=256, ge=1, le=10**6)
    """Tokens to generate for each prompt."""
    temperature: float = Field(default=0.0, ge=0, le=100)
    ignore_eos: Switch = True
    """Generate all the tokens, even past the end of the answer."""
    thinking: Switch | None = None
    """By default as the model's template has it."""
    request: Annotated[dict[str, JsonValue], BeforeValidator(as_json)] = {}
    """Further fields of each /completion request, such as top_k."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Every combination of: tokens, temperature, ignore_eos, thinking, request.NAME."""
    configs: Texts = ()
    """Run it under these configs only."""
    metric: Metric = "decode_tps"
    """The figure that decides. All are recorded."""

    @field_validator("prompts", mode="before")
    @classmethod
    def _not_a_file(cls, written: object) -> object:
        if isinstance(written, str):
            raise ValueError("must be a list of prompts; this release reads no prompt files.")
        return written

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if self.one_of("suite", "prompts") == "suite" and self.suite not in SUITE_NAMES:
            advice = suggestion(self.suite or "", SUITE_NAMES)
            raise Below("suite", f'there is no suite "{self.suite}". {advice}')
        if self.tokens < 2 and self.metric not in ("prefill_tps", "wall_tps", "ttft_ms"):
            raise Below("tokens", f"{self.metric} needs at least 2 tokens.")
        for name in self.request:
            if name.startswith("speculative"):
                raise Below("request", f"{name}: newer builds ignore it silently. Use the flag.")
            if name in _SET_ELSEWHERE:
                raise Below("request", f"{name}: {_SET_ELSEWHERE[name]}")
        for key in self.sweep:
            if key not in SWEEPABLE and not key.startswith("request."):
                advice = suggestion(key, (*SWEEPABLE, "request.NAME"))
                raise Below("sweep", f'"{key}" can\'t be swept in a workload. {advice}')
        return self
