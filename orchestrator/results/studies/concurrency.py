"""Total and per-request rates and latencies, against the number of requests at once."""

from collections.abc import Iterator, Sequence

from agents.protocol.config import Point
from agents.system.frozen import Frozen
from orchestrator.model import figures
from orchestrator.model.figures import Estimate, Speed
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import Percentiles, load
from orchestrator.results.footing import footings_of, reading
from orchestrator.results.measured import Counted, Measured
from orchestrator.results.result import Results


class UnderLoad(Frozen):
    device: str
    workload: str
    name: str
    """The workload without its concurrency."""
    config: str
    concurrency: int
    requests: int
    total_tps: Estimate
    per_request_tps: Speed | None
    ttft_ms: Percentiles
    latency_ms: Percentiles
    scaled: bool = False


def loads_of(measured: Measured, results: Results) -> Iterator[UnderLoad]:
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
        if total and (found := load(waves)):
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
                scaled=result.shown.scaled,
            )


def _per_request_tps(trial: Counted) -> float | None:
    found = load([trial.samples])
    return found.per_request_tps if found else None


def summaries(loads: Sequence[UnderLoad]) -> Iterator[str]:
    for own in grouped(loads, lambda row: (row.device, row.name)).values():
        best = max(own, key=lambda row: row.total_tps.value)
        yield (
            f"At {best.name} on {best.device}, the highest total is {best.config}'s "
            f"{figures.number(best.total_tps.value)} t/s, with {best.concurrency} at once and "
            f"{figures.number(best.per_request_tps)} t/s for each."
        )
