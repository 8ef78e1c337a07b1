"""Head against base, in each cell of model, card and workload, and pooled."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from agents.protocol.config import Metric
from agents.system.frozen import Frozen
from orchestrator.decide.pooling import beyond_noise, pool
from orchestrator.model import figures
from orchestrator.model.figures import Estimate
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS, speculation
from orchestrator.results.measured import Counted, Measured, figure_over
from orchestrator.results.result import Results
from orchestrator.results.unlisted import PartlyListed

_VALUES = ("base_value", "head_value")


class Change(Frozen):
    gain: Estimate
    rounds: int
    beyond_noise: bool
    """Allowing for how many are read beside it."""


class Delta(PartlyListed):
    """One cell; or a pool of them, in which what varies is None."""

    device: str | None = None
    config: str | None = None
    """Without its side."""
    model: str | None = None
    workload: str | None = None
    temperature: float | None = None
    metric: Metric | None = None
    cells: int = 1
    accepted_length: Change | None = None
    speed: Change | None = None
    """In the metric; for `ttft_ms` too, more is better."""
    base_value: float | None = None
    head_value: float | None = None
    """In the metric, over the rounds that `speed` rests on. None for a pool of several cards."""
    at_any_temperature: str | None = None
    """The workload's name without its temperature."""

    unlisted = ("at_any_temperature",)


class Comparison(Frozen):
    base: str
    head: str
    cells: tuple[Delta, ...]
    by_table: tuple[Delta, ...]
    """Each config on each model of card, over its workloads."""
    by_temperature: tuple[Delta, ...]
    overall: Delta

    @property
    def is_pooled(self) -> bool:
        return len(self.cells) > 1

    def proven_gains(self) -> list[float]:
        """Of each cell whose change of speed is beyond the noise. A loss is negative."""
        return [c.speed.gain.value for c in self.cells if c.speed and c.speed.beyond_noise]


@dataclass(frozen=True)
class _Cell:
    where: Delta
    lengths: dict[int, float]
    speeds: dict[int, float]
    is_extended: bool


def comparison_of(cards: Sequence[tuple[Measured, Results]]) -> Comparison | None:
    sides = cards[0][0].plan.comparison if cards else None
    if sides is None:
        return None
    cells = [cell for measured, results in cards for cell in _cells(measured, results)]
    temperatures = _pooled(cells, lambda where: Delta(temperature=where.temperature))
    return Comparison(
        base=sides.base,
        head=sides.head,
        cells=_judged([(cell.where, [cell]) for cell in cells]),
        by_table=_pooled(cells, lambda w: Delta(device=w.device, config=w.config, model=w.model)),
        by_temperature=temperatures if len(temperatures) > 1 else (),
        overall=_judged([(Delta(), cells)])[0],
    )


def _cells(measured: Measured, results: Results) -> Iterator[_Cell]:
    heads = {row.name for row in measured.past.configs if row.origin.side == "head"}
    for (config, point), result in results.items():
        base = result.baseline
        if config in heads and base and (base, point) in results:
            where = Delta(
                device=measured.device,
                config="base" if config == "head" else config.removesuffix("/head"),
                model=result.model,
                workload=point,
                at_any_temperature=measured.plan.origins[point].name_without("temperature"),
                temperature=measured.plan.point(point).temperature,
                metric=result.metric,
            )
            speeds = measured.log_gains(config, base, point)
            if result.opponent == base and result.evidence.stage == "confirm":
                # A confirmed gain has one figure, which the race is no part of.
                fresh = {pair.round for pair in result.evidence.pairs}
                speeds = {number: log for number, log in speeds.items() if number in fresh}
            sides = (_value(measured, side, point, speeds) for side in (base, config))
            where = where.model_copy(update=dict(zip(_VALUES, sides, strict=True)))
            lengths = measured.log_ratios(config, base, point, _accepted_length)
            lengths = {n: log for n, log in lengths.items() if n in speeds}
            yield _Cell(where, lengths, speeds, measured.is_extended(config, point))


