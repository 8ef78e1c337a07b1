"""An experiment's results. These models are the JSON of `paddock show`: add to them, only."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import geometric_mean
from typing import Literal, get_args

from pydantic import Field

from agents.contract import Metric, Sample
from agents.frozen import Frozen
from orchestrator.decide.evidence import Evidence, Policy
from orchestrator.decide.metrics import figure, speculation
from orchestrator.decide.standings import paired_gain, standings
from orchestrator.decide.steps import LaneOutcome, Standing, Verdict
from orchestrator.reports.attempts import AttemptReport, attempt_report, rerun_sentences
from orchestrator.reports.noise import NoiseReport, noise_reports
from orchestrator.scheduler.evidence import evidence_of
from orchestrator.store import contests, decisions, history
from orchestrator.store.database import Transaction
from orchestrator.store.history import History, Run
from orchestrator.store.tables import ConfigRow, ExperimentRow, ExperimentState


class Pair(Frozen):
    round: int
    attempt: str
    value: float | None
    opponent_attempt: str
    opponent_value: float | None


class Basis(Frozen):
    """What a verdict rests on, for checking it by hand."""

    figure_attempts: tuple[str, ...] = ()
    pairs: tuple[Pair, ...] = ()
    stage: Literal["race", "confirm"] = "race"
    deviation: float | None = None
    degrees_of_freedom: int = 0
    alpha: float | None = None


class Result(Frozen):
    config: str
    device: str
    model: str | None
    workload: str
    depth: int
    lane: str | None
    metric: Metric
    value: float | None = None
    low: float | None = None
    high: float | None = None
    trials: int = 0
    figure_trials: int = 0
    """Those of them that `value` rests on: after a confirmation, its trials alone."""
    acceptance: float | None = None
    accepted_per_step: float | None = None
    memory_bytes: int | None = None
    tokens_per_joule: float | None = None
    metrics: dict[Metric, float | None] = Field(default_factory=dict)
    baseline: str | None = None
    vs_baseline: float | None = None
    same_lane_as_baseline: bool = False
    opponent: str | None = None
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None
    verdict: Verdict
    reason: str
    unstable: bool = False
    depends_on_history: bool = False
    fingerprint: str | None = None
    evidence: Basis = Basis()


class ExperimentReport(Frozen):
    id: str
    name: str
    state: ExperimentState
    error: str | None
    submitted_at: datetime
    policy: Policy
    results: tuple[Result, ...]
    attempts: tuple[AttemptReport, ...]
    reruns: tuple[str, ...]
    notes: tuple[str, ...]
    noise: tuple[NoiseReport, ...]
    conclusion: str = ""
    """The answer in a few sentences; empty while nothing is measured."""


def experiment_report(tx: Transaction, experiment: ExperimentRow) -> ExperimentReport:
    results: list[Result] = []
    attempts: list[AttemptReport] = []
    reruns: list[str] = []
    notes: list[str] = []
    noise: list[NoiseReport] = []
    for contest in contests.of_experiment(tx, experiment.id):
        past = history.load(tx, contest.id)
        evidence = evidence_of(past)
        if contest.concluded_at:
            outcomes = decisions.in_force(tx, contest)
        else:
            outcomes = standings(evidence, experiment.plan.policy)
        results += _results(past, evidence, outcomes)
        attempts += [attempt_report(run, run.attempt) for run in past.runs if run.attempt]
        reruns += rerun_sentences(past)
        notes += [note for outcome in outcomes for note in outcome.notes]
        notes += _absent_baselines(past) + _unchecked(past)
        if experiment.plan.is_calibration:
            noise += noise_reports(past, evidence)
    return ExperimentReport(
        id=experiment.id,
        name=experiment.name,
        state=experiment.state,
        error=experiment.error,
        submitted_at=experiment.submitted_at,
        policy=experiment.plan.policy,
        results=tuple(results),
        attempts=tuple(attempts),
        reruns=tuple(reruns),
        notes=tuple(dict.fromkeys(notes)),
        noise=tuple(noise),
    )


def _results(
    past: History, evidence: Evidence, outcomes: Sequence[LaneOutcome]
) -> Iterator[Result]:
    decided = {(o.lane, standing.config): standing for o in outcomes for standing in o.standings}
    alphas = {outcome.lane: outcome.alpha for outcome in outcomes}
    plan = past.experiment.plan
    planned = {config.name: config.points for config in plan.configs}
    for point in plan.points:
        for config in past.configs:
            lane = past.entries[config.id].get(point.name)
            if lane is None and point.name not in planned.get(config.name, ()):
                continue
            result = Result(
                config=config.name,
                device=past.contest.device.model,
                model=config.prepared.model.label if config.prepared else None,
                workload=point.name,
                depth=point.depth,
                lane=lane,
                metric=point.metric,
                baseline=config.baseline,
                fingerprint=config.fingerprint,
                verdict="invalid" if config.refusal else "undecided",
                reason=config.refusal or "It has not been prepared yet.",
            )
            if lane and (standing := decided.get((lane, config.name))):
                result = _with_standing(result, standing, alphas[lane], past)
                result = _with_samples(result, standing, past, config, evidence)
                result = _with_baseline(result, past, evidence)
            yield result


def _with_standing(
    result: Result, standing: Standing, alpha: float | None, past: History
) -> Result:
    runs = [past.run(attempt_id) for attempt_id in standing.gain_attempts]
    pairs = [
        Pair(
            round=ours.round.number,
            attempt=ours.id,
            value=figure(result.metric, ours.samples[result.workload]),
            opponent_attempt=theirs.id,
            opponent_value=figure(result.metric, theirs.samples[result.workload]),
        )
        for ours, theirs in zip(runs[::2], runs[1::2], strict=True)
    ]
    update: dict[str, object] = {
        "verdict": standing.verdict,
        "reason": standing.reason,
        "opponent": standing.opponent,
        "unstable": standing.unstable,
        "evidence": Basis(
            figure_attempts=standing.figure_attempts,
            pairs=tuple(pairs),
            stage="confirm" if standing.confirmed else "race",
            deviation=standing.gain_deviation,
            degrees_of_freedom=standing.gain_df,
            alpha=alpha,
        ),
    }
    if shown := standing.figure:
        update |= {"value": shown.value, "low": shown.low, "high": shown.high}
    if gain := standing.gain:
        update |= {"gain": gain.value, "gain_low": gain.low, "gain_high": gain.high}
    return result.model_copy(update=update)


def _with_samples(
    result: Result, standing: Standing, past: History, config: ConfigRow, evidence: Evidence
) -> Result:
    """The other columns describe the same attempts as the figure does."""
    runs = [past.run(attempt_id) for attempt_id in standing.figure_attempts]
    by_run = [run.samples[result.workload] for run in runs]
    drafting = speculation([sample for samples in by_run for sample in samples])
    counted = {
        run.assignment.trial_id
        for run in past.runs
        if run.config is config and _counts(run, result.workload)
    }
    contender = next(c for c in evidence.contenders if c.name == config.name)
    update = {
        "trials": len(counted) if runs else 0,
        "figure_trials": len(runs),
        "acceptance": drafting and drafting.acceptance,
        "accepted_per_step": drafting and drafting.accepted_per_step,
        "memory_bytes": max(
            filter(None, (run.attempt.peak_memory_bytes for run in runs if run.attempt)),
            default=None,
        ),
        "tokens_per_joule": _tokens_per_joule(runs),
        "metrics": {metric: _mean_figure(metric, by_run) for metric in get_args(Metric)},
        "depends_on_history": contender.history_dependent,
    }
    return result.model_copy(update=update)


def _with_baseline(result: Result, past: History, evidence: Evidence) -> Result:
    # A record holder from elsewhere is set against its challengers' baseline.
    in_lane = (c.baseline for c in past.configs if past.point_in(c, result.lane or ""))
    name = result.baseline or next(filter(None, in_lane), None)
    baseline = next((config for config in past.configs if config.name == name), None)
    lane = past.entries[baseline.id].get(result.workload) if baseline else None
    if name is None or lane is None or result.lane is None or result.value is None:
        return result
    if name == result.config:
        gain: float | None = 0.0
    elif name == result.opponent:
        gain = result.gain
    else:
        estimate = paired_gain(evidence, result.lane, result.config, lane, name)
        gain = estimate.value if estimate else None
    same_lane = lane == result.lane
    return result.model_copy(update={"vs_baseline": gain, "same_lane_as_baseline": same_lane})


def _counts(run: Run, point: str) -> bool:
    ruled_out = (
        run.ruling("lost") or run.ruling("superseded", point) or run.ruling("invalid", point)
    )
    ok = run.attempt is not None and run.attempt.outcome == "ok"
    return ok and point in run.samples and not ruled_out


def _mean_figure(metric: Metric, by_run: Sequence[Sequence[Sample]]) -> float | None:
    figures = [value for samples in by_run if (value := figure(metric, samples))]
    return geometric_mean(figures) if figures else None


def _tokens_per_joule(runs: Sequence[Run]) -> float | None:
    """Over whole attempts: energy is not told apart by point."""
    tokens, joules = 0, 0.0
    for run in runs:
        if run.attempt and (energy_j := run.attempt.telemetry.energy_j):
            tokens += sum(s.output_tokens for samples in run.samples.values() for s in samples)
            joules += energy_j
    return tokens / joules if joules else None


def _absent_baselines(past: History) -> list[str]:
    present = {c.name for c in past.configs if past.entries[c.id] or not c.refusal}
    return [
        f"The baseline {config.baseline} does not run on {past.contest.device.model}, so the first "
        "config of each empty lane stands in for it."
        for config in past.configs
        if config.baseline and config.baseline not in present
    ]


def _unchecked(past: History) -> list[str]:
    """No telemetry is not evidence of health, so say which guards were blind."""
    blind = dict.fromkeys(
        guard
        for run in past.runs
        if run.attempt and run.attempt.outcome == "ok"
        for guard in run.attempt.telemetry.unchecked
    )
    listed = "; ".join("{} ({})".format(*guard.partition(": ")[::2]) for guard in blind)
    return [f"Not checked on {past.contest.device.model}: {listed}."] if blind else []
