"""What is said to one loaded server: a warm-up, the canary, and the measured requests."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager

from pydantic import JsonValue

from agents.contract import CanaryAnswer, Config, Sample
from agents.engine.client import Client
from agents.engine.dialect import Dialect
from agents.engine.replies import Completion, verify_steps_logged
from agents.engine.speculation import speculates
from agents.workloads.canary import TASKS
from agents.workloads.requests import Request
from agents.workloads.suites import WARM_UP_PROMPT

# Enough for the drafter to run and for graphs of each batch width to be built.
_WARM_UP_TOKENS = 16
# Any ordinary token: no chat template begins with it.
_UNRELATED_TOKEN = 100


class Conversation:
    def __init__(
        self, client: Client, config: Config, dialect: Dialect, server_start: int, began: float
    ) -> None:
        self._client = client
        self._config = config
        self._server_start = server_start
        self._began = began
        # Builds from before --spec-type don't speculate for a request that refuses the cache.
        self._needs_cache = speculates(config) and not dialect.has("spec-type")
        self._requests_sent = 0
        self._request_index: dict[float, int] = {}

    def warm_up(self) -> None:
        prompt = self._client.chat_prompt(WARM_UP_PROMPT, None)
        self._complete(prompt, {"n_predict": _WARM_UP_TOKENS, "temperature": 0, "ignore_eos": True})

    def run_canary(self, repeats: int) -> list[CanaryAnswer]:
        answers = []
        for task in TASKS * repeats:
            prompt = self._client.chat_prompt(task.prompt, thinking=False)
            reply = self._complete(prompt, {"n_predict": task.max_tokens, "temperature": 0}).text
            answers.append(CanaryAnswer(task=task.name, passed=task.passes(reply), reply=reply))
        return answers

    def measure(
        self, request: Request, guarded: Callable[[], AbstractContextManager[object]]
    ) -> Sample:
        prompt = self._client.chat_prompt(request.prompt.text, request.point.thinking)
        if self._needs_cache:
            self._complete([_UNRELATED_TOKEN], {"n_predict": 1})
        steps_before = self._verify_steps_total()
        with guarded():
            started_s = time.monotonic() - self._began
            self._request_index[started_s] = self._requests_sent
            reply = self._complete(prompt, request.fields(self._config))
        steps_after = self._verify_steps_total()
        counted = steps_before is not None and steps_after is not None
        return Sample(
            prompt_class=request.prompt.kind,
            prompt_sha256=request.prompt_sha256,
            seed=request.seed,
            server_start=self._server_start,
            started_s=started_s,
            prompt_tokens=reply.timings.prompt_n,
            cached_tokens=reply.cached_tokens,
            prompt_ms=reply.timings.prompt_ms,
            output_tokens=reply.timings.predicted_n,
            decode_ms=reply.timings.predicted_ms,
            drafted_tokens=reply.timings.draft_n,
            accepted_tokens=reply.timings.draft_n_accepted,
            verify_steps=(steps_after or 0) - (steps_before or 0) if counted else None,
            stop_type=reply.stop_type,
            truncated=reply.truncated,
            ttft_ms=reply.ttft_ms,
            last_token_ms=reply.last_token_ms,
            wall_ms=reply.wall_ms,
            text=reply.text,
            token_ids=reply.token_ids,
            timings=reply.raw_timings,
        )

    def with_logged_steps(self, samples: Sequence[Sample], final_log: str) -> list[Sample]:
        """Fill in this server's verification steps, for a build that gives them only in its log."""
        logged = verify_steps_logged(final_log)
        if len(logged) != self._requests_sent:
            return list(samples)
        steps = {started_s: logged[index] for started_s, index in self._request_index.items()}
        return [
            sample.model_copy(update={"verify_steps": steps.get(sample.started_s)})
            if sample.verify_steps is None and sample.drafted_tokens
            else sample
            for sample in samples
        ]

    def _verify_steps_total(self) -> int | None:
        return self._client.verify_steps_total() if speculates(self._config) else None

    def _complete(self, prompt: JsonValue, fields: Mapping[str, JsonValue]) -> Completion:
        self._requests_sent += 1
        return self._client.complete(
            {**fields, "prompt": prompt, "cache_prompt": self._needs_cache}
        )
