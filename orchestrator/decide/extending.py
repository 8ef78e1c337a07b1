"""More rounds for a finished experiment, for what it left undecided."""

from collections.abc import Sequence

from orchestrator.decide.evidence import Duel, Evidence
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.verdicts import tails, verdict_of


def rounds_left(evidence: Evidence) -> int:
    """Of the latest extension. Checks time nothing, and are not counted."""
    if not evidence.extensions:
        return 0
    latest = evidence.extensions[-1]
    return latest.rounds - sum(r.phase != "check" for r in evidence.rounds[latest.first_round :])


def undecided(state: LaneState) -> list[str]:
    """The challengers that a new extension would begin with."""
    if not state.defended or state.taken:
        return []
    return [config for config in state.challengers if _is_open(state, config)]


def next_duels(evidence: Evidence, states: Sequence[LaneState]) -> list[Duel]:
    rounds = evidence.rounds[evidence.extensions[-1].first_round :]
    begun = {duel for round_ in rounds for duel in round_.duels}
    failed = {a.config for round_ in rounds for a in round_.attempts if a.outcome == "failed"}
    return [
        duel
        for state in states
        if state.defended and not state.taken
        for config in state.challengers
        if not failed & {config, state.incumbent}
        if (duel := Duel(state.lane.id, config, state.incumbent))
        if _is_open(state, config) or (duel in begun and _is_a_doubtful_tie(state, config))
    ]


def _is_open(state: LaneState, config: str) -> bool:
    if config == state.winner or state.is_twin(config) or state.contenders[config].alarm:
        return False
    comparison = state.compare(config, state.incumbent)
    verdict = verdict_of(state, comparison)
    if comparison and verdict == "faster":
        return state.may_yet_take(config) and comparison.gain.value >= state.margin
    return verdict == "undecided"


def _is_a_doubtful_tie(state: LaneState, config: str) -> bool:
    """A loss passes for a tie on its way to being proven, and so may a gain, by bad luck."""
    comparison = state.compare(config, state.incumbent)
    if comparison is None or verdict_of(state, comparison) != "tie":
        return False
    reach = comparison.gain.reach(tails(state, comparison)[0])
    return abs(comparison.gain.value) + reach >= state.margin
