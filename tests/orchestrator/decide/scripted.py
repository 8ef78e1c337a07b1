"""Simulated experiments whose every attempt a test can dictate."""

import math
import random
from collections import Counter
from dataclasses import replace

from benchmarks.simulated_card import climb
from orchestrator.decide.evidence import Attempt, Contender, Evidence, Lane, Measurement
from orchestrator.model.plan import Policy

RACE = Policy()


def field(*names, held=True, metric="decode_tps", fixed_prompts=False, **traits):
    """One lane, which the first name defends. A keyword gives that config's Contender fields."""
    contenders = tuple(replace(Contender(name, name), **traits.get(name, {})) for name in names)
    return Evidence(contenders, (Lane("L", metric, names, names[0], held, fixed_prompts),))


def curve(depths, name="a"):
    lanes = (
        Lane(f"d{depth}", "decode_tps", (name,), name, curve="c", depth=depth) for depth in depths
    )
    return Evidence((Contender(name, name),), tuple(lanes))


class Bench:
    """Runs configs at their true speeds, with seeded noise, except where the script says otherwise.

    Speeds are keyed by config, or by (config, lane). The script is keyed by (config, round) and
    lists that trial's attempts: a speed, speeds by lane, "rejected", "hot", "failed" or "invalid".
    """

    def __init__(self, speeds, noise=0.002, script=None, seed=0, extras=None):
        self.speeds, self.noise, self.script = speeds, noise, script or {}
        self.extras = extras or {}
        self.random = random.Random(seed)
        self.tries = Counter()

    def __call__(self, config, number, lanes):
        lines = self.script.get((config, number), [])
        retry = self.tries[config, number]
        self.tries[config, number] += 1
        line = lines[retry] if retry < len(lines) else None
        if line == "hot":
            return Attempt("", config, "rejected", "the script says so", slowed_by_heat=True)
        if line in ("rejected", "failed"):
            return Attempt("", config, line, "the script says so")
        measurements = tuple(self.measure(config, lane, line) for lane in lanes)
        return Attempt("", config, "ok", None, measurements)

    def measure(self, config, lane, line):
        speed = self.speeds.get((config, lane)) or self.speeds[config]
        wobble = math.exp(self.random.gauss(0, self.noise))
        speed = line.get(lane) or speed * wobble if isinstance(line, dict) else speed * wobble
        speed = line if isinstance(line, float) else speed
        extras = dict(self.extras.get(config, {}))
        if "wall_tps" in extras:
            extras["wall_tps"] *= wobble
        invalid = "12 tokens came from the cache" if line == "invalid" else None
        return Measurement(lane, speed, speed, invalid=invalid, **extras)


class Run:
    """An experiment followed to its conclusion."""

    def __init__(self, evidence, bench, policy=RACE):
        self.evidence, conclusion = climb(evidence, policy, bench)
        self.lanes = {outcome.lane: outcome for outcome in conclusion.lanes}
        self.lane = conclusion.lanes[0]
        self.promoted = self.lane.promoted
        self.verdicts = {row.config: row.verdict for row in self.lane.standings}
        self.attempts = [a for round_ in self.evidence.rounds for a in round_.attempts]
        self.reruns = [attempt for attempt in self.attempts if attempt.rerun_of]
        self.confirmations = [r for r in self.evidence.rounds if r.phase == "confirm"]

    def __getitem__(self, config):
        return next(row for row in self.lane.standings if row.config == config)

    def rounds_of(self, config):
        return sum(config in round_.configs for round_ in self.evidence.rounds)

    def trial(self, config, number, lane="L"):
        """Each measurement of a trial, and whether it counts."""
        return [
            (round(m.value, 2), not m.superseded)
            for attempt in self.evidence.rounds[number].attempts
            for m in attempt.measurements
            if attempt.config == config and m.lane == lane
        ]


def accepting(rate):
    return {"drafted_tokens": 1000, "accepted_tokens": round(1000 * rate)}
