"""One config at one point. These models are in the JSON of `paddock show`: add to them, only."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, get_args

from pydantic import Field

from agents.protocol.attempt import Answer, Sample
from agents.protocol.config import Metric
from agents.protocol.speculation import speculates
from agents.system.frozen import Frozen
from orchestrator.decide.steps import LaneOutcome, Quality, Standing, Verdict
from orchestrator.model.figures import Estimate, Speed
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import speculation
from orchestrator.results.measured import Counted, Measured, as_gain, figure_over
from orchestrator.results.serving import as_measured, setting_in
from orchestrator.store.runs import Run
from orchestrator.store.tables import RecordState

PresentVerdict = Verdict | Literal["retracted", "stale"]
"""In place of `record`, the state of one that has left its lane unbeaten."""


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


class AsMeasured(Frozen):
    """A config's speed and another's, in the rounds that pair them."""

    figure: Estimate
    beside: str
    beside_figure: Estimate
    pairs: int


class Shown(Frozen):
    """What tables print: the figures on one footing with the other configs' at the point."""

    figure: Estimate | None = None
    scaled: bool = False
    """It is an estimate, since the config ran other rounds than the reference did."""
    measured: AsMeasured | None = None
    """What that estimate is made from."""
    over_baseline: Estimate | None = None
    metrics: dict[Metric, Speed | None] = Field(default_factory=dict)
    tokens_per_joule: Speed | None = None
    acceptance: float | None = None
    accepted_per_step: float | None = None
    mean_draft_length: float | None = None
    copied_share: float | None = None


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
    verdict: PresentVerdict
    reason: str
    unstable: bool = False
    depends_on_history: bool = False
    fingerprint: str | None = None
    evidence: Basis = Basis()
    vs_baseline_low: float | None = None
    vs_baseline_high: float | None = None
    mean_draft_length: float | None = None
    """Tokens that a verification yields: one more than it accepts."""
    copied_share: float | None = None
    """Of the replies' tokens, those in runs that their prompts hold too."""
    alarm: str | None = None
    """What is wrong with its output, such that it may hold no record."""
    quality: Quality | None = None
    """Against the most exact lane at this point, or else against its own lane's reference."""
    sustained: bool = False
    refusal: str | None = None
    """Why the config could not run at any point."""
    record_id: str | None = None
    """The record that it set or defended here."""
    record_state: RecordState | None = None
    """As it is now."""
    record_fate: str | None = None
    """In words, once that record no longer holds its lane."""
    same_command: bool = False
    """It is a search's start, and ran the very command of the record that it met."""
    shown: Shown = Shown()
    same_settings: bool = False
    """As its opponent."""
    record_set_as: str | None = None
    """Its name in the other experiment that set its record, if another did."""

    @property
    def leaning(self) -> Literal["faster", "slower"] | None:
        """Of one that is undecided although its interval leaves out zero."""
        if self.verdict != "undecided" or self.same_settings or self.same_command:
            return None
        if (self.gain_low or 0) > 0:
            return "faster"
        return "slower" if (self.gain_high or 0) < 0 else None

    @property
    def figure(self) -> Estimate | None:
        if self.shown.figure:
            return self.shown.figure
        return None if self.value is None else Estimate(self.value, self.low, self.high)

    @property
    def over_opponent(self) -> Estimate | None:
        return None if self.gain is None else Estimate(self.gain, self.gain_low, self.gain_high)

    @property
    def crosses_lanes(self) -> bool:
        """Its gain over the baseline is one over another lane, and so proves nothing."""
        return self.vs_baseline is not None and not self.same_lane_as_baseline

    @property
    def over_baseline(self) -> Estimate | None:
        if self.shown.figure or self.vs_baseline is None:
            return self.shown.over_baseline
        return Estimate(self.vs_baseline, self.vs_baseline_low, self.vs_baseline_high)


