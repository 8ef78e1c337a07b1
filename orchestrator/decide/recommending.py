"""The end of a search: which config, if any, is to be served in place of its start.

It must be proven faster than the start on new rounds, pass the output check, and fill its whole
context. Usually its lane's confirmation was that proof. It was not if the lane is another than the
start's, or if a record holder defended it; then the two meet in rounds of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from orchestrator.decide import checking, confirm
from orchestrator.decide.checks.output import limit_of
from orchestrator.decide.evidence import Attempt, Duel, Evidence, Goal, Task
from orchestrator.decide.intervals import Mean
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.ledger import MOST_RERUNS, counted_in
from orchestrator.decide.pairs import Pair, gain_of, paired
from orchestrator.decide.steps import Quality, RunRound

# Each further candidate is tested at half the level, and soon has no chance.
_MOST_TESTED = 3


@dataclass(frozen=True)
class Answer:
    config: str
    pairs: Sequence[Pair] = ()
    """Those that proved it. There are none for the start, or if the start can't run."""
    quality: Quality | None = None


def next_round(evidence: Evidence, states: Sequence[LaneState]) -> RunRound | None:
    return Recommending(evidence, states).next_round() if evidence.goal else None


class Recommending:
    def __init__(self, evidence: Evidence, states: Sequence[LaneState]) -> None:
        assert evidence.goal
        self._evidence = evidence
        self._goal: Goal = evidence.goal
        by_lane = {state.lane.id: state for state in states}
        self._states = {config: by_lane[lane] for config, lane in self._goal.lanes.items()}
        self.start = self._goal.start
        self.start_runs = self.start in self._states and self._runs(self.start)

    def next_round(self) -> RunRound | None:
        tests_left = 0 if self._evidence.out_of_budget else _MOST_TESTED
        for config in self.candidates():
            result = self._result(config)
            if result != "won" and (result or not tests_left):
                # The rest looked slower still, and only count if they are proven already.
                tests_left = 0
                continue
            if step := checking.round_of(self._evidence, [self._owed_check(config)]):
                return step
            if not self.is_within_budget(config):
                continue
            if result is None:
                return self._proving_round(config)
            tests_left = max(tests_left - 1, 0)
            tries = self.fillings(config)
            if any(attempt.outcome == "ok" for attempt in tries):
                return None
            begun = sum(r.phase == "fill" and config in r.configs for r in self._evidence.rounds)
            if begun <= MOST_RERUNS and all(attempt.outcome != "failed" for attempt in tries):
                return RunRound(len(self._evidence.rounds), "fill", (config,), ())
        return None

    def answer(self) -> Answer | None:
        """None if nothing runs. Only what has passed all else is asked to fill its context."""
        for config in self._states:
            has_filled = any(attempt.outcome == "ok" for attempt in self.fillings(config))
            if has_filled and self._is_sound(config) and self._result(config) == "won":
                return Answer(config, self.proof(config), self.quality(config))
        return Answer(self.start) if self.start_runs else None

    def candidates(self) -> list[str]:
        """By the race alone, so that later rounds can't reorder them."""
        sound = [c for c in self._states if c != self.start and self._is_sound(c)]
        if not self.start_runs:
            levels = {c: self._states[c].fit.levels.get(c) for c in sound}
            exact = [c for c in sound if levels[c] and self._goal.lanes[c] not in self._goal.lossy]
            return sorted(exact, key=lambda c: -(levels[c] or 0)) if self._is_too_large else []
        own = self._states[self.start]
        twin = own.contenders[self.start].fingerprint
        gains = {
            config: gain.value
            for config in sound
            if (gain := self.race_gain(config)) and own.contenders[config].fingerprint != twin
        }
        won = [c for c in gains if self._duel(c) and self._result(c) == "won"]
        ranked = [c for c in gains if c in won or gains[c] >= own.margin]
        ranked.sort(key=lambda config: -gains[config])
        # Where the start defended its lane, that lane's others only stand in for its winner.
        has_had_its_say = own.incumbent == self.start and own.policy.promote
        rest = [c for c in ranked if has_had_its_say and self._states[c] is own and c not in won]
        return [config for config in ranked if config not in rest] + (rest if won else [])

    @cached_property
    def _is_too_large(self) -> bool:
        """The start has never run, for want of memory. Only then is a proof not to be had."""
        attempts = [attempt for round_ in self._evidence.rounds for attempt in round_.attempts]
        own = [a for a in attempts if a.config in (self.start, *self._evidence.probes[:1])]
        return any(a.out_of_memory for a in own) and all(a.outcome != "ok" for a in own)

    def race_gain(self, config: str) -> Mean | None:
        ours, theirs = (self._states[name].raced.get(name, ()) for name in (config, self.start))
        pairs = paired(ours, theirs)
        return gain_of(pairs) if pairs else None

    def proof(self, config: str) -> list[Pair]:
        if not self.start_runs:
            return []
        if duel := self._duel(config):
            return self._states[config].duel_pairs(duel)
        sheets = (self._states[name].sheet[name] for name in (config, self.start))
        return paired(*(counted_in("prove", cells) for cells in sheets))

    def fillings(self, config: str) -> list[Attempt]:
        own = (round_ for round_ in self._evidence.rounds if round_.phase == "fill")
        return [
            attempt for round_ in own for attempt in round_.attempts if attempt.config == config
        ]

    def quality(self, config: str) -> Quality | None:
        """Against the reference of the start's lane."""
        checks, state = self._evidence.checks, self._states[config]
        if checks is None or not self.start_runs:
            return None
        own = self._states[self.start]
        if state is own:
            found = checks.output.finding("check", config, state.lane.id)
        else:
            anchor = checks.output.anchor(own.lane.id, own.incumbent)
            found = checks.output.price_against(config, state.lane.id, anchor)
        return found.quality if found else None

    def is_within_budget(self, config: str) -> bool:
        state = self._states[config]
        if self._evidence.checks is None or not self.start_runs:
            return True
        if state is self._states[self.start]:
            return not state.unverifiable
        if (quality := self.quality(config)) is None:
            return False
        is_lossy = state.lane.id in self._goal.lossy
        limit = self._goal.max_kl if is_lossy else limit_of(quality.floor)
        return limit is not None and quality.kl <= limit

    def _runs(self, config: str) -> bool:
        return config in self._states[config].running

    def _is_sound(self, config: str) -> bool:
        return self._runs(config) and self._states[config].contenders[config].may_hold

    def _owed_check(self, config: str) -> Task | None:
        checks = self._evidence.checks
        if checks is None or not self.start_runs:
            return None
        own, lane = self._states[self.start], self._goal.lanes[config]
        if lane == own.lane.id:
            return checking.of_challenger(own, config)
        return checks.output.owed("price", config, lane, own.lane.id, own.incumbent)

    def _duel(self, config: str) -> Duel | None:
        duel = Duel(self._goal.lanes[config], config, self.start)
        return duel if duel in self._states[config].duels else None

    def _result(self, config: str) -> confirm.Result | None:
        if not self.start_runs:
            return "won" if self._is_too_large else "unprovable"
        state = self._states[config]
        if duel := self._duel(config):
            return state.result(duel) or "unprovable"
        proving = [round_ for round_ in self._evidence.rounds if round_.phase == "prove"]
        others = dict.fromkeys(c for r in proving for c in r.configs if c != self.start)
        turn = [*others, config].index(config) + len(self._states[self.start].duels)
        alpha = confirm.alpha_per_look(state.lanes << turn)
        pairs = self.proof(config)
        # A rerun may speak against it, never for it.
        gains = [min(a.score - b.score, self._first_gain(config, a.block[0])) for a, b in pairs]
        gain = Mean.of(gains) if gains else None
        result = confirm.judge(gain, state.margin, alpha) if gain else None
        if gain and result == "won" and not confirm.clears_the_races_noise(gain, state.fit, alpha):
            result = None
        lost = sum(config in round_.configs for round_ in proving) - len(pairs)
        return result or ("unprovable" if lost > max(len(pairs), confirm.LOOKS[0]) else None)

    def _first_gain(self, config: str, number: int) -> float:
        ours, theirs = (self._states[c].sheet[c][number] for c in (config, self.start))
        assert ours.counted
        # A dip of its own that did not come back is no part of its speed.
        return max(ours.counted.score, ours.readings[0].score) - theirs.readings[0].score

    def _proving_round(self, config: str) -> RunRound:
        rounds = self._evidence.rounds
        turn = sum(round_.phase == "prove" for round_ in rounds)
        pair = (config, self.start) if turn % 2 else (self.start, config)
        lanes = tuple(dict.fromkeys(self._goal.lanes[name] for name in pair))
        return RunRound(len(rounds), "prove", pair, lanes)
