"""A simulated card, and a scheduler in miniature that performs the ladder's steps on any card."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from agents.protocol.config import Point
from orchestrator.decide.evidence import Attempt, Contender, Evidence, Lane, Measurement, Round
from orchestrator.decide.ladder import advance
from orchestrator.decide.loops import Asked, Loops
from orchestrator.decide.standings import standings
from orchestrator.decide.steps import Conclude, Propose, Rerun, RunRound, Supersede, Sustain
from orchestrator.model.plan import Policy

DRIFT_MEMORY, DRIFT_DEVIATION = 0.995, 0.01
DIP_RATE, DIP_DEPTHS, SEEN_BY_TELEMETRY = 0.03, (0.15, 0.45), 0.5
# A hot card: each trial adds a third of the heat at which it throttles, a cool-down before a rerun
# takes a fifth away, and throttling costs up to a quarter of the speed, deepening as it soaks.
HEAT_PER_TRIAL, LEFT_AFTER_COOLING, DEEPEST_THROTTLE, SOAKING_TRIALS = 0.34, 0.8, 0.25, 10
# How much more a config's speed varies on looping text.
LOOP_NOISE = 0.05
# As seen with a tiny model on a busy virtual machine.
SLOW_SPEED, CHANGES_SPEED = 0.57, 0.4

Execute = Callable[[str, int, Sequence[str]], Attempt]
"""Runs a config on a round's prompts in some lanes. The id and `rerun_of` are filled in later."""


@dataclass(frozen=True)
class Field:
    """The truth about some configs. The first holds the record."""

    speeds: Sequence[float]
    noise: float
    incumbent_noise: float | None = None
    heavy_tails: bool = False
    prompt_noise: float = 0.0
    """What a round's prompts do to one config and not another; a rerun meets it again."""
    acceptance: Mapping[int, float] = field(default_factory=dict)
    lanes: int = 1
    heats_up: bool = False
    two_speeds: bool = False
    """As on a shared CPU: spells of trials run at little over half speed, and no guard sees it."""
    looping: float = 0.0
    """The chance that a round's one prompt loops."""
    intake: int | None = None
    """Challengers are proposed so many at a time, until one looks faster or none is left."""

    def evidence(self) -> Evidence:
        names = tuple(str(index) for index in range(len(self.speeds)))
        lanes = (Lane(f"L{n}", "decode_tps", names, "0", held=True) for n in range(self.lanes))
        return Evidence(tuple(Contender(name, name) for name in names), tuple(lanes))


@dataclass(frozen=True)
class Result:
    """One attempt's figures, lane by lane, and whether telemetry saw it dip."""

    speeds: Sequence[float]
    step_rates: Sequence[float]
    rejected: bool
    throttled: bool = False


class Card:
    """Log speed = truth + slow drift + noise, with an occasional dip."""

    def __init__(self, truth: Field, seed: str) -> None:
        self.truth = truth
        self.attempts = 0
        self._random = random.Random(seed)
        self._drift = self._random.gauss(0, DRIFT_DEVIATION)
        self._prompts: dict[tuple[int, int, int], float] = {}
        self._heat = 0.0
        self._tried: set[tuple[int, int]] = set()
        self._sustained = self._is_slow = False
        self._looped: dict[int, bool] = {}

    def sustain(self) -> None:
        """The soak ends when the card has nearly stopped slowing, with a seventh still to come."""
        self._sustained, self._heat = True, 1 + 2 * HEAT_PER_TRIAL * SOAKING_TRIALS

    def run(self, config: int, round_number: int, lanes: int = 1) -> Result:
        self.attempts += 1
        step = DRIFT_DEVIATION * math.sqrt(1 - DRIFT_MEMORY**2)
        self._drift = DRIFT_MEMORY * self._drift + self._random.gauss(0, step)
        speed = self.truth.speeds[config] * math.exp(self._drift)
        throttled = self._heats(config, round_number)
        if throttled:
            soaked = 1 - math.exp((1 - self._heat) / (HEAT_PER_TRIAL * SOAKING_TRIALS))
            speed *= 1 - DEEPEST_THROTTLE * soaked
        if self.truth.two_speeds:
            self._is_slow ^= self._random.random() < CHANGES_SPEED
            speed *= SLOW_SPEED if self._is_slow else 1
        dipped = self._random.random() < DIP_RATE
        if dipped:
            speed *= 1 - self._random.uniform(*DIP_DEPTHS)
        if self.loops_in(round_number):
            speed *= math.exp(self._random.gauss(0, LOOP_NOISE))
        rates = [speed * math.exp(self._noise(config)) for _ in range(lanes)]
        speeds = [rate * self._text(config, round_number, n) for n, rate in enumerate(rates)]
        seen = dipped and self._random.random() < SEEN_BY_TELEMETRY
        return Result(speeds, rates, seen or (throttled and not self._sustained), throttled)

    def execute(self, config: str, round_number: int, lanes: Sequence[str]) -> Attempt:
        result = self.run(int(config), round_number, len(lanes))
        if result.rejected:
            return Attempt(
                "",
                config,
                "rejected",
                "the simulated card throttled",
                slowed_by_heat=result.throttled,
            )
        rate = self.truth.acceptance.get(int(config))
        drafted, accepted = (1000, round(1000 * rate)) if rate else (0, 0)
        measurements = tuple(
            Measurement(lane, speed, step_rate, drafted, accepted)
            for lane, speed, step_rate in zip(lanes, result.speeds, result.step_rates, strict=True)
        )
        return Attempt("", config, "ok", measurements=measurements)

    def loops_in(self, round_number: int) -> bool:
        if not self.truth.looping:
            return False
        return self._looped.setdefault(round_number, self._random.random() < self.truth.looping)

    def as_stored(self, evidence: Evidence) -> Evidence:
        """Without the measurements that the product's own rule for loops drops, as of now."""
        if not self.truth.looping:
            return evidence
        asked = [[Asked(str(r.number), 0, None, self.loops_in(r.number))] for r in evidence.rounds]
        loops = Loops.of(Point(name="simulated", tokens=1), asked)
        rounds = (
            round_
            if loops.kept(own)
            else replace(
                round_, attempts=tuple(replace(a, measurements=()) for a in round_.attempts)
            )
            for round_, own in zip(evidence.rounds, asked, strict=True)
        )
        return replace(evidence, rounds=tuple(rounds))

    def _heats(self, config: int, round_number: int) -> bool:
        if not self.truth.heats_up:
            return False
        if (config, round_number) in self._tried and not self._sustained:
            self._heat = min(self._heat, 1.5) * LEFT_AFTER_COOLING
        self._tried.add((config, round_number))
        self._heat += HEAT_PER_TRIAL
        return self._heat >= 1

    def _noise(self, config: int) -> float:
        own = self.truth.incumbent_noise if config == 0 else None
        noise = self._random.gauss(0, own or self.truth.noise)
        # Student's t with 3 degrees, scaled to the same deviation.
        return (
            noise / math.sqrt(self._random.gammavariate(1.5, 2))
            if self.truth.heavy_tails
            else noise
        )

    def _text(self, config: int, round_number: int, lane: int) -> float:
        if not self.truth.prompt_noise:
            return 1.0
        luck = math.exp(self._random.gauss(0, self.truth.prompt_noise))
        return self._prompts.setdefault((config, round_number, lane), luck)


