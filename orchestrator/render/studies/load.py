"""Rates and latencies against the number of requests at once."""

from collections.abc import Sequence

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section
from orchestrator.render.charts.kinds import Chart, chart, series
from orchestrator.render.tables import Row, table
from orchestrator.results.studies.concurrency import UnderLoad


def concurrency_sections(loads: Sequence[UnderLoad]) -> list[Section]:
    found, total = [], "total wall t/s"
    headers = ["config", "at\nonce", "total\nwall t/s", "decode\nt/s each"]
    headers += [f"{what}\np{p}" for what in ("TTFT", "whole") for p in (50, 90, 99)]
    for (device, name), own in grouped(loads, lambda row: (row.device, row.name)).items():
        by_config = grouped(own, lambda row: row.config)
        rows: list[Row] = [
            [
                "" if at else config,
                cells.fixed(row.concurrency),
                cells.number(row.wall_tps.value),
                cells.number(row.per_request_tps),
                *(
                    cells.fixed(ms) if ms >= 100 else cells.number(ms)
                    for times in (row.ttft_ms, row.latency_ms)
                    for ms in (times.p50, times.p90, times.p99)
                ),
            ]
            for config, its in by_config.items()
            for at, row in enumerate(its)
        ]
        fewest = min(row.requests for row in own)
        notes = [
            "The total is all generated tokens over the whole time, with the reading of prompts.",
            "TTFT is the time to the first token, and whole is to the last. Both are in ms.",
            f"Some times rest on only {figures.counted(fewest, 'request')}, so their p99 is "
            "simply the slowest."
            if fewest < 100
            else None,
        ]
        lines = tuple(
            series(config, ((row.concurrency, row.wall_tps) for row in its))
            for config, its in by_config.items()
        )
        found += section(
            f"Concurrency · {name} · {device}",
            table(headers, rows, footnotes=notes),
            chart(Chart(f"{total} against concurrency", "requests at once", total, lines)),
        )
    return found
