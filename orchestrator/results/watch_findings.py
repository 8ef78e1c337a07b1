"""What a watch takes from one of its experiments, once that has ended."""

from orchestrator.decide.watching import Case, Culprit, Finding, rest_of
from orchestrator.model.plan import Bisect, Plan
from orchestrator.results.bisection import Bisection
from orchestrator.results.experiment import ExperimentReport, experiment_report
from orchestrator.results.studies.comparison import Comparison
from orchestrator.store import experiments
from orchestrator.store.database import Transaction


def finding_of(tx: Transaction, experiment_id: str) -> Finding | None:
    """None while it runs. One that was cancelled has found nothing."""
    state = experiments.state_of(tx, experiment_id)
    if state in experiments.UNFINISHED:
        return None
    if state == "cancelled":
        return Finding()
    experiment = experiments.get(tx, experiment_id)
    report, plan = experiment_report(tx, experiment), experiment.plan
    if plan.bisect:
        return _of_bisection(report.bisect, plan.bisect) if report.bisect else Finding()
    return _of_comparison(report, plan)


def _of_comparison(report: ExperimentReport, plan: Plan) -> Finding:
    bases = {config.name: config.baseline for config in plan.configs if config.side == "head"}
    heads = [result for result in report.results if result.config in bases]
    failures = {
        (result.config, result.workload): result.refusal or result.reason
        for result in report.results
        if result.verdict == "invalid"
    }
    sides = [
        (h, failures.get((bases[h.config], h.workload)), failures.get((h.config, h.workload)))
        for h in heads
    ]
    # What runs on neither commit says nothing of them.
    broken = {head.config: own for head, of_base, own in sides if own and not of_base}
    of_bases = (of_base for head, of_base, _ in sides if head.value is not None)
    cases = _cases(report.studies.comparison) if report.studies.comparison else ()
    why_nothing_ran = None if cases else next((own for _, _, own in sides if own), None)
    checked = [head for head in heads if head.quality]
    return Finding(
        cases=cases,
        output_changed=any(head.alarm for head in checked) if checked else None,
        head_failure=next(iter(broken.values()), why_nothing_ran or report.error),
        base_failure=next(filter(None, of_bases), None),
        broken=tuple(broken),
    )


def _cases(comparison: Comparison) -> tuple[Case, ...]:
    pool = [comparison.overall] if comparison.overall.cells > 1 else []
    return tuple(
        Case(
            cell.config,
            cell.workload,
            cell.speed.gain,
            cell.speed.beyond_noise,
            cell.metric,
            cell.base_value,
            cell.head_value,
        )
        for cell in (*comparison.cells, *pool)
        if cell.speed
    )


def _of_bisection(found: Bisection, bisect: Bisect) -> Finding:
    titles = {commit.id: commit.title for commit in bisect.commits}
    places = {commit: at for at, commit in enumerate(titles)}
    harmful = (each for each in found.changes if each.kind == "output" or (each.gain or 0) < 0)
    culprits = tuple(
        Culprit(
            kind=change.kind,
            good=change.range[0],
            commit=change.range[1],
            title=titles[change.range[1]],
            is_range=change.commit is None,
            gain=change.estimate,
            # Without its commit, as a comparison names its cases.
            config=change.config.rpartition("/")[0] or "base",
            workload=change.workload,
        )
        for change in sorted(harmful, key=lambda change: places[change.range[1]])
    )
    rest = tuple(rest_of(list(titles), culprits, bisect.only))
    # Gains alone are an answer too.
    return Finding(culprits=culprits, no_change=bool(found.outcome) and not culprits, rest=rest)
