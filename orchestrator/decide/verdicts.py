"""What a comparison proves, allowing for how many were made and how often they were looked at."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import replace

from orchestrator.decide import anytime
from orchestrator.decide.evidence import Duel
from orchestrator.decide.intervals import TAIL, Mean
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.pairs import Comparison, Pair
from orchestrator.decide.steps import Verdict

# Past this nobody would run them, and the projection is a guess anyway.
MOST_ROUNDS_QUOTED = 500


def tails(state: LaneState, comparison: Comparison) -> tuple[float, float]:
    """The one-sided levels at which a loss, and a gain, count as proven."""
    if comparison.extended:
        return _extension_tails(state, comparison, comparison.gain.count)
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


def _extension_tails(state: LaneState, comparison: Comparison, pairs: int) -> tuple[float, float]:
    alpha = state.extension_alpha(comparison.pairs[0][0].attempt.config, fresh=comparison.fresh)
    return anytime.tail(pairs, alpha), anytime.tail(pairs, alpha / state.lanes)


def verdict_of(state: LaneState, comparison: Comparison | None) -> Verdict:
    if comparison is None:
        return "undecided"
    gain = comparison.gain
    loss_tail, gain_tail = tails(state, comparison)

    def stands(pairs: Iterable[Pair], tail: float) -> bool:
        """Given enough rounds, the little that reruns can favour one side would be proven too."""
        return not comparison.extended or state.without_second_chances(pairs).low(tail) > 0

    if gain.high() < 0:
        turned = ((theirs, ours) for ours, theirs in comparison.pairs)
        return "slower" if gain.high(loss_tail) < 0 and stands(turned, loss_tail) else "undecided"
    if gain.high() < state.margin:
        return "tie"
    is_proven = gain.low(gain_tail) > 0 and stands(comparison.pairs, gain_tail)
    return "faster" if is_proven else "undecided"


def rounds_to_settle(state: LaneState, comparison: Comparison) -> int | None:
    """More rounds until a verdict, were the gain and noise to stay as they are; None if endless."""
    gain, levels = comparison.gain, tails(state, comparison)

    def settles(more: int) -> bool:
        count = gain.count + more
        return _settles(state, gain, replace(gain, count=count, df=max(gain.df, count - 1)), levels)

    return fewest_rounds(settles)


def rounds_to_extend(state: LaneState, comparison: Comparison) -> int | None:
    """The same, at an extension's level; and for a gain that is worth the record, to take it."""
    gain, config = comparison.gain, comparison.pairs[0][0].attempt.config
    is_for_record = gain.value >= state.margin and state.may_yet_take(config)
    new = len(state.new_pairs(Duel(state.lane.id, config, state.incumbent)))

    def settles(more: int) -> bool:
        later = with_pairs(gain, more + (new if is_for_record else gain.count))
        if is_for_record:
            return later.low(state.record_tail(config, later.count)) > 0
        return _settles(state, gain, later, _extension_tails(state, comparison, later.count))

    return fewest_rounds(settles)


def _settles(state: LaneState, gain: Mean, later: Mean, levels: tuple[float, float]) -> bool:
    loss_tail, gain_tail = levels
    if gain.high() < 0:
        return later.high(loss_tail) < 0
    return later.high() < state.margin or later.low(gain_tail) > 0


def with_pairs(gain: Mean, count: int) -> Mean:
    return replace(gain, count=count, df=count - 1)


def fewest_rounds(is_enough: Callable[[int], bool]) -> int | None:
    more = 1 + bisect_left(range(1, MOST_ROUNDS_QUOTED + 1), True, key=is_enough)
    return more if more <= MOST_ROUNDS_QUOTED else None
