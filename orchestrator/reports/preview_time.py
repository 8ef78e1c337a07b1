"""Roughly how long a plan's trials take on one model of card."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean

from agents.contract import Point
from agents.workloads.requests import requests_for
from orchestrator.spec.plan import Plan, PlannedConfig

# With no earlier trial of the model here, a mid-sized model on a mid-range card is assumed.
_GUESSED_TPS = 30
_GUESSED_LOAD_S = 5
# Cards read a prompt some 10 to 30 times as fast as they write.
_PREFILL_SPEED_UP = 15
# Typical of the known sets, without thinking.
_ANSWER_TOKENS = 300
# For a dataset that is still on the hub.
_GUESSED_PER_ROUND = 8


def estimated_s(
    plan: Plan, configs: Sequence[PlannedConfig], trials: int, seconds_per_token: float | None
) -> float:
    """`seconds_per_token` is of earlier trials as a whole, the load included."""
    timed = {point.name: _timed_tokens(point) for point in plan.points}
    scored = {point.name: _scored_tokens(point) for point in plan.points}
    # The check of determinism costs each config at most one more pass over its prompts.
    is_checked = plan.wide_gap_nats and any(config.settle(None).speculates for config in configs)
    passes = trials + (len(configs) if is_checked else 0)
    tokens = passes * fmean(sum(timed[name] for name in config.points) for config in configs)
    tokens += sum(scored[name] for config in configs for name in config.points)
    if seconds_per_token:
        return tokens * seconds_per_token
    loads = trials * fmean(len(config.points) for config in configs)
    return loads * _GUESSED_LOAD_S + tokens / _GUESSED_TPS


def _timed_tokens(point: Point) -> float:
    """A trial's work at this point, in tokens written."""
    if point.llama_bench:
        requests = point.llama_bench.repetitions
    elif point.dataset and not point.problems:
        requests = point.per_round or _GUESSED_PER_ROUND
    else:
        requests = len(requests_for(point, 0))
    read = point.depth + requests * (point.prompt_tokens or 0)
    # Requests that are sent together share the card's time, though not for free.
    return requests * point.tokens / sqrt(point.concurrency) + read / _PREFILL_SPEED_UP


def _scored_tokens(point: Point) -> int:
    """Once for each config."""
    problems = sum(problem.scorer is not None for problem in point.problems)
    return problems * min(point.score_tokens or point.tokens, _ANSWER_TOKENS)
