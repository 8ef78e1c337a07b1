"""The second rung: rounds over the survivors, until one challenger is worth confirming."""

import math
from collections.abc import Sequence

from orchestrator.decide.intervals import t_quantile
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.ledger import Reading
from orchestrator.decide.verdicts import verdict_of

# The fewest rounds that show any noise.
FULL_ROUNDS = 2
# By then halving has left a handful, and pairs are better spent on confirming one of them.
MOST_ROUNDS = 8
# What is still level by then differs too little to be worth telling apart.
MOST_AFTER_SCREENING = 3
# A wrong cut loses a little speed but makes no false claim, so it needs less than proof.
CUT_TAIL = 0.05
# One round has no interval; a lead this close to the margin may be the margin, seen through noise.
NEARLY = 0.75
# Acceptance rates closer than this are the same rate on other text.
ACCEPTANCE_STEP = 0.01


def is_opening(state: LaneState) -> bool:
    """Whether the next round is one that all newcomers run, whatever the earlier ones showed."""
    short = len(state.latest_races) < (state.policy.rounds or FULL_ROUNDS)
    return short and not state.taken and not state.duel


def entrants(state: LaneState) -> list[str]:
    """Who runs this lane's next race round, the incumbent included. Nobody: the race is over."""
    if is_opening(state):
        return _opening_field(state)
    if state.taken or state.duel:
        return []
    most = MOST_AFTER_SCREENING if state.was_screened else MOST_ROUNDS
    if state.policy.rounds or len(state.latest_races) >= most or not state.defended:
        return []
    racing = survivors(state)
    if state.policy.promote:
        if len(racing) < 2 or _reach(state, racing) < state.margin:
            racing = []
    elif not any(_undecided(state, config) for config in racing):
        racing = []  # With no confirmation to follow, the race itself has to give the verdict.
    racing += _promising_outsiders(state)
    return [state.incumbent, *racing] if racing else []


def survivors(state: LaneState) -> list[str]:
    """The challengers that may still be the best and worth a record, best first."""
    field = _field(state)
    levels = state.fit.levels
    ranked = sorted((c for c in field if c in levels), key=lambda c: -levels[c])
    ranked = [config for config in ranked if not _ruled_out(state, config)]
    if not ranked:
        return []
    # Within the margin of the leader is a tie, for acceptance to break.
    lag = max(_reach(state, ranked), state.margin)
    ranked = [config for config in ranked if levels[ranked[0]] - levels[config] <= lag]
    if len(state.latest_races) > FULL_ROUNDS and not state.policy.rounds:
        return ranked[: max(2, math.ceil(len(field) / 2))]  # A flat field can't burn the budget.
    return ranked


def leader(state: LaneState) -> str | None:
    """The challenger to confirm, once the race is over."""
    if not state.policy.promote or not state.defended or state.taken:
        return None
    ranked = survivors(state)
    if not ranked:
        return None
    lead = state.compare(ranked[0], state.incumbent)
    if lead and state.policy.rounds:
        needed = 0.0 if lead.gain.df else NEARLY * state.margin
        if lead.gain.value <= needed:
            return None
    return _break_tie(state, ranked)


def acceptance(readings: Sequence[Reading]) -> float | None:
    drafted = sum(reading.measurement.drafted_tokens for reading in readings)
    accepted = sum(reading.measurement.accepted_tokens for reading in readings)
    return accepted / drafted if drafted else None


def _opening_field(state: LaneState) -> list[str]:
    """The newest configs meet the incumbent, and those of the earlier ones that survived."""
    if len(state.intakes) == 1:
        return state.running
    earlier = state.latest_races[0].configs if state.latest_races else survivors(state)
    return [
        config
        for config in state.running
        if config in (state.incumbent, *earlier)
        or state.contenders[config].first_round == state.intakes[-1]
    ]


def _field(state: LaneState) -> list[str]:
    """The last round's challengers; an earlier round's, if all of those have since gone out."""
    eligible = [
        config
        for config in state.challengers
        if state.may_take(config) or not (state.policy.promote or state.is_twin(config))
    ]
    for round_ in reversed(state.races):
        if field := [config for config in eligible if config in round_.configs]:
            return field
    return []


def _ruled_out(state: LaneState, config: str) -> bool:
    comparison = state.compare(config, state.incumbent)
    return comparison is not None and comparison.gain.high() < state.margin


def _undecided(state: LaneState, config: str) -> bool:
    return verdict_of(state, state.compare(config, state.incumbent)) == "undecided"


def _reach(state: LaneState, configs: Sequence[str]) -> float:
    """How far one of these may trail another by luck alone."""
    fit = state.fit
    if not fit.df:
        return math.inf
    trials = min(len(state.raced[config]) for config in configs)
    return t_quantile(fit.df, CUT_TAIL) * fit.deviation * math.sqrt(2 / trials)


def _promising_outsiders(state: LaneState) -> list[str]:
    """Configs that can't hold a record get no confirmation, so they race on to show a gain."""
    return [
        config
        for config in state.challengers
        if state.policy.promote
        and state.contenders[config].history_dependent
        and config in state.races[-1].configs
        and (comparison := state.compare(config, state.incumbent))
        and comparison.gain.value >= state.margin
        and _undecided(state, config)
    ]


def _break_tie(state: LaneState, ranked: Sequence[str]) -> str:
    """Among challengers within the margin of the fastest, the one whose drafts fare best."""
    levels = state.fit.levels
    choice, best = ranked[0], acceptance(state.raced[ranked[0]])
    for config in ranked[1:]:
        rate = acceptance(state.raced[config])
        if best is None or rate is None or rate < best + ACCEPTANCE_STEP:
            continue
        comparison = state.compare(config, state.incumbent)
        # The preference must not cost the record, so the other has to clear the margin safely.
        safe = comparison is None or state.margin <= (
            comparison.gain.low() if comparison.gain.df else comparison.gain.value - state.margin
        )
        if safe and levels[ranked[0]] - levels[config] <= state.margin:
            choice, best = config, rate
    return choice
