"""`--fail-on`: whether an experiment's own configs pass. What was not measured does not pass."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from agents.system.errors import InputError
from orchestrator.decide.intervals import Mean
from orchestrator.decide.pooling import beyond_noise
from orchestrator.evidence.contest import evidence_of
from orchestrator.model import figures
from orchestrator.model.gate import Condition
from orchestrator.model.plan import Plan
from orchestrator.results.experiment import ExperimentReport, experiment_report
from orchestrator.results.measured import Measured
from orchestrator.results.result import Result
from orchestrator.store import contests, experiments, history
from orchestrator.store.database import Transaction

# One case among many needs much to be proven. An interval wholly past this is no luck.
_PLAIN_LOSS = 0.05


@dataclass(frozen=True)
class _Case:
    """One of the experiment's own configs, at one point on one model of card."""

    result: Result
    baseline: Result | None
    """None for a baseline itself."""
    gain: Mean | None
    """Over that baseline, whoever holds the lane's record."""
    is_unchecked: bool
    is_extended: bool = False

    @property
    def name(self) -> str:
        return f"{self.result.config} at {self.result.workload} on {self.result.device}"


def fit_to_judge(plan: Plan, conditions: Collection[Condition]) -> Plan:
    if Condition.no_record in conditions and not plan.policy.promote:
        raise InputError(
            "--fail-on no-record would always fail, since `promotion` is off, as it is by default "
            "in `compare`. Use --fail-on slower, or a spec with `promotion: {margin: 1%}`."
        )
    if Condition.alarm in conditions:
        return plan.model_copy(update={"policy": replace(plan.policy, check_all=True)})
    return plan


def why_it_fails(
    tx: Transaction, experiment_id: str, conditions: Sequence[Condition]
) -> str | None:
    """One line, about the first condition that holds."""
    report = experiment_report(tx, experiments.get(tx, experiment_id))
    cases = list(_cases(tx, report))
    judges = {Condition.slower: _slower, Condition.alarm: _alarm, Condition.no_record: _no_record}
    for condition in conditions:
        if reasons := list(judges[condition](cases, report)):
            more = f" And {len(reasons) - 1} more." * (len(reasons) > 1)
            return " ".join(f"--fail-on {condition}: {reasons[0].rstrip('. ')}.{more}".split())
    return None


def _cases(tx: Transaction, report: ExperimentReport) -> Iterator[_Case]:
    for contest in contests.of_experiment(tx, report.id):
        if contest.heat == "too_hot":
            continue
        past = history.load(tx, contest.id)
        measured = Measured(past, evidence_of(past))
        rows = {row.name: row for row in past.configs if not row.is_brought_in}
        if measured.plan.bisect:
            # Its ends are judged. A commit between them may well be broken.
            rows = {c.name: rows[c.name] for c in measured.plan.configs if c.name in rows}
        own = {
            (result.config, result.workload): result
            for result in report.results
            if result.device == measured.device and result.config in rows
        }
        for row in rows.values():
            for point, why in row.prepared.left_out.items() if row.prepared else ():
                # Such as a depth that a head no longer has the memory for.
                if theirs := own.get((row.baseline or "", point)):
                    lost = {"config": row.name, "value": None, "alarm": None, "verdict": "invalid"}
                    result = theirs.model_copy(update=lost | {"reason": f"At {point}: {why}"})
                    yield _Case(result, theirs, None, is_unchecked=False)
        for (config, point), result in own.items():
            # Where the baseline is not meant to run, another config stands in for it.
            found = (own.get((name or "", point)) for name in (result.baseline, result.opponent))
            baseline = next(filter(None, found), result)
            is_unchecked = bool(
                result.lane
                and result.opponent
                and not result.same_settings
                and not measured.checks.output.finding("check", config, result.lane)
            )
            if baseline is result:
                yield _Case(result, None, None, is_unchecked=False)
            else:
                gain = measured.gain(config, baseline.config, point)
                yield _Case(
                    result, baseline, gain, is_unchecked, measured.is_extended(config, point)
                )


def _unmeasured(cases: Sequence[_Case]) -> Iterator[str]:
    """A head that does not build is not known to be as fast, or as right."""
    reasons = {c.result.config: c.result.reason for c in cases if c.result.value is None}
    for config, reason in reasons.items():
        first_line = reason.partition("\n")[0]
        yield f"{config} gave no measurement. {first_line}"


def _slower(cases: Sequence[_Case], report: ExperimentReport) -> Iterator[str]:
    yield from _unmeasured(cases)
    comparison = report.studies.comparison
    paired = [case for case in cases if case.baseline]
    if not paired:
        yield "no config has a baseline to be compared with. Give the spec a second config."
    losses = []
    gains, extended = [c.gain for c in paired], [c.is_extended for c in paired]
    marked = beyond_noise(gains, extended, with_pool=bool(comparison and comparison.is_pooled))
    for case, stands_out in zip(paired, marked, strict=True):
        result, baseline = case.result, case.baseline
        if baseline is None or result.value is None or baseline.value is None:
            continue
        if case.gain is None or not case.gain.df:
            yield f"{case.name} met {baseline.config} too seldom to tell. Give it more `rounds`."
            continue
        # As it is printed: a comparison's cases share one chance of a false alarm.
        by_verdict = not comparison and result.opponent == baseline.config
        if result.verdict == "slower" if by_verdict else stands_out and case.gain.value < 0:
            claim = "is slower"
        elif math.expm1(case.gain.high()) < -max(_PLAIN_LOSS, report.policy.margin):
            claim = "is probably slower"
        else:
            continue
        loss = figures.gain_with_interval(case.gain.as_gain())
        losses.append((case.gain.value, f"{case.name} {claim} than {baseline.config}: {loss}"))
    yield from (words for _, words in sorted(losses))
    if comparison and not losses:
        for delta in (comparison.overall, *comparison.cells):
            if delta.speed and delta.speed.beyond_noise and delta.speed.gain.value < 0:
                where = f"at {delta.workload}" if delta.workload else "over all cases"
                loss = figures.gain_with_interval(delta.speed.gain)
                yield f"{comparison.head} is slower than {comparison.base} {where}: {loss}"
        # Added rounds need more to prove it, and must not turn a likely loss into a pass.
        speed = comparison.overall.speed
        if speed and not speed.beyond_noise and (speed.gain.high or 0) < -report.policy.margin:
            loss = figures.gain_with_interval(speed.gain)
            yield f"{comparison.head} is probably slower than {comparison.base}: {loss}"


def _alarm(cases: Sequence[_Case], report: ExperimentReport) -> Iterator[str]:
    alarms = {case.result.config: case.result.alarm for case in cases if case.result.alarm}
    yield from (f"{config} has a correctness alarm: it {alarm}" for config, alarm in alarms.items())
    yield from _unmeasured(cases)
    advice = "" if report.policy.check_all else " Give --fail-on alarm from the start, to `run`."
    for case in cases:
        if case.is_unchecked and case.result.value is not None and not case.result.alarm:
            yield f"the output of {case.name} was not checked.{advice}"


def _no_record(cases: Sequence[_Case], report: ExperimentReport) -> Iterator[str]:
    """A baseline that takes an empty lane has beaten nothing, so it counts only if it is alone."""
    is_alone = not any(case.baseline for case in cases)
    for result in (case.result for case in cases if case.result.verdict == "record"):
        if result.gain is not None or (is_alone and not result.record_set_as):
            return
    yield "no config took a record." if report.policy.promote else "`promotion` is off."
