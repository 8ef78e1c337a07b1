"""Total and per-request rates and latencies, against the number of requests at once."""

import math
from collections.abc import Iterator, Sequence

from agents.protocol.config import Point
from agents.system.frozen import Frozen
from orchestrator.decide.intervals import Mean
from orchestrator.model import figures
from orchestrator.model.figures import Estimate, Speed
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS, Percentiles, load
from orchestrator.results.footing import footings_of, reading
from orchestrator.results.measured import Counted, Measured, as_gain
from orchestrator.results.result import Result, Results

# Their clocks start at a wave's first token, so prompts that are read before it cost nothing.
_FROM_THE_FIRST_TOKEN = ("decode_tps", "after_ttft_tps", "first_request_tps")


class UnderLoad(Frozen):
    device: str
    workload: str
    name: str
    """The workload without its concurrency."""
    config: str
    concurrency: int
    requests: int
    total_tps: Estimate
    """From a wave's first token. It holds more or less of the prefill, so it ranks nothing."""
    per_request_tps: Speed | None
    ttft_ms: Percentiles
    latency_ms: Percentiles
    wall_tps: Estimate
    """All generated tokens over the whole time, which means the same in every row."""
    wall_gain: Estimate | None
    """Over its opponent, paired."""
    may_be_highest: bool = False
    """Its output is sound, and its `wall_tps` is the highest or is not proven below that."""
    scaled: bool = False


def loads_of(measured: Measured, results: Results) -> Iterator[UnderLoad]:
    for own in grouped(_rows(measured, results), lambda row: row.name).values():
        sound = [row for row in own if not results[row.config, row.workload].alarm]
        best = max(sound, key=lambda row: row.wall_tps.value, default=None)
        level = (row for row in sound if best and not _is_ahead(measured, best, row))
        # No row is ruled out while a slower one is not.
        floor = min((row.wall_tps.value for row in level), default=math.inf)
        for row in own:
            is_level = row in sound and row.wall_tps.value >= floor
            yield row.model_copy(update={"may_be_highest": is_level})


def _is_ahead(measured: Measured, best: UnderLoad, other: UnderLoad) -> bool:
    """A round runs every point, so rows are paired across points too."""
    ours, theirs = (
        {
            trial.block[0]: math.log(speed)
            for trial in measured.trials(row.config, row.workload)
            if (speed := trial.figure("wall_tps"))
        }
        for row in (best, other)
    )
    leads = [log - theirs[number] for number, log in ours.items() if number in theirs]
    return bool(leads) and Mean.of(leads).low() > 0


def _rows(measured: Measured, results: Results) -> Iterator[UnderLoad]:
    def name_of(point: Point) -> str:
        return measured.plan.origins[point.name].name_without("concurrency")

    concurrent = {name_of(point) for point in measured.plan.points if point.concurrency > 1}
    footings = footings_of(measured, results) if concurrent else {}
    for result in results.values():
        point = measured.plan.point(result.workload)
        if name_of(point) not in concurrent:
            continue
        footing = footings[point.name]
        # One at a time, each request is a wave of its own.
        waves = [
            [
                sample.model_copy(update={"wave": at}) if sample.wave is None else sample
                for at, sample in enumerate(trial.samples)
            ]
            for trial in footing.shared_trials(result.config)
        ]
        total = footing.figure(result.config, reading("decode_tps"))
        each = footing.figure(result.config, _per_request_tps) if point.concurrency > 1 else total
        wall = footing.figure(result.config, reading("wall_tps"))
        gain = footing.gain(result.config, result.opponent, "wall_tps") if result.opponent else None
        if total and wall and (found := load(waves)):
            yield UnderLoad(
                device=measured.device,
                workload=point.name,
                name=name_of(point),
                config=result.config,
                concurrency=point.concurrency,
                requests=sum(map(len, waves)),
                total_tps=total,
                per_request_tps=each.value if each else None,
                ttft_ms=found.ttft_ms,
                latency_ms=found.latency_ms,
                wall_tps=wall,
                wall_gain=as_gain(gain),
                scaled=result.shown.scaled,
            )


def _per_request_tps(trial: Counted) -> float | None:
    found = load([trial.samples])
    return found.per_request_tps if found else None


def summaries(loads: Sequence[UnderLoad]) -> Iterator[str]:
    level = (row for row in loads if row.may_be_highest)
    for own in grouped(level, lambda row: (row.device, row.name)).values():
        best, *rivals = sorted(own, key=lambda row: -row.wall_tps.value)
        said = (
            f"At {best.name} on {best.device}, the highest total is {_total(best)}, each decoding "
            f"at {figures.number(best.per_request_tps)} t/s"
        )
        doubt = f", but its lead over {_total(rivals[0])} is unproven" if rivals else ""
        yield f"{said}{doubt}."


def _total(row: UnderLoad) -> str:
    speed = figures.number(row.wall_tps.value)
    return f"{row.config}'s {speed} wall t/s with {row.concurrency} at once"


def over_the_whole_time(result: Result, loads: Sequence[UnderLoad]) -> Iterator[str]:
    """Where its gain is in a figure that a server can raise by making the first token wait."""
    where = (result.device, result.workload, result.config)
    for row in loads if result.metric in _FROM_THE_FIRST_TOKEN else ():
        is_its = (row.device, row.workload, row.config) == where
        if is_its and row.concurrency > 1 and row.wall_gain:
            yield (
                f"With {row.concurrency} at once, {METRICS[result.metric].in_words} is a total "
                f"that leaves out the wait for the first token: over the whole time, {row.config} "
                f"is {figures.gain_with_interval(row.wall_gain)} against {result.opponent}."
            )
