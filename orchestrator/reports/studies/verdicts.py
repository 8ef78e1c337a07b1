"""Each point's figures and verdicts."""

from collections.abc import Sequence
from itertools import groupby

from agents.contract import Metric
from orchestrator.reports.experiment import Result
from orchestrator.reports.noise import NoiseReport
from orchestrator.reports.studies.layout import section, sentences, table
from orchestrator.reports.studies.sections import Cell, Section, Table, Tone
from orchestrator.reports.terminal import figures

_TONES: dict[str, Tone] = {"record": "best", "faster": "good", "slower": "poor", "invalid": "bad"}
HEADERS: dict[Metric, str] = {
    "decode_tps": "decode\nt/s",
    "first_request_tps": "first\nrequest t/s",
    "after_ttft_tps": "after\nTTFT t/s",
    "wall_tps": "wall\nt/s",
    "prefill_tps": "prefill\nt/s",
    "ttft_ms": "TTFT\nms",
}
ACROSS_LANES = "* In another lane than its baseline: the ratio describes, and proves nothing."


def sections(results: Sequence[Result]) -> list[Section]:
    points = groupby(results, key=lambda result: (result.device, result.workload))
    return [found for _, own in points for found in _point(list(own))]


def verdict_cell(result: Result) -> Cell:
    return Cell(result.verdict, _TONES.get(result.verdict, "plain"))


def _point(results: Sequence[Result]) -> list[Section]:
    first = results[0]
    models = dict.fromkeys(result.model for result in results if result.model)
    return section(
        " · ".join([first.workload, *models, first.device]),
        _figures(results),
        sentences(reasons(results)),
        _other_figures([result for result in results if result.value is not None]),
    )


def _figures(results: Sequence[Result]) -> Table | None:
    name = HEADERS[results[0].metric].replace("\n", " ")
    return table(
        [
            "config",
            f"{name}\n(95% interval)",
            "accept\n/step",
            "accept\nrate",
            "memory",
            "vs\nbase",
            "verdict",
        ],
        [
            [
                result.config + ("†" if result.depends_on_history else ""),
                figures.with_interval(result.value, result.low, result.high),
                figures.number(result.accepted_per_step),
                figures.share(result.acceptance),
                figures.size(result.memory_bytes),
                _against_baseline(result),
                verdict_cell(result),
            ]
            for result in results
        ],
        left=(0, -1),
        footnotes=[
            ACROSS_LANES if any(map(_crosses_lanes, results)) else None,
            "† Depends on what the server had been asked before."
            if any(result.depends_on_history for result in results)
            else None,
        ],
    )


def _other_figures(results: Sequence[Result]) -> Table | None:
    metrics = [metric for metric in HEADERS if results and metric != results[0].metric]
    return table(
        ["other figures", *(HEADERS[metric] for metric in metrics), "tokens\nper J"],
        [
            [
                result.config,
                *(figures.number(result.metrics.get(metric)) for metric in metrics),
                figures.number(result.tokens_per_joule),
            ]
            for result in results
        ],
    )


def reasons(results: Sequence[Result]) -> list[str]:
    """Configs refused for one cause, such as a build, share one sentence."""
    configs: dict[str, dict[str, None]] = {}
    for result in results:
        configs.setdefault(result.reason, {})[result.config] = None
    return [
        reason
        if len(names) == 1 and next(iter(names)) in reason
        else f"{', '.join(names)}: {reason}"
        for reason, names in configs.items()
    ]


def _crosses_lanes(result: Result) -> bool:
    return result.vs_baseline is not None and not result.same_lane_as_baseline


def _against_baseline(result: Result) -> str:
    if result.config == result.baseline:
        return "base"
    return figures.gain(result.vs_baseline) + ("*" if _crosses_lanes(result) else "")


def noise_sections(noise: NoiseReport) -> list[Section]:
    interval = ""
    if noise.cv_low is not None and noise.cv_high is not None:
        interval = f"{noise.cv_low:.2%} to {noise.cv_high:.2%}, "
    return section(
        f"Noise of {noise.device} on {noise.workload}",
        sentences([f"{noise.cv:.2%} between launches ({interval}{noise.trials} trials)."]),
        table(
            ["pairs", "time to confirm", "smallest provable gain"],
            [
                [str(p.pairs), figures.duration(p.seconds), figures.gain(p.gain)]
                for p in noise.provable
            ],
            left=(),
        ),
    )
