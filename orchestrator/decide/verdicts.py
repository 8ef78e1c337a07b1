"""What a comparison proves, allowing for how many were made and how often they were looked at."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

from orchestrator.decide import anytime, confirm
from orchestrator.decide.evidence import Duel
from orchestrator.decide.intervals import TAIL, Mean
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.pairs import Comparison
from orchestrator.decide.steps import Verdict

# Past this nobody would run them, and the projection is a guess anyway.
MOST_ROUNDS_QUOTED = 500
# A race may end after any of a dozen rounds. Those looks overlap, and cost about as much as five.
RACE_LOOKS = 5


def tails(state: LaneState, comparison: Comparison) -> tuple[float, float]:
    """The one-sided levels at which a loss, and a gain, count as proven."""
    if comparison.extended:
        return _extension_tails(state, comparison, comparison.gain.count)
    if comparison.fresh:
        tail = state.alpha * state.lanes
    else:
        looks = 1 + state.settling_rounds if state.policy.rounds else RACE_LOOKS
        if state.may_grow:
            # A search may stop at whichever intake first shows a gain. Their shares add up to 1.
            looks *= len(state.intakes) * (len(state.intakes) + 1)
        tail = TAIL / (max(1, len(state.challengers)) * looks)
    # People pick the best gain from all lanes and act on it.
    return tail * _share_lost(state, comparison), tail / state.lanes


def _extension_tails(state: LaneState, comparison: Comparison, pairs: int) -> tuple[float, float]:
    alpha = state.extension_alpha(comparison.config, fresh=comparison.fresh)
    loss = alpha * _share_lost(state, comparison)
    return anytime.tail(pairs, loss), anytime.tail(pairs, alpha / state.lanes)


def _share_lost(state: LaneState, comparison: Comparison) -> float:
    """Of the config's lanes. One loss among many lanes may be luck; a loss in all is no luckier."""
    others = (peer.trailing.get(comparison.config) for peer in state.peers if peer is not state)
    return fmean([True, *(trails for trails in others if trails is not None)])


def verdict_of(state: LaneState, comparison: Comparison | None) -> Verdict:
    if comparison is None:
        return "undecided"
    gain = comparison.gain
    loss_tail, gain_tail = tails(state, comparison)

    def stands(tail: float) -> bool:
        """As for a record: reruns can favour one side, and a few pairs can agree by luck."""
        if not (comparison.fresh or comparison.extended):
            return True
        lead = _lead(state, comparison)
        return lead.low(tail) > 0 and confirm.clears_the_races_noise(lead, state.noise, tail)

    if gain.high() < 0:
        # Two slow spells in a row look like this, and a round to settle it is cheap.
        if gain.df < 2 and not state.policy.rounds:
            return "undecided"
        return "slower" if gain.high(loss_tail) < 0 and stands(loss_tail) else "undecided"
    if gain.high() < state.margin:
        return "tie"
    return "faster" if gain.low(gain_tail) > 0 and stands(gain_tail) else "undecided"


def rounds_to_settle(state: LaneState, comparison: Comparison) -> int | None:
    """More rounds until a verdict, were the gain and noise to stay as they are; None if endless."""
    gain, levels = comparison.gain, tails(state, comparison)

    def settles(more: int) -> bool:
        count = gain.count + more
        later = replace(gain, count=count, df=max(gain.df, count - 1))
        return _settles(state, comparison, later, levels)

    return fewest_rounds(settles)


def rounds_to_extend(state: LaneState, comparison: Comparison) -> int | None:
    """The same, at an extension's level; and for a gain that is worth the record, to take it."""
    gain, config = comparison.gain, comparison.config
    is_for_record = gain.value >= state.margin and state.may_yet_take(config)
    new = len(state.new_pairs(Duel(state.lane.id, config, state.incumbent)))
    lead = _lead(state, comparison)

    def settles(more: int) -> bool:
        count = more + (new if is_for_record else gain.count)
        later = with_pairs(gain, count)
        if is_for_record:
            tail = state.record_tail(config, count)
            return later.low(tail) > 0 and with_pairs(lead, count).low(tail) > 0
        levels = _extension_tails(state, comparison, count)
        return _settles(state, comparison, later, levels, with_pairs(lead, count))

    return fewest_rounds(settles)


def _settles(
    state: LaneState,
    comparison: Comparison,
    later: Mean,
    levels: tuple[float, float],
    lead: Mean | None = None,
) -> bool:
    is_loss = comparison.gain.high() < 0
    if not is_loss and later.high() < state.margin:
        return True
    tail = levels[0] if is_loss else levels[1]
    is_proven = later.high(tail) < 0 if is_loss else later.low(tail) > 0
    return is_proven and (lead is None or lead.low(tail) > 0)


def _lead(state: LaneState, comparison: Comparison) -> Mean:
    """Of whichever side is ahead, without what its reruns gave it."""
    if comparison.gain.value < 0:
        return state.without_second_chances((theirs, ours) for ours, theirs in comparison.pairs)
    return state.without_second_chances(comparison.pairs)


def with_pairs(gain: Mean, count: int) -> Mean:
    return replace(gain, count=count, df=count - 1)


def fewest_rounds(is_enough: Callable[[int], bool]) -> int | None:
    more = 1 + bisect_left(range(1, MOST_ROUNDS_QUOTED + 1), True, key=is_enough)
    return more if more <= MOST_ROUNDS_QUOTED else None
