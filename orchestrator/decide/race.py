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
# A wrong cut loses a little speed but makes no false claim, so it needs less than proof.
CUT_TAIL = 0.05
# One round has no interval; a lead this close to the margin may be the margin, seen through noise.
NEARLY = 0.75
# Acceptance rates closer than this are the same rate on other text.
ACCEPTANCE_STEP = 0.01


def is_opening(contest: LaneState) -> bool:
    """Whether the next round is one that all newcomers run, whatever the earlier ones showed."""
    short = len(contest.latest_races) < (contest.policy.rounds or FULL_ROUNDS)
    return short and not contest.taken and not contest.duel


def entrants(contest: LaneState) -> list[str]:
    """Who runs this lane's next race round, the incumbent included. Nobody: the race is over."""
    if is_opening(contest):
        return _opening_field(contest)
    if contest.taken or contest.duel:
        return []
    if contest.policy.rounds or len(contest.latest_races) >= MOST_ROUNDS or not contest.defended:
        return []
    racing = survivors(contest)
    if contest.policy.promote:
        if len(racing) < 2 or _reach(contest, racing) < contest.margin:
            racing = []
    elif not any(_undecided(contest, config) for config in racing):
        racing = []  # With no confirmation to follow, the race itself has to give the verdict.
    racing += _promising_outsiders(contest)
    return [contest.incumbent, *racing] if racing else []


def survivors(contest: LaneState) -> list[str]:
    """The challengers that may still be the best and worth a record, best first."""
    field = _field(contest)
    levels = contest.fit.levels
    ranked = sorted((c for c in field if c in levels), key=lambda c: -levels[c])
    ranked = [config for config in ranked if not _ruled_out(contest, config)]
    if not ranked:
        return []
    # Within the margin of the leader is a tie, for acceptance to break.
    lag = max(_reach(contest, ranked), contest.margin)
    ranked = [config for config in ranked if levels[ranked[0]] - levels[config] <= lag]
    if len(contest.latest_races) > FULL_ROUNDS and not contest.policy.rounds:
        return ranked[: max(2, math.ceil(len(field) / 2))]  # A flat field can't burn the budget.
    return ranked


def leader(contest: LaneState) -> str | None:
    """The challenger to confirm, once the race is over."""
    if not contest.policy.promote or not contest.defended or contest.taken:
        return None
    ranked = survivors(contest)
    if not ranked:
        return None
    lead = contest.compare(ranked[0], contest.incumbent)
    if lead and contest.policy.rounds:
        needed = 0.0 if lead.gain.df else NEARLY * contest.margin
        if lead.gain.value <= needed:
            return None
    return _break_tie(contest, ranked)


def acceptance(readings: Sequence[Reading]) -> float | None:
    drafted = sum(reading.measurement.drafted_tokens for reading in readings)
    accepted = sum(reading.measurement.accepted_tokens for reading in readings)
    return accepted / drafted if drafted else None


def _opening_field(contest: LaneState) -> list[str]:
    """The newest configs meet the incumbent, and those of the earlier ones that survived."""
    if len(contest.intakes) == 1:
        return contest.running
    earlier = contest.latest_races[0].configs if contest.latest_races else survivors(contest)
    return [
        config
        for config in contest.running
        if config in (contest.incumbent, *earlier)
        or contest.contenders[config].first_round == contest.intakes[-1]
    ]


def _field(contest: LaneState) -> list[str]:
    """The last round's challengers; an earlier round's, if all of those have since gone out."""
    eligible = [
        config
        for config in contest.challengers
        if contest.may_take(config) or not (contest.policy.promote or contest.is_twin(config))
    ]
    for round_ in reversed(contest.races):
        if field := [config for config in eligible if config in round_.configs]:
            return field
    return []


def _ruled_out(contest: LaneState, config: str) -> bool:
    comparison = contest.compare(config, contest.incumbent)
    return comparison is not None and comparison.gain.high() < contest.margin


def _undecided(contest: LaneState, config: str) -> bool:
    return verdict_of(contest, contest.compare(config, contest.incumbent)) == "undecided"


def _reach(contest: LaneState, configs: Sequence[str]) -> float:
    """How far one of these may trail another by luck alone."""
    fit = contest.fit
    if not fit.df:
        return math.inf
    trials = min(len(contest.raced[config]) for config in configs)
    return t_quantile(fit.df, CUT_TAIL) * fit.deviation * math.sqrt(2 / trials)


def _promising_outsiders(contest: LaneState) -> list[str]:
    """Configs that can't hold a record get no confirmation, so they race on to show a gain."""
    return [
        config
        for config in contest.challengers
        if contest.policy.promote
        and contest.contenders[config].history_dependent
        and config in contest.races[-1].configs
        and (comparison := contest.compare(config, contest.incumbent))
        and comparison.gain.value >= contest.margin
        and _undecided(contest, config)
    ]


def _break_tie(contest: LaneState, ranked: Sequence[str]) -> str:
    """Among challengers within the margin of the fastest, the one whose drafts fare best."""
    levels = contest.fit.levels
    choice, best = ranked[0], acceptance(contest.raced[ranked[0]])
    for config in ranked[1:]:
        rate = acceptance(contest.raced[config])
        if best is None or rate is None or rate < best + ACCEPTANCE_STEP:
            continue
        comparison = contest.compare(config, contest.incumbent)
        # The preference must not cost the record, so the other has to clear the margin safely.
        safe = comparison is None or contest.margin <= (
            comparison.gain.low() if comparison.gain.df else comparison.gain.value - contest.margin
        )
        if safe and levels[ranked[0]] - levels[config] <= contest.margin:
            choice, best = config, rate
    return choice
