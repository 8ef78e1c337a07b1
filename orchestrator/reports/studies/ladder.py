"""Follow-ups to a record: the figures of a fixed shape, and each config as its difference."""

from collections.abc import Iterator, Sequence

from agents.contract import Metric, Point
from agents.frozen import Frozen
from orchestrator.reports.differences import Difference, differences
from orchestrator.reports.measured import Measured
from orchestrator.reports.result import PresentVerdict, Result, Results
from orchestrator.reports.result_rows import figure_trials
from orchestrator.reports.studies.layout import grouped, section, sentences, table
from orchestrator.reports.studies.sections import Cell, Section
from orchestrator.reports.studies.verdicts import verdict_cell
from orchestrator.reports.terminal import figures
from orchestrator.spec.plan import Plan

METRICS: tuple[Metric, ...] = ("first_request_tps", "after_ttft_tps", "wall_tps")


class Rung(Frozen):
    device: str
    workload: str
    config: str
    origin: str
    """The record that it started `from`, else its lane's opponent."""
    differences: tuple[Difference, ...] | None
    """From the origin. None for the opponent itself."""
    canary_passed: int | None
    canary_total: int | None
    first_request_tps: float | None
    after_ttft_tps: float | None
    wall_tps: float | None
    verdict: PresentVerdict
    prompt_tokens: int | None
    output_tokens: int | None
    """As the server counted them, if every request had the same."""
    from_record: str | None = None
    """The id of the record that it started `from`."""


def rungs_of(measured: Measured, results: Results) -> Iterator[Rung]:
    device, plan = measured.past.contest.device, measured.plan
    starts = {config.name: config.settle(device).record for config in plan.configs}
    for name, own in grouped(results.values(), lambda result: result.workload).items():
        has_record = any(starts.get(result.config) or result.baseline is None for result in own)
        if not has_record and not _is_fixed_shape(plan, plan.point(name)):
            continue
        for result in own:
            row = measured.past.config(result.config)
            if start := starts.get(result.config):
                origin, changes = f"the record {start.id}", differences(start.config, row.config)
                rung = _rung(measured, result, origin, changes)
                yield rung.model_copy(update={"from_record": start.id})
            elif result.opponent:
                other = measured.past.config(result.opponent)
                changes = differences(other.config, row.config, other.prepared, row.prepared)
                yield _rung(measured, result, other.name, changes)
            else:
                yield _rung(measured, result, result.config, None)


def _is_fixed_shape(plan: Plan, point: Point) -> bool:
    """A sweep of depth or concurrency asks another question."""
    if not point.prompt_tokens or point.llama_bench:
        return False
    workload = plan.origin_of(point.name).workload
    alike = (other for other in plan.points if plan.origin_of(other.name).workload == workload)
    return all(other.depth == point.depth and other.concurrency == 1 for other in alike)


def _rung(
    measured: Measured, result: Result, origin: str, changes: tuple[Difference, ...] | None
) -> Rung:
    canary = measured.checks.replies.canaries.get(result.config, ())
    samples = [sample for trial in figure_trials(measured, result) for sample in trial.samples]
    shapes = {(sample.prompt_tokens, sample.output_tokens) for sample in samples}
    prompt_tokens, output_tokens = shapes.pop() if len(shapes) == 1 else (None, None)
    return Rung(
        device=measured.device,
        workload=result.workload,
        config=result.config,
        origin=origin,
        differences=changes,
        canary_passed=sum(answer.passed for answer in canary) if canary else None,
        canary_total=len(canary) or None,
        first_request_tps=result.metrics.get("first_request_tps"),
        after_ttft_tps=result.metrics.get("after_ttft_tps"),
        wall_tps=result.metrics.get("wall_tps"),
        verdict=result.verdict,
        prompt_tokens=prompt_tokens,
        output_tokens=output_tokens,
    )


def sections(rungs: Sequence[Rung]) -> list[Section]:
    """Of one point on one model of card."""
    if not rungs:
        return []
    rows: list[list[str | Cell]] = [
        [
            rung.config,
            f"{rung.canary_passed}/{rung.canary_total}" if rung.canary_total else figures.UNKNOWN,
            *map(figures.number, (rung.first_request_tps, rung.after_ttft_tps, rung.wall_tps)),
            verdict_cell(rung.verdict),
        ]
        for rung in rungs
    ]
    shapes = {(r.prompt_tokens, r.output_tokens) for r in rungs if r.wall_tps is not None}
    notes = [
        f"Every request had {prompt} prompt tokens and {output} output tokens."
        for prompt, output in shapes
        if prompt and len(shapes) == 1
    ]
    headers = ["config", "canary", "first request\nafter TTFT t/s", "mean after\nTTFT t/s"]
    return section(
        f"Ladder · {rungs[0].workload} · {rungs[0].device}",
        table([*headers, "wall\nt/s", "verdict"], rows, left=(0, -1), footnotes=notes),
        sentences(map(_recipe, rungs)),
    )


def recipes(rungs: Sequence[Rung]) -> list[Section]:
    """For points whose figures are shown elsewhere."""
    return section("Differences from the record", sentences(map(_recipe, rungs)))


def _recipe(rung: Rung) -> str | None:
    if rung.differences is None:
        return None
    if not rung.differences:
        return f"{rung.config} is {rung.origin}, unchanged."
    changes = "; ".join(difference.words for difference in rung.differences)
    return f"{rung.config} is {rung.origin} with {changes}."
