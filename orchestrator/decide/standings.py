"""Every config's verdict, figure and sentence, at any moment of an experiment."""

import math
from collections.abc import Sequence
from dataclasses import replace

from orchestrator.decide import race, remarks, wording
from orchestrator.decide.dips import Dips
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.intervals import Mean
from orchestrator.decide.lane_state import LaneState, lane_states
from orchestrator.decide.ledger import Reading, counted
from orchestrator.decide.pairs import Comparison, gain_of, paired
from orchestrator.decide.steps import LaneOutcome, Output, Standing, Verdict
from orchestrator.decide.verdicts import rounds_to_settle, verdict_of
from orchestrator.model.figures import Estimate
from orchestrator.model.plan import Policy


def standings(evidence: Evidence, policy: Policy) -> tuple[LaneOutcome, ...]:
    """The view so far. It promotes nobody."""
    contests = lane_states(evidence, policy)
    dips = Dips(contests)
    return tuple(outcome_of(contest, dips, final=False) for contest in contests)


def paired_gain(
    evidence: Evidence, lane_a: str, config_a: str, lane_b: str, config_b: str
) -> Estimate | None:
    """The gain of a over b within rounds. It describes; it is not what a verdict rests on."""
    lanes = tuple(lane for lane in evidence.lanes if lane.id in (lane_a, lane_b))
    contests = {c.lane.id: c for c in lane_states(replace(evidence, lanes=lanes), Policy())}
    a, b = contests.get(lane_a), contests.get(lane_b)
    if not a or not b or config_a not in a.running or config_b not in b.running:
        return None
    if a is b:
        comparison = a.compare(config_a, config_b)
        return comparison.gain.as_gain() if comparison else None
    pairs = paired(_used(a, config_a), _used(b, config_b))
    return gain_of(pairs).as_gain() if pairs and a.lane.metric == b.lane.metric else None


def claims_empty_lane(contest: LaneState) -> bool:
    barred = not contest.defended or not contest.contenders[contest.incumbent].may_hold
    if not contest.policy.promote or contest.lane.held or barred:
        return False
    # One that speculates needs a reference. One that does not is the reference.
    return not contest.unverifiable or _output(contest, contest.incumbent) is not None


def has_interval(contest: LaneState) -> bool:
    return len(_used(contest, contest.incumbent)) > 1


def outcome_of(contest: LaneState, dips: Dips, *, final: bool) -> LaneOutcome:
    holder = _holder(contest, final=final)
    unstable = remarks.unstable(contest, dips)
    output = _output(contest, holder) if holder else None
    rows = []
    for config in contest.lane.contenders:
        if config in contest.out:
            holds = config == holder
            row = Standing(config, "invalid", wording.out(config, contest.out[config], holds=holds))
        elif config == contest.incumbent:
            row = _incumbent(contest, holder)
        else:
            row = _challenger(contest, config, holder, final=final)
        if (alarm := contest.contenders[config].alarm) and config not in contest.out:
            said = wording.alarm(alarm, holds=config == holder)
            row = replace(row, reason=f"{row.reason} {said}", barred=True)
        elif config == holder and contest.checks and config not in contest.out:
            row = replace(row, reason=f"{row.reason} {wording.output(output)}")
        elif contest.unverifiable and row.verdict in ("faster", "reference", "undecided"):
            row = replace(row, reason=f"{row.reason} {wording.unverifiable(contest.unverifiable)}")
        if config in unstable:
            row = replace(row, reason=f"{row.reason} {unstable[config]}", unstable=True)
        rows.append(row)
    notes = []
    if not contest.lane.held and contest.incumbent != contest.lane.incumbent:
        notes.append(wording.stand_in(contest.lane.incumbent, contest.incumbent))
    if drift := remarks.drift(contest):
        notes.append(drift)
    is_new = not contest.lane.held or holder != contest.lane.incumbent
    promoted = holder if is_new else None
    defends = (
        contest.policy.promote and contest.lane.held and contest.defended and not contest.taken
    )
    outputs = output if promoted else None, _output(contest, contest.incumbent) if defends else None
    return LaneOutcome(
        contest.lane.id, tuple(rows), promoted, tuple(notes), contest.alpha, *outputs
    )


def _output(contest: LaneState, config: str) -> Output | None:
    checks = contest.checks
    return checks.output.output_of(config, contest.lane.id, contest.incumbent) if checks else None


def _holder(contest: LaneState, *, final: bool) -> str | None:
    if final and contest.duel and contest.result(contest.duel) == "won":
        return contest.duel.challenger
    if contest.lane.held:
        return contest.lane.incumbent
    takes_it = final and claims_empty_lane(contest) and has_interval(contest)
    return contest.incumbent if takes_it else None


