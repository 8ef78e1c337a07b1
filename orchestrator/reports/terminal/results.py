"""`paddock show` and `paddock logs`."""

import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from agents.contract import Metric
from orchestrator.reports.attempts import AttemptLog
from orchestrator.reports.experiment import ExperimentReport, Result
from orchestrator.reports.noise import NoiseReport
from orchestrator.reports.terminal import figures
from orchestrator.reports.terminal.page import Page, inert

_VERDICT_STYLES = {
    "record": "bold green",
    "faster": "green",
    "slower": "yellow",
    "invalid": "red",
}
_HEADERS: dict[Metric, str] = {
    "decode_tps": "decode\nt/s",
    "first_request_tps": "first\nrequest t/s",
    "after_ttft_tps": "after\nTTFT t/s",
    "wall_tps": "wall\nt/s",
    "prefill_tps": "prefill\nt/s",
    "ttft_ms": "TTFT\nms",
}
_LOG_TAIL_LINES = 8


def print_experiment(page: Page, report: ExperimentReport) -> None:
    states = Counter(attempt.state for attempt in report.attempts)
    unusual = [f"{count} {state}" for state, count in states.items() if state != "ok"]
    attempts = figures.counted(len(report.attempts), "attempt")
    attempts += f" ({', '.join(unusual)})" if unusual else ""
    page.line(f"{report.name} ({report.id}): {report.state}, {attempts}", "bold")
    for _, results in groupby(report.results, key=lambda r: (r.device, r.workload)):
        _print_point(page, list(results))
    for noise in report.noise:
        _print_noise(page, noise)
    for title, sentences in (("Reruns", report.reruns), ("Notes", report.notes)):
        if sentences:
            page.heading(title)
            page.sentences(sentences)
    if states["failed"]:
        page.line()
        page.line(f"`paddock logs {report.id}` shows the servers' logs.")


def _print_point(page: Page, results: Sequence[Result]) -> None:
    first = results[0]
    models = dict.fromkeys(result.model for result in results if result.model)
    page.heading(" · ".join([first.workload, *models, first.device]))
    name = _HEADERS[first.metric].replace("\n", " ")
    page.table(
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
                inert(result.verdict, _VERDICT_STYLES.get(result.verdict, "")),
            ]
            for result in results
        ],
        figures=range(1, 6),
    )
    if any(_crosses_lanes(result) for result in results):
        page.line("* In another lane than its baseline: the ratio describes, and proves nothing.")
    if any(result.depends_on_history for result in results):
        page.line("† Depends on what the server had been asked before.")
    page.line()
    page.sentences(_reasons(results))
    if measured := [result for result in results if result.value is not None]:
        page.line()
        _print_other_figures(page, measured)


def _print_other_figures(page: Page, results: Sequence[Result]) -> None:
    metrics = [metric for metric in _HEADERS if metric != results[0].metric]
    headers = ["other figures", *(_HEADERS[metric] for metric in metrics)]
    rows = [[r.config, *(figures.number(r.metrics.get(m)) for m in metrics)] for r in results]
    if any(result.tokens_per_joule for result in results):
        headers.append("tokens\nper J")
        for row, result in zip(rows, results, strict=True):
            row.append(figures.number(result.tokens_per_joule))
    page.table(headers, rows, figures=range(1, len(headers)))


def _reasons(results: Sequence[Result]) -> list[str]:
    """Configs refused for one cause, such as a build, share one sentence."""
    configs: dict[str, list[str]] = {}
    for result in results:
        configs.setdefault(result.reason, []).append(result.config)
    return [
        reason if len(names) == 1 and names[0] in reason else f"{', '.join(names)}: {reason}"
        for reason, names in configs.items()
    ]


def _crosses_lanes(result: Result) -> bool:
    return result.vs_baseline is not None and not result.same_lane_as_baseline


def _against_baseline(result: Result) -> str:
    if result.config == result.baseline:
        return "base"
    return figures.gain(result.vs_baseline) + ("*" if _crosses_lanes(result) else "")


def _print_noise(page: Page, noise: NoiseReport) -> None:
    page.heading(f"Noise of {noise.device} on {noise.workload}")
    interval = ""
    if noise.cv_low is not None and noise.cv_high is not None:
        interval = f"{noise.cv_low:.2%} to {noise.cv_high:.2%}, "
    page.line(f"{noise.cv:.2%} between launches ({interval}{noise.trials} trials).")
    page.table(
        ["pairs", "time to confirm", "smallest provable gain"],
        [[str(p.pairs), figures.duration(p.seconds), figures.gain(p.gain)] for p in noise.provable],
        figures=range(3),
    )


def print_logs(page: Page, attempts: Sequence[AttemptLog], *, in_full: bool) -> None:
    for attempt in attempts:
        where = f"round {attempt.round + 1}, {attempt.config} on {attempt.device}"
        page.line(f"{attempt.id}: {where}: {attempt.state}", "bold")
        if attempt.reason:
            page.line(attempt.reason)
        if attempt.command:
            env = [f"{name}={value}" for name, value in attempt.env.items()]
            page.verbatim("$ " + shlex.join([*(["env", "-i", *env] * in_full), *attempt.command]))
        lines = attempt.log.splitlines()
        if not in_full and len(lines) > _LOG_TAIL_LINES:
            page.line(f"[`paddock logs {attempt.id}` shows all {len(lines)} lines]", "dim")
            lines = lines[-_LOG_TAIL_LINES:]
        page.verbatim("\n".join([*lines, ""]))
