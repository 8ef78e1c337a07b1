"""Follow-ups to a record: the figures of a fixed shape, and each config as its difference."""

from collections.abc import Iterator

from agents.protocol.config import Point
from agents.system.frozen import Frozen
from orchestrator.model.figures import Speed
from orchestrator.model.grouping import grouped
from orchestrator.model.plan import Plan
from orchestrator.results.differences import Difference, differences
from orchestrator.results.measured import Measured
from orchestrator.results.result import PresentVerdict, Result, Results, figure_trials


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
    first_request_tps: Speed | None
    after_ttft_tps: Speed | None
    wall_tps: Speed | None
    verdict: PresentVerdict
    prompt_tokens: int | None
    output_tokens: int | None
    """As the server counted them, if every request had the same."""
    from_record: str | None = None
    """The id of the record that it started `from`."""
    scaled: bool = False


def rungs_of(measured: Measured, results: Results) -> Iterator[Rung]:
    plan = measured.plan
    for name, own in grouped(results.values(), lambda result: result.workload).items():
        rows = [measured.past.config(result.config) for result in own]
        has_record = any(row.origin.record or row.is_brought_in for row in rows)
        if not has_record and not _is_fixed_shape(plan, plan.point(name)):
            continue
        for result, row in zip(own, rows, strict=True):
            if start := row.origin.record:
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
    workload = plan.origins[point.name].workload
    alike = (other for other in plan.points if plan.origins[other.name].workload == workload)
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
        first_request_tps=result.shown.metrics.get("first_request_tps"),
        after_ttft_tps=result.shown.metrics.get("after_ttft_tps"),
        wall_tps=result.shown.metrics.get("wall_tps"),
        verdict=result.verdict,
        prompt_tokens=prompt_tokens,
        output_tokens=output_tokens,
        scaled=result.shown.scaled,
    )
