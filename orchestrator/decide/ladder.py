"""The ladder: smoke, race, propose, check, confirm. Evidence goes in and a step comes out."""

from collections.abc import Callable, Mapping, Sequence

from orchestrator.decide import (
    cards,
    checking,
    extending,
    race,
    recommending,
    reruns,
    settling,
    standings,
    wording,
)
from orchestrator.decide.bisection.course import course_of
from orchestrator.decide.bisection.line import NextCommit
from orchestrator.decide.dips import Dips
from orchestrator.decide.evidence import Duel, Evidence, Phase
from orchestrator.decide.lane_state import LaneState, lane_states
from orchestrator.decide.running_order import balanced, mirrored
from orchestrator.decide.steps import Conclude, Propose, Retire, RunRound, Step, Supersede, Sustain
from orchestrator.model.plan import Policy
from orchestrator.model.proposals import Proposal

# Rounds that an empty lane's baseline may run alone to earn an interval, should some be lost.
MOST_TOP_UPS = 3


AskStrategy = Callable[[], tuple[Proposal, ...]]
"""Gives the configs that this evidence calls for, and that the contest does not have yet."""


def advance(evidence: Evidence, policy: Policy, strategy: AskStrategy = tuple) -> Step:
    """What to do next, once every trial and rerun asked for so far has an attempt."""
    states = lane_states(evidence, policy)
    dips = Dips(states)
    if rulings := reruns.rulings(states, dips):
        return Supersede(rulings)
    if ending := checking.withdrawal(states) or _retirement(states):
        return ending
    # Reruns are capped, and go past the budget: a known dip must not reach a figure.
    step: Step | None = reruns.wanted(states, dips)
    if evidence.extensions:
        step = step or _extension(evidence, states)
    elif not evidence.out_of_budget:
        step = step or _next(evidence, states, strategy)
    # Even past the budget a search hands its start over, so that there is a result to explain.
    if not (step or states) and (proposals := strategy()):
        return Propose(proposals)
    may_begin_again = step and not (
        evidence.sustained or evidence.out_of_budget or evidence.extensions
    )
    if (
        may_begin_again
        and cards.stays_hot(evidence)
        and (not states or any(map(_lacks_an_answer, states)))
    ):
        return Sustain()
    step = step or checking.before_concluding(evidence, states)
    if step := step or recommending.next_round(evidence, states):
        return step
    return Conclude(tuple(standings.outcome_of(state, dips, final=True) for state in states))


def _retirement(states: Sequence[LaneState]) -> Retire | None:
    """A holder that can't run leaves its lane, once another config has got further than it did."""
    for state in states:
        holder = state.contenders[state.lane.incumbent]
        at_stake = state.policy.promote and state.lane.held and holder.name in state.out
        others_can = state.running if holder.refused else any(state.raced.values())
        if at_stake and holder.is_gone and others_can:
            return Retire(state.lane.id, wording.out("It", state.out[holder.name], holds=False))
    return None


def _next(evidence: Evidence, states: Sequence[LaneState], strategy: AskStrategy) -> Step | None:
    if evidence.commits:
        wanted = course_of(evidence, states).next
        if not isinstance(wanted, NextCommit):
            return wanted
        return Propose(proposals) if (proposals := strategy()) else None
    if (
        step := _screening(evidence)
        or checking.of_holders(evidence, states)
        or _race_round(evidence, {c.lane.id: race.entrants(c) for c in states})
    ):
        return step
    # A config that came after a confirmation would be a second chance at the same record.
    is_open = all(round_.phase in ("screen", "race", "check") for round_ in evidence.rounds)
    if is_open and (proposals := strategy()):
        return Propose(proposals)
    # Nobody acts on the losers of a search.
    unsettled = () if evidence.goal else states
    duels = [duel for state in states if (duel := open_duel(state))]
    return (
        checking.of_challengers(evidence, states, duels)
        or _confirmation(evidence, duels)
        or _race_round(evidence, {c.lane.id: top_up(c) for c in states})
        or _race_round(evidence, {c.lane.id: settling.entrants(c) for c in unsettled}, "settle")
    )