def _value(measured: Measured, config: str, point: str, rounds: Collection[int]) -> float | None:
    trials = [trial for trial in measured.trials(config, point) if trial.block[0] in rounds]
    mean = figure_over(trials, lambda trial: trial.figure(measured.plan.point(point).metric))
    return mean.value if mean else None


def _shared(cells: Sequence[_Cell]) -> dict[str, object]:
    """Speeds have a mean only on one card, for one model and in one metric."""
    own = [cell.where for cell in cells if cell.speeds]
    if len({where.metric for where in own}) != 1:
        return {}
    found: dict[str, object] = {"metric": own[0].metric}
    if len({(where.device, where.model) for where in own}) == 1:
        found |= {key: geometric_mean(getattr(where, key) for where in own) for key in _VALUES}
    return found


def _accepted_length(trial: Counted) -> float | None:
    drafts = speculation(trial.samples)
    return drafts.mean_length if drafts else None


def _pooled(cells: Sequence[_Cell], key: Callable[[Delta], Delta]) -> tuple[Delta, ...]:
    return _judged(list(grouped(cells, lambda cell: key(cell.where)).items()))


def _judged(groups: Sequence[tuple[Delta, Sequence[_Cell]]]) -> tuple[Delta, ...]:
    is_pooled = sum(len(cells) for _, cells in groups) > 1
    extended = [any(cell.is_extended for cell in cells) for _, cells in groups]

    def changes(logs_of: Callable[[_Cell], dict[int, float]]) -> list[Change | None]:
        means = [pool([logs_of(cell) for cell in cells]) for _, cells in groups]
        marks = beyond_noise(means, extended, with_pool=is_pooled)
        return [
            Change(gain=mean.as_gain(), rounds=mean.count, beyond_noise=marked) if mean else None
            for mean, marked in zip(means, marks, strict=True)
        ]

    lengths, speeds = changes(lambda cell: cell.lengths), changes(lambda cell: cell.speeds)
    return tuple(
        where.model_copy(
            update={
                "cells": sum(bool(cell.speeds) for cell in cells),
                "accepted_length": length,
                "speed": speed,
                **_shared(cells),
            }
        )
        for (where, cells), length, speed in zip(groups, lengths, speeds, strict=True)
    )


def _doubt(change: Change) -> str:
    if change.gain.low is None:
        return ", which one round can't prove"
    if change.beyond_noise:
        return ""
    is_likely = change.gain.low > 0 or (change.gain.high or 0) < 0
    return (
        ", which is probably real, but not proven" if is_likely else ", which is within the noise"
    )


def summaries(comparison: Comparison) -> Iterator[str]:
    overall = comparison.overall
    if not (speed := overall.speed):
        return
    facts = METRICS[overall.metric] if overall.metric else None
    what = f"{facts.in_words if facts else 'speed'} changes by"
    if facts and overall.base_value and overall.head_value:
        ends = f"{figures.number(overall.base_value)} to {figures.number(overall.head_value)}"
        what = f"{facts.in_words} goes from {ends}:"
    if facts and facts.lower_is_better:
        what += " a gain in speed of"
    cases = f", over {overall.cells} cases" * (overall.cells > 1)
    yield (
        f"From {comparison.base} to {comparison.head}{cases}, {what} "
        f"{figures.gain_with_interval(speed.gain)}{_doubt(speed)}."
    )
    if length := overall.accepted_length:
        change = f"changes by {figures.gain_with_interval(length.gain)}{_doubt(length)}"
        is_same = not (length.gain.value or length.gain.high)
        yield f"The accepted length {'is unchanged' if is_same else change}."
    clear = comparison.proven_gains()
    if overall.cells > 1 and (clear or speed.beyond_noise):
        faster = sum(gain > 0 for gain in clear)
        yield (
            f"Case by case, it is faster in {faster}, slower in {len(clear) - faster} and inside "
            f"the noise in {overall.cells - len(clear)}."
        )
