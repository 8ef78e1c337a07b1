"""How well two cards of one model agree, where both ran the same config."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from agents.protocol.attempt import Sample
from agents.protocol.config import Metric, Point
from agents.system.frozen import Frozen
from orchestrator.model.metrics import figure, speculation, step_rate
from orchestrator.results.measured import Counted, Measured


class Agreement(Frozen):
    device: str
    config: str
    cards: tuple[str, str]
    same_prompts: bool
    """Both answered the same greedy prompts. If not, speed is in steps per second."""
    speed: float
    """The second card's gain over the first. It describes: cards share no round."""
    acceptance: tuple[float | None, float | None]
    accepted_per_step: tuple[float | None, float | None]


Sides = tuple[Point, list[list[Sample]], list[list[Sample]]]
"""A point, and each card's trials there."""


def agreements_of(measured: Measured) -> Iterator[Agreement]:
    cards = sorted({run.attempt.device_id for run in measured.past.runs if run.attempt})
    for config in measured.past.configs if len(cards) > 1 else ():
        trials = {p.name: measured.trials(config.name, p.name) for p in measured.plan.points}
        own = sorted({trial.card for at_point in trials.values() for trial in at_point})
        for other in own[1:]:
            pair = own[0], other
            sides = [
                (point, _on(trials[point.name], own[0]), _on(trials[point.name], other))
                for point in measured.plan.points
            ]
            yield from _agreement(measured.device, config.name, pair, sides)


def _on(trials: Sequence[Counted], card: str) -> list[list[Sample]]:
    return [list(trial.samples) for trial in trials if trial.card == card]


def _shared(sides: Sides) -> Sides:
    """Each greedy prompt that both cards answered, once."""
    point, *both = sides
    first, second = ({s.prompt_sha256: s for trial in side for s in trial} for side in both)
    comparable = point.temperature == 0 and point.concurrency == 1 and not point.llama_bench
    shared = [prompt for prompt in first if prompt in second and comparable]
    return point, [[first[prompt] for prompt in shared]], [[second[prompt] for prompt in shared]]


def _agreement(
    device: str, config: str, cards: tuple[str, str], sides: Sequence[Sides]
) -> Iterator[Agreement]:
    matched = [shared for shared in map(_shared, sides) if shared[1][0]]
    used = matched or [side for side in sides if side[1] and side[2]]
    logs = []
    for point, *both in used:
        metric: Metric = (
            "prefill_tps" if point.metric in ("prefill_tps", "ttft_ms") else "decode_tps"
        )
        rate = figure if matched else step_rate
        first, second = (
            [math.log(value) for trial in side if (value := rate(metric, trial))] for side in both
        )
        if first and second:
            logs.append(fmean(second) - fmean(first))
    a = speculation([sample for _, side, _ in used for trial in side for sample in trial])
    b = speculation([sample for _, _, side in used for trial in side for sample in trial])
    if logs:
        yield Agreement(
            device=device,
            config=config,
            cards=cards,
            same_prompts=bool(matched),
            speed=math.expm1(fmean(logs)),
            acceptance=(a.acceptance if a else None, b.acceptance if b else None),
            accepted_per_step=(
                a.accepted_per_step if a else None,
                b.accepted_per_step if b else None,
            ),
        )
