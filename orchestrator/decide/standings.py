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
from orchestrator.decide.verdicts import rounds_to_extend, rounds_to_settle, tails, verdict_of
from orchestrator.model.figures import Estimate
from orchestrator.model.plan import Policy


def standings(evidence: Evidence, policy: Policy) -> tuple[LaneOutcome, ...]:
    """The view so far. It promotes nobody."""
    states = lane_states(evidence, policy)
    dips = Dips(states)
    return tuple(outcome_of(state, dips, final=False) for state in states)


def paired_gain(
    evidence: Evidence, lane_a: str, config_a: str, lane_b: str, config_b: str
) -> Estimate | None:
    """The gain of a over b within rounds. It describes; it is not what a verdict rests on."""
    lanes = tuple(lane for lane in evidence.lanes if lane.id in (lane_a, lane_b))
    states = {c.lane.id: c for c in lane_states(replace(evidence, lanes=lanes), Policy())}
    a, b = states.get(lane_a), states.get(lane_b)
    if not a or not b or config_a not in a.running or config_b not in b.running:
        return None
    if a is b:
        comparison = a.compare(config_a, config_b)
        return comparison.gain.as_gain() if comparison else None
    pairs = paired(_used(a, config_a), _used(b, config_b))
    return gain_of(pairs).as_gain() if pairs and a.lane.metric == b.lane.metric else None


def claims_empty_lane(state: LaneState) -> bool:
    barred = not state.defended or not state.contenders[state.incumbent].may_hold
    if not state.policy.promote or state.lane.held or barred:
        return False
    # One that speculates needs a reference. One that does not is the reference.
    return not state.unverifiable or _output(state, state.incumbent) is not None


def has_interval(state: LaneState) -> bool:
    return len(_used(state, state.incumbent)) > 1


def outcome_of(state: LaneState, dips: Dips, *, final: bool) -> LaneOutcome:
    holder = _holder(state, final=final)
    unstable = remarks.unstable(state, dips)
    output = _output(state, holder) if holder else None
    rows = []
    for config in state.lane.contenders:
        if config in state.out:
            holds = config == holder
            row = Standing(config, "invalid", wording.out(config, state.out[config], holds=holds))
        elif config == state.incumbent:
            row = _incumbent(state, holder)
        else:
            row = _challenger(state, config, holder, final=final)
        if (alarm := state.contenders[config].alarm) and config not in state.out:
            said = wording.alarm(alarm, holds=config == holder)
            row = replace(row, reason=f"{row.reason} {said}", barred=True)
        elif config == holder and state.checks and config not in state.out:
            row = replace(row, reason=f"{row.reason} {wording.output(output)}")
        elif state.unverifiable and row.verdict in ("faster", "reference", "undecided"):
            row = replace(row, reason=f"{row.reason} {wording.unverifiable(state.unverifiable)}")
        if config not in state.out and (failure := state.failure_in_extension(config)):
            row = replace(row, reason=f"{row.reason} {wording.failed_later(failure.reason)}")
        if config in unstable:
            row = replace(row, reason=f"{row.reason} {unstable[config]}", unstable=True)
        rows.append(row)
    notes = []
    if not state.lane.held and state.incumbent != state.lane.incumbent:
        notes.append(wording.stand_in(state.lane.incumbent, state.incumbent))
    if drift := remarks.drift(state):
        notes.append(drift)
    is_new = not state.lane.held or holder != state.lane.incumbent
    promoted = holder if is_new else None
    defence = _output(state, state.incumbent) if state.record_is_at_stake else None
    outputs = output if promoted else None, defence
    return LaneOutcome(state.lane.id, tuple(rows), promoted, tuple(notes), _alpha(state), *outputs)


def _alpha(state: LaneState) -> float:
    comparison = state.compare(state.winner, state.incumbent) if state.winner else None
    return tails(state, comparison)[1] if comparison and comparison.extended else state.alpha


def _output(state: LaneState, config: str) -> Output | None:
    checks = state.checks
    return checks.output.output_of(config, state.lane.id, state.incumbent) if checks else None


def _holder(state: LaneState, *, final: bool) -> str | None:
    if final and state.winner:
        return state.winner
    if state.lane.held:
        return state.lane.incumbent
    takes_it = final and claims_empty_lane(state) and has_interval(state)
    return state.incumbent if takes_it else None


