"""Each point's figures and verdicts."""

from collections.abc import Collection, Iterable, Sequence

from agents.contract import Metric
from orchestrator.decide.steps import Estimate
from orchestrator.reports.result import PresentVerdict, Result
from orchestrator.reports.studies.layout import section, sentences, table
from orchestrator.reports.studies.sections import Cell, Chart, Section, Table, Tone
from orchestrator.reports.terminal import figures

_TONES: dict[PresentVerdict, Tone] = {
    "record": "best",
    "faster": "good",
    "slower": "poor",
    "invalid": "bad",
    "retracted": "bad",
    "stale": "poor",
}
_HEADERS: dict[Metric, str] = {
    "decode_tps": "decode\nt/s",
    "first_request_tps": "first\nrequest t/s",
    "after_ttft_tps": "after\nTTFT t/s",
    "wall_tps": "wall\nt/s",
    "prefill_tps": "prefill\nt/s",
    "ttft_ms": "TTFT\nms",
}
ACROSS_LANES = "* Across lanes: the ratio describes, and proves nothing."


def metric_name(metric: Metric) -> str:
    return _HEADERS[metric].replace("\n", " ")


def verdict_cell(verdict: PresentVerdict) -> Cell:
    return Cell(verdict, _TONES.get(verdict, "plain"))


def gain_cell(gain: Estimate | None, *, beyond_noise: bool) -> Cell:
    if gain is None:
        return Cell(figures.UNKNOWN)
    if not beyond_noise:
        return Cell(f"~ {figures.gain_with_interval(gain)}", "faint")
    return Cell(figures.gain_with_interval(gain), "good" if gain.value > 0 else "poor")


def sections(
    results: Sequence[Result],
    charts: Iterable[Chart | None],
    shown_elsewhere: Collection[Metric],
    follow_up: bool,
) -> list[Section]:
    """Of one point on one model of card. A follow-up is read against the record."""
    first = results[0]
    models = dict.fromkeys(result.model for result in results if result.model)
    others = [m for m in _HEADERS if m != first.metric and m not in shown_elsewhere]
    return section(
        " · ".join([first.workload, *models, first.device]),
        _figures(results, follow_up),
        sentences(reasons(results)),
        *charts,
        _other_figures([result for result in results if result.value is not None], others),
    )


def _figures(results: Sequence[Result], follow_up: bool) -> Table | None:
    name = metric_name(results[0].metric)
    return table(
        [
            "config",
            f"{name}\n(95% interval)",
            "accept\n/step",
            "accept\nrate",
            "memory",
            "vs\nrecord" if follow_up else "vs\nbase",
            "verdict",
        ],
        [
            [
                result.config + ("†" if result.depends_on_history else ""),
                figures.estimate(result.figure),
                figures.number(result.accepted_per_step),
                figures.share(result.acceptance),
                figures.size(result.memory_bytes),
                figures.gain(result.gain) if follow_up else _against_baseline(result),
                Cell(f"{result.verdict}, ALARM", "bad")
                if result.alarm
                else verdict_cell(result.verdict),
            ]
            for result in results
        ],
        left=(0, -1),
        footnotes=[
            ACROSS_LANES if any(map(_crosses_lanes, results)) and not follow_up else None,
            "† Depends on what the server had been asked before."
            if any(result.depends_on_history for result in results)
            else None,
        ],
    )


def _other_figures(results: Sequence[Result], metrics: Sequence[Metric]) -> Table | None:
    return table(
        ["other figures", *(_HEADERS[metric] for metric in metrics), "tokens\nper J", "copied"],
        [
            [
                result.config,
                *(figures.number(result.metrics.get(metric)) for metric in metrics),
                figures.number(result.tokens_per_joule),
                figures.share(result.copied_share),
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
