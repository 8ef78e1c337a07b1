"""The requests of one trial, and how they are shared out among server processes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from agents.contract import Config, Point, Trial
from agents.engine.flag_names import settings_of
from agents.engine.speculation import remembers_requests
from agents.workloads.suites import Prompt, load_suite

# Builds and GGUF files differ in these defaults, so they are always sent.
_SAMPLER_DEFAULTS: dict[str, JsonValue] = {"top_k": 40, "top_p": 0.95, "min_p": 0.05}


@dataclass(frozen=True)
class Request:
    point: Point
    prompt: Prompt
    seed: int

    @property
    def prompt_sha256(self) -> str:
        return hashlib.sha256(self.prompt.text.encode()).hexdigest()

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


def requests_for(point: Point, round_number: int) -> list[Request]:
    """The same for every config in a round, and new in each round."""
    if point.suite:
        prompts = load_suite(point.suite).prompts_for(round_number)
    else:
        prompts = tuple(Prompt("custom", text) for text in point.prompts)
    return [
        Request(point, prompt, _seed(round_number, position))
        for position, prompt in enumerate(prompts[: point.limit])
    ]


def share_among_servers(trial: Trial) -> list[list[Request]]:
    """As few server starts as keep every request fresh."""
    shares = []
    group: list[Request] = []
    for point in trial.points:
        if point.name in trial.fresh_at:
            shares += _without_repeats(group, trial.config)
            group = []
        group += requests_for(point, trial.round_number)
    return shares + _without_repeats(group, trial.config)


def _without_repeats(requests: Sequence[Request], config: Config) -> list[list[Request]]:
    if remembers_requests(config) and not config.keep_history:
        return [[request] for request in requests]
    servers: list[list[Request]] = []
    seen: set[str] = set()
    for request in requests:
        if not servers or request.prompt.text in seen:
            servers.append([])
            seen.clear()
        servers[-1].append(request)
        seen.add(request.prompt.text)
    return servers


def _seed(round_number: int, position: int) -> int:
    digest = hashlib.sha256(f"{round_number}/{position}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1