def can_extend(evidence: Evidence, policy: Policy) -> bool:
    return any(extending.undecided(c) or top_up(c) for c in lane_states(evidence, policy))


def _extension(evidence: Evidence, states: Sequence[LaneState]) -> RunRound | None:
    if extending.rounds_left(evidence) <= 0:
        return None
    return (
        checking.of_holders(evidence, states)
        or _confirmation(evidence, extending.next_duels(evidence, states), "extend")
        or _race_round(evidence, {c.lane.id: top_up(c) for c in states})
    )


def _screening(evidence: Evidence) -> RunRound | None:
    """Each probe has a round to itself, so that cards can share them."""
    begun = (
        {r.configs[0] for r in evidence.rounds if r.phase == "screen"} if evidence.probes else ()
    )
    waiting = next((probe for probe in evidence.probes if probe not in begun), None)
    return RunRound(len(evidence.rounds), "screen", (waiting,), ()) if waiting else None


def _lacks_an_answer(state: LaneState) -> bool:
    unmeasured = not all(state.raced.values())
    return unmeasured or bool(race.entrants(state) or open_duel(state) or top_up(state))


def round_ahead(evidence: Evidence, policy: Policy) -> RunRound | None:
    """A round that is needed however the unfinished ones turn out, for another card to start.

    These are the rounds that every config runs. Later ones depend on who is cut, and any pair may
    end a confirmation, so those wait for `advance`.
    """
    if evidence.out_of_budget or evidence.extensions or evidence.commits:
        return None
    if step := _screening(evidence):
        return step
    states = lane_states(evidence, policy)
    if checking.of_holders(evidence, states):
        return None
    opening = (state for state in states if race.is_opening(state))
    return _race_round(evidence, {state.lane.id: race.entrants(state) for state in opening})


def open_duel(state: LaneState) -> Duel | None:
    """The confirmation that needs another pair, the race being over."""
    if state.duel:
        return None if state.result(state.duel) else state.duel
    leader = race.leader(state)
    return Duel(state.lane.id, leader, state.incumbent) if leader else None


def top_up(state: LaneState) -> list[str]:
    """An empty lane's baseline, if it lacks only the trials to give its record an interval."""
    allowed = (state.policy.rounds or race.FULL_ROUNDS) + MOST_TOP_UPS
    short = standings.claims_empty_lane(state) and not standings.has_interval(state)
    return [state.incumbent] if short and len(state.latest_races) < allowed else []


def _race_round(
    evidence: Evidence, entrants: Mapping[str, Sequence[str]], phase: Phase = "race"
) -> RunRound | None:
    """Lanes share trials, so a config runs as long as any lane wants it."""
    wanted = {config for configs in entrants.values() for config in configs}
    if not wanted:
        return None
    configs = [contender.name for contender in evidence.contenders if contender.name in wanted]
    turn = sum(round_.phase in ("race", "settle") for round_ in evidence.rounds)
    lanes = tuple(lane for lane, names in entrants.items() if names)
    return RunRound(len(evidence.rounds), phase, balanced(configs, turn), lanes)


def _confirmation(
    evidence: Evidence, duels: Sequence[Duel], phase: Phase = "confirm"
) -> RunRound | None:
    if not duels:
        return None
    wanted = {config for duel in duels for config in (duel.challenger, duel.incumbent)}
    configs = [contender.name for contender in evidence.contenders if contender.name in wanted]
    turn = sum(round_.phase == phase for round_ in evidence.rounds)
    lanes = tuple(dict.fromkeys(duel.lane for duel in duels))
    ordered = mirrored(configs, turn)
    return RunRound(len(evidence.rounds), phase, ordered, lanes, tuple(duels))
