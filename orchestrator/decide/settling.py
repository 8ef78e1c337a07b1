"""The last rung: a few more rounds for a loss that is all but proven. They promote nothing."""

import math

from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.verdicts import rounds_to_settle, verdict_of

MOST_ROUNDS = 4
# A wide field has dozens of smaller losses, and nobody acts on them. Nor are they worth more
# rounds than the spec fixed.
WORTH_SETTLING = math.log(0.85)
SMALL_FIELD = 4


def entrants(state: LaneState) -> list[str]:
    """Who runs the next such round, the incumbent included."""
    policy, left = state.policy, MOST_ROUNDS - state.settling_rounds
    # Without promotion, `rounds` is all that runs.
    if not state.defended or state.taken or not left or (policy.rounds and not policy.promote):
        return []
    is_cheap = len(state.challengers) <= SMALL_FIELD and not policy.rounds
    least_loss = -state.margin if is_cheap else WORTH_SETTLING
    wanted = []
    for config in state.challengers:
        comparison = state.compare(config, state.incumbent)
        if comparison is None or comparison.fresh or not comparison.gain.df:
            continue
        gain = comparison.gain
        is_worth_it = gain.value <= least_loss or (is_cheap and gain.high() < 0)
        if not is_worth_it or state.is_twin(config):
            continue
        undecided = verdict_of(state, comparison) == "undecided"
        if undecided and (rounds_to_settle(state, comparison) or math.inf) <= left:
            wanted.append(config)
    return [state.incumbent, *wanted] if wanted else []
