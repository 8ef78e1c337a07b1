"""What must hold of any simulated experiment, however troubled."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_card import perform
from orchestrator.decide.evidence import Contender, Evidence, Lane
from orchestrator.decide.ladder import advance
from orchestrator.decide.pairs import Fit
from orchestrator.decide.standings import standings
from orchestrator.decide.steps import Conclude
from orchestrator.decide.trial_estimate import expected_trials
from orchestrator.model.plan import Policy
from tests.orchestrator.decide.scripted import Bench, Run


@st.composite
def experiments(draw, trouble):
    dice = random.Random(draw(st.integers(0, 10**6)))
    names = tuple("abcdef"[: dice.randint(1, 6)])
    contenders = tuple(
        Contender(name, dice.choice([name] * 5 + ["a"]), history_dependent=dice.random() < 0.1)
        for name in names
    )
    lanes = []
    for depth in range(dice.randint(1, 3)):
        entered = tuple(name for name in names if name == "a" or dice.random() < 0.9)
        holder, held = dice.choice(entered), dice.random() < 0.5
        lanes.append(Lane(f"L{depth}", "decode_tps", entered, holder, held, False, "c", depth))
    speeds = {name: dice.choice([80, 100, 100, 101, 104, 120]) for name in names}
    troubles = ["rejected"] * 8 + [50.0] * 8 + [{"L1": 55.0}] * 4 + ["invalid", "failed"]
    script = {
        (name, number): [dice.choice(troubles) if dice.random() < trouble else None for _ in "123"]
        for name in names
        for number in range(80)
    }
    bench = Bench(speeds, dice.choice([0, 0.003, 0.02]), script, dice.random())
    policy = Policy(rounds=dice.choice([None, None, 1, 3]), promote=dice.random() < 0.8)
    return Evidence(contenders, tuple(lanes)), bench, policy


@given(experiments(trouble=0.15))
def test_at_most_one_measurement_counts_per_trial_and_lane(experiment):
    for round_ in Run(*experiment).evidence.rounds:
        counting = Counter(
            (attempt.config, m.lane)
            for attempt in round_.attempts
            for m in attempt.measurements
            if not m.superseded and not m.invalid
        )
        assert set(counting.values()) <= {1}


@given(experiments(trouble=0.05))
def test_no_verdict_contradicts_its_interval(experiment):
    for lane in Run(*experiment).lanes.values():
        assert sum(row.verdict == "record" for row in lane.standings) <= 1
        for row in (row for row in lane.standings if row.gain):
            if row.verdict == "record":
                assert row.gain.low > 0 and row.gain.value >= 0.01 - 1e-12 and row.confirmed
            elif row.verdict == "faster":
                assert row.gain.low > 0
            elif row.verdict == "slower":
                assert row.gain.high < 0
            elif row.verdict == "tie":
                assert 0 <= row.gain.high < 0.01 + 1e-12
            elif row.gain.low is not None and (row.gain.low > 0 or row.gain.high < 0):
                assert "It looks" in row.reason


@given(experiments(trouble=0.15), st.integers(0, 8), st.integers(0, 5))
def test_an_experiment_can_be_shown_and_ended_at_any_moment(experiment, steps, finished):
    evidence, bench, policy = experiment
    for _ in range(steps):
        if not isinstance(step := advance(evidence, policy), Conclude):
            evidence = perform(evidence, step, bench)
    cut = [replace(last, attempts=last.attempts[:finished]) for last in evidence.rounds[-1:]]
    evidence = replace(evidence, rounds=(*evidence.rounds[:-1], *cut))
    assert all(lane.promoted is None for lane in standings(evidence, policy))
    likely, most = expected_trials(evidence, policy)
    assert 0 <= likely <= most
    run = Run(replace(evidence, out_of_budget=True), bench, policy)
    assert len(run.evidence.rounds) == len(evidence.rounds)


@given(experiments(trouble=0))
def test_an_undisturbed_experiment_never_outruns_its_outlook(experiment):
    evidence, bench, policy = experiment
    rounds = Run(evidence, bench, policy).evidence.rounds
    assert sum(len(r.configs) for r in rounds) <= expected_trials(evidence, policy)[1]


def test_the_fit_agrees_with_general_least_squares_when_configs_drop_out():
    dice = random.Random(1)
    scores = {
        name: [((n, 0), config + n * 0.3 + dice.gauss(0, 0.1)) for n in range(rounds)]
        for config, (name, rounds) in enumerate({"a": 5, "b": 5, "c": 3, "d": 2}.items())
    }
    cells = [(name, block[0], y) for name, rows in scores.items() for block, y in rows]
    design = [[c == x for x in "abcd"] + [n == x for x in range(1, 5)] for c, n, _ in cells]
    levels, (squares,), _, _ = np.linalg.lstsq(np.array(design, float), [y for _, _, y in cells])
    fit = Fit.of(scores)
    assert fit.df == 15 - 8
    assert fit.deviation == pytest.approx((squares / 7) ** 0.5)
    assert fit.levels["d"] - fit.levels["a"] == pytest.approx(levels[3] - levels[0])