Results = Mapping[tuple[str, str], Result]
"""One contest's, by config and point, in the plan's order."""


def results_of(measured: Measured, outcomes: Sequence[LaneOutcome]) -> Results:
    by_point = grouped(_results(measured, outcomes), lambda result: result.workload)
    return {
        (result.config, point): _with_baseline(result, beside, measured)
        for point, beside in by_point.items()
        for result in beside
    }


def figure_trials(measured: Measured, result: Result) -> list[Counted]:
    """Those that the result's figure rests on."""
    return [measured.trial(attempt, result.workload) for attempt in result.evidence.figure_attempts]


def copied_share(replies: Sequence[Sample | Answer]) -> float | None:
    known = [(r.copied_share, r.output_tokens) for r in replies if r.copied_share is not None]
    tokens = sum(count for _, count in known)
    return sum(share * count for share, count in known) / tokens if tokens else None


def _results(measured: Measured, outcomes: Sequence[LaneOutcome]) -> Iterator[Result]:
    past = measured.past
    decided = {(o.lane, standing.config): standing for o in outcomes for standing in o.standings}
    alphas = {outcome.lane: outcome.alpha for outcome in outcomes}
    plan = past.experiment.plan
    for point in plan.points:
        for config in past.configs:
            lane = past.entries[config.id].get(point.name)
            left_out = config.prepared.left_out if config.prepared else ()
            if lane is None and (point.name not in config.points or point.name in left_out):
                continue
            result = Result(
                config=config.name,
                device=past.contest.device.model,
                model=config.model_label,
                workload=point.name,
                depth=point.depth,
                lane=lane,
                metric=point.metric,
                baseline=config.baseline,
                fingerprint=config.fingerprint,
                sustained=measured.evidence.sustained,
                verdict="invalid" if config.refusal else "undecided",
                reason=config.refusal or "It has not been prepared yet.",
                refusal=config.refusal,
            )
            if lane and (standing := decided.get((lane, config.name))):
                result = _with_standing(result, standing, alphas[lane], measured)
                result = _with_samples(result, measured)
                if plan.search and config.name == plan.search.start:
                    result = _as_start(result, measured)
            yield result