def perform(evidence: Evidence, step: RunRound | Rerun | Supersede, execute: Execute) -> Evidence:
    """The evidence as the store would hold it after this step."""
    rounds = list(evidence.rounds)
    if isinstance(step, Supersede):
        ruled: dict[str, set[str]] = {}
        for ruling in step.rulings:
            ruled.setdefault(ruling.attempt, set()).add(ruling.lane)
        for number, round_ in enumerate(rounds):
            if any(attempt.id in ruled for attempt in round_.attempts):
                attempts = tuple(
                    _ruled(a, ruled[a.id]) if a.id in ruled else a for a in round_.attempts
                )
                rounds[number] = replace(round_, attempts=attempts)
        return replace(evidence, rounds=tuple(rounds))
    trials: list[tuple[str, str | None]]
    if isinstance(step, RunRound):
        round_ = Round(step.number, step.phase, step.configs, step.lanes, step.duels)
        rounds.append(round_)
        trials = [(config, None) for config in step.configs]
    else:
        round_ = rounds[step.round]
        configs = {attempt.id: attempt.config for attempt in round_.attempts}
        trials = [(configs[attempt_id], attempt_id) for attempt_id in step.attempts]
    entered = {lane.id: lane.contenders for lane in evidence.lanes}
    done = list(round_.attempts)
    for config, rerun_of in trials:
        lanes = [lane for lane in round_.lanes if config in entered[lane]]
        attempt = execute(config, round_.number, lanes)
        done.append(replace(attempt, id=f"{round_.number}.{len(done)}", rerun_of=rerun_of))
    rounds[round_.number] = replace(round_, attempts=tuple(done))
    return replace(evidence, rounds=tuple(rounds))


def _ruled(attempt: Attempt, lanes: set[str]) -> Attempt:
    marked = (replace(m, superseded=True) if m.lane in lanes else m for m in attempt.measurements)
    return replace(attempt, measurements=tuple(marked))


def climb(
    evidence: Evidence, policy: Policy, execute: Execute, card: Card | None = None
) -> tuple[Evidence, Conclude]:
    """Follow the product's own `advance` to its conclusion. Heat and loops need the `card`."""
    intake, whole = card and card.truth.intake, evidence
    if intake:
        evidence = with_first(whole, 1 + intake, replace(whole, contenders=(), may_grow=True))
    while True:
        stored = card.as_stored(evidence) if card else evidence
        waiting = whole.contenders[len(evidence.contenders) :]
        step = advance(stored, policy, partial(_until_one_looks_good, stored, policy, waiting))
        if isinstance(step, Conclude):
            return evidence, step
        if isinstance(step, Propose):
            evidence = with_first(whole, len(evidence.contenders) + intake, evidence)
        elif isinstance(step, Sustain):
            evidence = replace(evidence, rounds=(), sustained=True)
            if card:
                card.sustain()
        else:
            evidence = perform(evidence, step, execute)


def with_first(whole: Evidence, count: int, so_far: Evidence) -> Evidence:
    """`so_far`, once it has that many of the configs."""
    new = whole.contenders[len(so_far.contenders) : count]
    contenders = (*so_far.contenders, *(replace(c, first_round=len(so_far.rounds)) for c in new))
    lanes = tuple(replace(lane, contenders=lane.contenders[:count]) for lane in whole.lanes)
    return replace(so_far, contenders=contenders, lanes=lanes)


def _until_one_looks_good(evidence: Evidence, policy: Policy, waiting: tuple) -> tuple:
    """The most tempting way to search, and the likeliest to stop on luck."""
    if not waiting:
        return ()
    gains = (s.gain for lane in standings(evidence, policy) for s in lane.standings)
    return () if any(gain and (gain.low or 0) > policy.margin for gain in gains) else waiting
