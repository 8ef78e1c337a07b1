"""What is sent for a point: each request's prompt, seed and fields."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from agents.protocol.config import Config, Point
from agents.protocol.flags import settings_of
from agents.workloads.selection import all_prompts, prompts_for
from agents.workloads.suites import Prompt

# Builds and GGUF files differ in these defaults, so they are always sent.
_SAMPLER_DEFAULTS: dict[str, JsonValue] = {"top_k": 40, "top_p": 0.95, "min_p": 0.05}


@dataclass(frozen=True)
class Request:
    point: Point
    prompt: Prompt
    seed: int
    round_number: int = 0

    @property
    def prompt_sha256(self) -> str:
        """Of what is asked, before any template or tokenizer: so it is the same for all configs."""
        text, point = self.prompt.text, self.point
        if point.depth or point.prompt_tokens:
            text = f"{point.depth}+{point.prompt_tokens}\0{text}"
        return hashlib.sha256(text.encode()).hexdigest()

    def fields(self, config: Config) -> dict[str, JsonValue]:
        """The request's body, but for the prompt."""
        flags = settings_of(config.flags)
        return {
            **{k: v for k, v in _SAMPLER_DEFAULTS.items() if k.replace("_", "-") not in flags},
            **self.point.request,
            "n_predict": self.point.tokens,
            "temperature": self.point.temperature,
            "ignore_eos": self.point.ignore_eos,
            "seed": self.seed,
        }


Wave = Sequence[Request]
"""Requests that are sent at the same moment: one, unless the point has a concurrency."""


def requests_for(point: Point, round_number: int) -> list[Request]:
    """The same for every config in a round, and new in each round."""
    return [
        Request(point, prompt, _seed(round_number, position), round_number)
        for position, prompt in enumerate(prompts_for(point, round_number))
    ]


def waves_for(point: Point, round_number: int) -> list[Wave]:
    requests, size = requests_for(point, round_number), point.concurrency
    return [requests[at : at + size] for at in range(0, len(requests), size)]


def requests_to_score(point: Point) -> list[Request]:
    """Every problem, free to stop where its answer ends."""
    tokens = point.score_tokens or point.tokens
    natural = point.model_copy(update={"ignore_eos": False, "tokens": tokens})
    problems = [prompt for prompt in all_prompts(point) if prompt.problem_id is not None]
    return [Request(natural, prompt, _seed(0, at)) for at, prompt in enumerate(problems)]


def requests_to_transcribe(point: Point) -> list[Request]:
    """The first round's, whichever round it is, so that any two configs' can be compared."""
    return requests_for(point.model_copy(update={"temperature": 0.0}), 0)


def _seed(round_number: int, position: int) -> int:
    digest = hashlib.sha256(f"{round_number}/{position}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1
