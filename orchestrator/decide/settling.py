"""The last rung: a few more rounds for a loss that is all but proven. They promote nothing."""

import math

from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.verdicts import rounds_to_settle, verdict_of

MOST_ROUNDS = 3
# A wide field has dozens of smaller losses, and nobody acts on them. Nor are they worth more
# rounds than the spec fixed.
WORTH_SETTLING = math.log(0.85)
SMALL_FIELD = 4


def entrants(contest: LaneState) -> list[str]:
    """Who runs the next such round, the incumbent included."""
    policy, left = contest.policy, MOST_ROUNDS - contest.settling_rounds
    # Without promotion, `rounds` is all that runs.
    if not contest.defended or contest.taken or not left or (policy.rounds and not policy.promote):
        return []
    is_cheap = len(contest.challengers) * contest.lanes <= SMALL_FIELD and not policy.rounds
    least_loss = -contest.margin if is_cheap else WORTH_SETTLING
    wanted = []
    for config in contest.challengers:
        comparison = contest.compare(config, contest.incumbent)
        if comparison is None or comparison.fresh or not comparison.gain.df:
            continue
        if comparison.gain.value > least_loss or contest.is_twin(config):
            continue
        undecided = verdict_of(contest, comparison) == "undecided"
        if undecided and (rounds_to_settle(contest, comparison) or math.inf) <= left:
            wanted.append(config)
    return [contest.incumbent, *wanted] if wanted else []