def _used(state: LaneState, config: str) -> list[Reading]:
    return counted({number: cell for number, cell in state.sheet[config].items() if cell.used})


def _with_figure(standing: Standing, readings: Sequence[Reading]) -> Standing:
    if not readings:
        return standing
    figure = Mean.of([math.log(reading.measurement.value) for reading in readings]).as_figure()
    return replace(standing, figure=figure, figure_attempts=tuple(r.attempt.id for r in readings))


def _rival(state: LaneState) -> str | None:
    return state.winner or (state.duel.challenger if state.duel else None)


def _incumbent(state: LaneState, holder: str | None) -> Standing:
    config, rival = state.incumbent, _rival(state)
    comparison = state.compare(rival, config) if rival else None
    readings = _used(state, config)
    if comparison and comparison.fresh:
        # The same prompts as its challenger's figure, so that the two can be read side by side.
        readings = [theirs for _, theirs in comparison.pairs]
    if holder == config:
        reason = wording.holds(config, kept=state.lane.held, alone=not state.challengers)
    else:
        barred = state.contenders[config].history_dependent
        reason = wording.reference(
            config, beaten_by=holder, history_dependent=barred, alone=not state.challengers
        )
    verdict: Verdict = "record" if holder == config else "reference"
    return _with_figure(Standing(config, verdict, reason), readings)


def _challenger(state: LaneState, config: str, holder: str | None, *, final: bool) -> Standing:
    opponent = state.incumbent
    comparison = state.compare(config, opponent) if state.defended else None
    if comparison is None:
        readings = _used(state, config)
        tried = any(cell.attempts for cell in state.sheet[config].values())
        verdict: Verdict = "invalid" if final and tried and not readings else "undecided"
        if not state.defended and verdict == "undecided":
            reason = wording.undefended(config, opponent, state.out.get(opponent))
        elif readings:
            reason = wording.unpaired(config, opponent)
        elif final and not tried:
            reason = wording.never_ran(config)
        else:
            reason = wording.unmeasured(config, final=final)
        return _with_figure(Standing(config, verdict, reason, opponent=opponent), readings)
    verdict = "record" if config == holder else verdict_of(state, comparison)
    standing = Standing(
        config,
        verdict,
        " ".join(_sentences(state, config, verdict, comparison, holder)),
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
        rested_on = {reading.attempt.id: reading for reading in state.raced[config]} | rested_on
    return _with_figure(standing, list(rested_on.values()))


def _sentences(
    state: LaneState, config: str, verdict: Verdict, comparison: Comparison, holder: str | None
) -> list[str]:
    gain, margin = comparison.gain, state.policy.margin
    evidence = wording.gain(gain, margin, fixed_prompts=state.lane.fixed_prompts)
    parts = [wording.verdict(config, verdict, state.incumbent, evidence)]
    if verdict == "record":
        levels = state.fit.levels
        fastest = max(filter(state.may_take, levels), key=levels.__getitem__, default=config)
        ours, theirs = (race.acceptance(state.raced[c]) for c in (config, fastest))
        if ours is not None and theirs is not None and ours >= theirs + race.ACCEPTANCE_STEP:
            parts.append(wording.tie_broken(fastest, ours, theirs))
        return parts
    if verdict == "tie":
        parts.append(wording.margin_ruled_out(margin))
    elif verdict == "undecided" and not state.contenders[config].alarm:
        if gain.low() > 0 or gain.high() < 0:
            parts.append(wording.could_be_luck(ahead=gain.value > 0, fresh=comparison.fresh))
        more = (rounds_to_settle if state.may_grow else rounds_to_extend)(state, comparison)
        parts.append(wording.to_settle(more) if gain.df else wording.NO_INTERVAL)
    if state.is_twin(config):
        parts.append(wording.twin(state.incumbent))
    elif state.contenders[config].history_dependent:
        parts.append(wording.HISTORY_DEPENDENT)
    elif verdict == "faster" and not (state.contenders[config].alarm or state.unverifiable):
        chosen = None if _rival(state) == config else _rival(state)
        under = margin if gain.value < state.margin else None
        parts.append(wording.not_promoted(state.policy.promote, chosen, holder, under))
    if verdict != "faster":
        parts += remarks.side_gains(state, comparison)
    return parts
