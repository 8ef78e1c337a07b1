"""Total and per-request rates and latencies, against the number of requests at once."""

from collections.abc import Iterator, Sequence

from agents.contract import Point
from agents.frozen import Frozen
from orchestrator.decide.metrics import Percentiles, load
from orchestrator.decide.steps import Estimate
from orchestrator.reports.measured import Measured, figure_over
from orchestrator.reports.result import Results
from orchestrator.reports.result_rows import figure_trials
from orchestrator.reports.studies.layout import chart, grouped, section, series, table, without_axis
from orchestrator.reports.studies.sections import Chart, Section
from orchestrator.reports.terminal import figures


class UnderLoad(Frozen):
    device: str
    workload: str
    name: str
    """The workload without its concurrency."""
    config: str
    concurrency: int
    requests: int
    total_tps: Estimate
    per_request_tps: float | None
    ttft_ms: Percentiles
    latency_ms: Percentiles


def loads_of(measured: Measured, results: Results) -> Iterator[UnderLoad]:
    def name_of(point: Point) -> str:
        return without_axis(point.name, "concurrency")

    concurrent = {name_of(point) for point in measured.plan.points if point.concurrency > 1}
    for result in results.values():
        point = measured.plan.point(result.workload)
        if name_of(point) not in concurrent:
            continue
        trials = figure_trials(measured, result)
        # One at a time, each request is a wave of its own.
        waves = [
            [
                sample.model_copy(update={"wave": at}) if sample.wave is None else sample
                for at, sample in enumerate(trial.samples)
            ]
            for trial in trials
        ]
        total = figure_over(trials, lambda trial: trial.figure("decode_tps"))
        if total and (found := load(waves)):
            yield UnderLoad(
                device=measured.device,
                workload=point.name,
                name=name_of(point),
                config=result.config,
                concurrency=point.concurrency,
                requests=sum(map(len, waves)),
                total_tps=total,
                per_request_tps=found.per_request_tps if point.concurrency > 1 else total.value,
                ttft_ms=found.ttft_ms,
                latency_ms=found.latency_ms,
            )


def sections(loads: Sequence[UnderLoad]) -> list[Section]:
    found = []
    headers = ["config", "at\nonce", "total\nt/s", "t/s per\nrequest"]
    headers += [f"{what}\np{p}" for what in ("TTFT", "whole") for p in (50, 90, 99)]
    for (device, name), own in grouped(loads, lambda row: (row.device, row.name)).items():
        by_config = grouped(own, lambda row: row.config)
        rows = [
            [
                "" if at else config,
                str(row.concurrency),
                figures.number(row.total_tps.value),
                figures.number(row.per_request_tps),
                *(
                    f"{ms:.0f}" if ms >= 100 else figures.number(ms)
                    for times in (row.ttft_ms, row.latency_ms)
                    for ms in (times.p50, times.p90, times.p99)
                ),
            ]
            for config, its in by_config.items()
            for at, row in enumerate(its)
        ]
        note = (
            "Times are in ms, to the first token and for the whole request. Each row rests on at "
            f"least {figures.counted(min(row.requests for row in own), 'request')}; with under "
            "100, p99 is the slowest."
        )
        lines = tuple(
            series(config, ((row.concurrency, row.total_tps) for row in its))
            for config, its in by_config.items()
        )
        found += section(
            f"Concurrency · {name} · {device}",
            table(headers, rows, footnotes=[note]),
            chart(Chart("total t/s against concurrency", "requests at once", "total t/s", lines)),
        )
    return found


def summaries(loads: Sequence[UnderLoad]) -> Iterator[str]:
    for own in grouped(loads, lambda row: (row.device, row.name)).values():
        best = max(own, key=lambda row: row.total_tps.value)
        yield (
            f"At {best.name} on {best.device}, the highest total is {best.config}'s "
            f"{figures.number(best.total_tps.value)} t/s, with {best.concurrency} at once and "
            f"{figures.number(best.per_request_tps)} t/s for each."
        )