def _used(contest: LaneState, config: str) -> list[Reading]:
    return counted({number: cell for number, cell in contest.sheet[config].items() if cell.used})


def _with_figure(standing: Standing, readings: Sequence[Reading]) -> Standing:
    if not readings:
        return standing
    figure = Mean.of([math.log(reading.measurement.value) for reading in readings]).as_figure()
    return replace(standing, figure=figure, figure_attempts=tuple(r.attempt.id for r in readings))


def _incumbent(contest: LaneState, holder: str | None) -> Standing:
    config, duel = contest.incumbent, contest.duel
    comparison = contest.compare(duel.challenger, config) if duel else None
    readings = _used(contest, config)
    if comparison and comparison.fresh:
        # The same prompts as its challenger's figure, so that the two can be read side by side.
        readings = [theirs for _, theirs in comparison.pairs]
    if holder == config:
        reason = wording.holds(config, kept=contest.lane.held, alone=not contest.challengers)
    else:
        barred = contest.contenders[config].history_dependent
        reason = wording.reference(
            config, beaten_by=holder, history_dependent=barred, alone=not contest.challengers
        )
    verdict: Verdict = "record" if holder == config else "reference"
    return _with_figure(Standing(config, verdict, reason), readings)


def _challenger(contest: LaneState, config: str, holder: str | None, *, final: bool) -> Standing:
    opponent = contest.incumbent
    comparison = contest.compare(config, opponent) if contest.defended else None
    if comparison is None:
        readings = _used(contest, config)
        tried = any(cell.attempts for cell in contest.sheet[config].values())
        verdict: Verdict = "invalid" if final and tried and not readings else "undecided"
        if not contest.defended and verdict == "undecided":
            reason = wording.undefended(config, opponent, contest.out.get(opponent))
        elif readings:
            reason = wording.unpaired(config, opponent)
        elif final and not tried:
            reason = wording.never_ran(config)
        else:
            reason = wording.unmeasured(config, final=final)
        return _with_figure(Standing(config, verdict, reason, opponent=opponent), readings)
    verdict = "record" if config == holder else verdict_of(contest, comparison)
    standing = Standing(
        config,
        verdict,
        " ".join(_sentences(contest, config, verdict, comparison, holder)),
        opponent=opponent,
        gain=comparison.gain.as_gain(),
        gain_attempts=tuple(reading.attempt.id for pair in comparison.pairs for reading in pair),
        gain_deviation=comparison.gain.deviation if comparison.gain.df else None,
        gain_df=comparison.gain.df,
        confirmed=comparison.fresh,
    )
    rested_on = {ours.attempt.id: ours for ours, _ in comparison.pairs}
    if not comparison.fresh:
        # With any confirmation pairs that its gain rests on: the race alone flatters its leader.
        rested_on = {reading.attempt.id: reading for reading in contest.raced[config]} | rested_on
    return _with_figure(standing, list(rested_on.values()))


def _sentences(
    contest: LaneState, config: str, verdict: Verdict, comparison: Comparison, holder: str | None
) -> list[str]:
    gain, margin = comparison.gain, contest.policy.margin
    evidence = wording.gain(gain, margin, fixed_prompts=contest.lane.fixed_prompts)
    parts = [wording.verdict(config, verdict, contest.incumbent, evidence)]
    duel = contest.duel
    if verdict == "record":
        levels = contest.fit.levels
        fastest = max(filter(contest.may_take, levels), key=levels.__getitem__, default=config)
        ours, theirs = (race.acceptance(contest.raced[c]) for c in (config, fastest))
        if ours is not None and theirs is not None and ours >= theirs + race.ACCEPTANCE_STEP:
            parts.append(wording.tie_broken(fastest, ours, theirs))
        return parts
    if verdict == "tie":
        parts.append(wording.margin_ruled_out(margin))
    elif verdict == "undecided" and not contest.contenders[config].alarm:
        if gain.low() > 0 or gain.high() < 0:
            parts.append(wording.could_be_luck(ahead=gain.value > 0, fresh=comparison.fresh))
        more = rounds_to_settle(contest, comparison)
        parts.append(wording.to_settle(more) if gain.df else wording.NO_INTERVAL)
    if contest.is_twin(config):
        parts.append(wording.twin(contest.incumbent))
    elif contest.contenders[config].history_dependent:
        parts.append(wording.HISTORY_DEPENDENT)
    elif verdict == "faster" and not (contest.contenders[config].alarm or contest.unverifiable):
        chosen = duel.challenger if duel and duel.challenger != config else None
        under = margin if gain.value < contest.margin else None
        parts.append(wording.not_promoted(contest.policy.promote, chosen, holder, under))
    if verdict != "faster":
        parts += remarks.side_gains(contest, comparison)
    return parts
