"""What a comparison proves, allowing for how many were made and how often they were looked at."""

from bisect import bisect_left
from dataclasses import replace

from orchestrator.decide.intervals import TAIL, Mean
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.pairs import Comparison
from orchestrator.decide.steps import Verdict

# Past this nobody would run them, and the projection is a guess anyway.
MOST_ROUNDS_QUOTED = 500


def tails(state: LaneState, comparison: Comparison) -> tuple[float, float]:
    """The one-sided levels at which a loss, and a gain, count as proven."""
    if comparison.fresh:
        return TAIL, state.alpha
    looks = max(1, comparison.gain.count - 1)
    if state.policy.rounds:
        looks = 1 + state.settling_rounds
    if state.may_grow:
        # A search may stop at whichever intake first shows a gain. Their shares add up to 1.
        looks *= len(state.intakes) * (len(state.intakes) + 1)
    loss = TAIL / (max(1, len(state.challengers)) * looks)
    # People pick the best gain from all lanes and act on it; nobody picks the best loss.
    return loss, loss / state.lanes


def verdict_of(state: LaneState, comparison: Comparison | None) -> Verdict:
    if comparison is None:
        return "undecided"
    gain = comparison.gain
    loss_tail, gain_tail = tails(state, comparison)
    if gain.high() < 0:
        return "slower" if gain.high(loss_tail) < 0 else "undecided"
    if gain.high() < state.margin:
        return "tie"
    return "faster" if gain.low(gain_tail) > 0 else "undecided"


def rounds_to_settle(state: LaneState, comparison: Comparison) -> int | None:
    """More rounds until a verdict, were the gain and noise to stay as they are; None if endless."""
    gain = comparison.gain
    loss_tail, gain_tail = tails(state, comparison)

    def settles(more: int) -> bool:
        count = gain.count + more
        later: Mean = replace(gain, count=count, df=max(gain.df, count - 1))
        if gain.high() < 0:
            return later.high(loss_tail) < 0
        return later.high() < state.margin or later.low(gain_tail) > 0

    more = 1 + bisect_left(range(1, MOST_ROUNDS_QUOTED + 1), True, key=settles)
    return more if more <= MOST_ROUNDS_QUOTED else None
