"""The ladder: smoke, race, propose, check, confirm. Evidence goes in and a step comes out."""

from collections.abc import Callable, Mapping, Sequence

from orchestrator.decide import cards, checking, race, reruns, settling, standings, wording
from orchestrator.decide.dips import Dips
from orchestrator.decide.evidence import Duel, Evidence, Phase
from orchestrator.decide.lane_state import LaneState, lane_states
from orchestrator.decide.steps import Conclude, Propose, Retire, RunRound, Step, Supersede, Sustain
from orchestrator.model.plan import Policy, Proposal

# Rounds that an empty lane's baseline may run alone to earn an interval, should some be lost.
MOST_TOP_UPS = 3


Strategy = Callable[[], tuple[Proposal, ...]]
"""Gives the configs that this evidence calls for, and that the contest does not have yet."""


def advance(evidence: Evidence, policy: Policy, strategy: Strategy = tuple) -> Step:
    """What to do next, once every trial and rerun asked for so far has an attempt."""
    contests = lane_states(evidence, policy)
    dips = Dips(contests)
    if rulings := reruns.rulings(contests, dips):
        return Supersede(rulings)
    if ending := checking.withdrawal(contests) or _retirement(contests):
        return ending
    # Reruns are capped, and go past the budget: a known dip must not reach a figure.
    step = reruns.wanted(contests, dips) or (
        None if evidence.out_of_budget else _next(evidence, contests, strategy)
    )
    may_begin_again = step and not (evidence.sustained or evidence.out_of_budget)
    if may_begin_again and cards.stays_hot(evidence) and any(map(_lacks_an_answer, contests)):
        return Sustain()
    if step := step or checking.before_concluding(evidence, contests):
        return step
    return Conclude(tuple(standings.outcome_of(contest, dips, final=True) for contest in contests))


def _retirement(contests: Sequence[LaneState]) -> Retire | None:
    """A holder that can't run leaves its lane, once another config has got further than it did."""
    for contest in contests:
        holder = contest.contenders[contest.lane.incumbent]
        at_stake = contest.policy.promote and contest.lane.held and holder.name in contest.out
        others_can = contest.running if holder.refused else any(contest.raced.values())
        if at_stake and holder.is_gone and others_can:
            return Retire(contest.lane.id, wording.out("It", contest.out[holder.name], holds=False))
    return None


def _next(evidence: Evidence, contests: Sequence[LaneState], strategy: Strategy) -> Step | None:
    if step := checking.of_holders(evidence, contests) or _race_round(
        evidence, {c.lane.id: race.entrants(c) for c in contests}
    ):
        return step
    # A config that came after a confirmation would be a second chance at the same record.
    is_open = all(round_.phase in ("race", "check") for round_ in evidence.rounds)
    if is_open and (proposals := strategy()):
        return Propose(proposals)
    duels = [duel for contest in contests if (duel := open_duel(contest))]
    return (
        checking.of_challengers(evidence, contests, duels)
        or _confirmation(evidence, duels)
        or _race_round(evidence, {c.lane.id: top_up(c) for c in contests})
        or _race_round(evidence, {c.lane.id: settling.entrants(c) for c in contests}, "settle")
    )


def _lacks_an_answer(contest: LaneState) -> bool:
    unmeasured = not all(contest.raced.values())
    return unmeasured or bool(race.entrants(contest) or open_duel(contest) or top_up(contest))


def round_ahead(evidence: Evidence, policy: Policy) -> RunRound | None:
    """A round that is needed however the unfinished ones turn out, for another card to start.

    These are the rounds that every config runs. Later ones depend on who is cut, and any pair may
    end a confirmation, so those wait for `advance`.
    """
    if evidence.out_of_budget:
        return None
    contests = lane_states(evidence, policy)
    if checking.of_holders(evidence, contests):
        return None
    opening = (contest for contest in contests if race.is_opening(contest))
    return _race_round(evidence, {contest.lane.id: race.entrants(contest) for contest in opening})


def open_duel(contest: LaneState) -> Duel | None:
    """The confirmation that needs another pair, the race being over."""
    if contest.duel:
        return None if contest.result(contest.duel) else contest.duel
    leader = race.leader(contest)
    return Duel(contest.lane.id, leader, contest.incumbent) if leader else None


def top_up(contest: LaneState) -> list[str]:
    """An empty lane's baseline, if it lacks only the trials to give its record an interval."""
    allowed = (contest.policy.rounds or race.FULL_ROUNDS) + MOST_TOP_UPS
    short = standings.claims_empty_lane(contest) and not standings.has_interval(contest)
    return [contest.incumbent] if short and len(contest.latest_races) < allowed else []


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


def _confirmation(evidence: Evidence, duels: Sequence[Duel]) -> RunRound | None:
    if not duels:
        return None
    wanted = {config for duel in duels for config in (duel.challenger, duel.incumbent)}
    configs = [contender.name for contender in evidence.contenders if contender.name in wanted]
    turn = sum(round_.phase == "confirm" for round_ in evidence.rounds)
    lanes = tuple(duel.lane for duel in duels)
    ordered = mirrored(configs, turn)
    return RunRound(len(evidence.rounds), "confirm", ordered, lanes, tuple(duels))


def mirrored(configs: Sequence[str], turn: int) -> tuple[str, ...]:
    """Forwards, then backwards (ABBA): a steady slide cancels over every two rounds."""
    return tuple(reversed(configs)) if turn % 2 else tuple(configs)


def balanced(configs: Sequence[str], turn: int) -> tuple[str, ...]:
    """Mirrored, and rotated every two rounds, so that each config visits every position."""
    shift = turn // 2 % len(configs)
    return mirrored([*configs[shift:], *configs[:shift]], turn)