def _with_standing(
    result: Result, standing: Standing, alpha: float | None, measured: Measured
) -> Result:
    trials = [measured.trial(attempt, result.workload) for attempt in standing.gain_attempts]
    pairs = [
        Pair(
            round=ours.run.round.number,
            attempt=ours.run.id,
            value=ours.figure(result.metric),
            opponent_attempt=theirs.run.id,
            opponent_value=theirs.figure(result.metric),
        )
        for ours, theirs in zip(trials[::2], trials[1::2], strict=True)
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
    if standing.opponent and result.fingerprint:
        theirs = measured.past.config(standing.opponent).fingerprint
        update["same_settings"] = theirs == result.fingerprint
    if shown := standing.figure:
        update |= {"value": shown.value, "low": shown.low, "high": shown.high}
    if gain := standing.gain:
        update |= {"gain": gain.value, "gain_low": gain.low, "gain_high": gain.high}
    return result.model_copy(update=update)


def _with_samples(result: Result, measured: Measured) -> Result:
    """The other columns describe the same attempts as the figure does."""
    trials = figure_trials(measured, result)
    runs = [trial.run for trial in trials]
    samples = [sample for trial in trials for sample in trial.samples]
    drafting = speculation(samples)
    counted = {
        run.assignment.trial_id
        for run in measured.past.runs
        if run.config.name == result.config
        and run.counts_at(result.workload)
        and measured.trial(run.id, result.workload).samples
    }
    contender = next(c for c in measured.evidence.contenders if c.name == result.config)
    update = {
        "trials": len(counted) if runs else 0,
        "figure_trials": len(runs),
        "acceptance": drafting and drafting.acceptance,
        "accepted_per_step": drafting and drafting.accepted_per_step,
        "mean_draft_length": drafting and drafting.mean_length,
        "copied_share": copied_share(samples),
        "memory_bytes": max(
            filter(None, (run.memory_at(result.workload) for run in runs)),
            default=None,
        ),
        "tokens_per_joule": tokens_per_joule(runs),
        "metrics": {metric: _mean_figure(metric, trials) for metric in get_args(Metric)},
        "depends_on_history": contender.history_dependent,
        "alarm": contender.alarm,
        "quality": measured.checks.output.quality(result.config, result.lane or ""),
    }
    return result.model_copy(update=update)


def _as_start(result: Result, measured: Measured) -> Result:
    """The command that a search printed spells out Paddock's pins, and so has a new fingerprint."""

    def started(attempt_id: str) -> object:
        run = measured.past.run(attempt_id)
        setting = run.attempt.setting if run.attempt else None
        if not (setting and setting.prepared and setting.command):
            return attempt_id
        build = setting.prepared.build
        ran = as_measured(run.config.config, build, setting.command, setting.env)
        flags = sorted((setting_in(flag), values) for flag, *values in ran.by_flag())
        return build.binary_sha256, ran.env, flags

    pairs = result.evidence.pairs if result.verdict != "record" else ()
    if not pairs or started(pairs[0].attempt) != started(pairs[0].opponent_attempt):
        return result
    reason = f"{result.config} runs the same command as {result.opponent}: any difference is noise."
    return result.model_copy(update={"same_command": True, "reason": reason})


def baseline_of(result: Result, beside: Sequence[Result], measured: Measured) -> str | None:
    # A record holder from elsewhere is set against its challengers' baseline.
    in_lane = (other.baseline for other in beside if other.lane == result.lane)
    name = result.baseline or next(filter(None, in_lane), None)
    if name and measured.plan.fastest_plain:
        return _fastest_plain(measured, beside, measured.matrix_entry(name)) or name
    return name


def _with_baseline(result: Result, beside: Sequence[Result], measured: Measured) -> Result:
    name = baseline_of(result, beside, measured)
    result = result.model_copy(update={"baseline": result.baseline and name})
    lane = next((other.lane for other in beside if other.config == name), None)
    if name is None or lane is None or result.value is None:
        return result
    if name == result.config:
        gain: Estimate | None = Estimate(0.0)
    elif name == result.opponent:
        gain = result.over_opponent
    else:
        gain = as_gain(measured.gain(result.config, name, result.workload))
    update = {
        "vs_baseline": gain and gain.value,
        "vs_baseline_low": gain and gain.low,
        "vs_baseline_high": gain and gain.high,
        "same_lane_as_baseline": lane == result.lane,
    }
    return result.model_copy(update=update)


def _fastest_plain(measured: Measured, beside: Sequence[Result], entry: str | None) -> str | None:
    """By pairs: figures from different rounds rest on different prompts."""
    fastest = None
    for result in beside:
        row = measured.past.config(result.config)
        plain = not speculates(row.config)
        ours = not row.is_brought_in and row.origin.matrix == entry
        if plain and ours and result.value is not None:
            gain = measured.gain(result.config, fastest, result.workload) if fastest else None
            if fastest is None or (gain and gain.value > 0):
                fastest = result.config
    return fastest


def _mean_figure(metric: Metric, trials: Sequence[Counted]) -> float | None:
    mean = figure_over(trials, lambda trial: trial.figure(metric))
    return mean.value if mean else None


def tokens_per_joule(runs: Sequence[Run]) -> float | None:
    """Energy is read over timed requests alone, but is not told apart by point."""
    tokens, joules = 0, 0.0
    for run in runs:
        if run.attempt and (energy_j := run.attempt.telemetry.energy_j):
            tokens += sum(s.output_tokens for samples in run.samples.values() for s in samples)
            joules += energy_j
    return tokens / joules if tokens and joules else None
