"""`slower` and `faster` are proven claims, so luck must seldom earn them. All is simulated."""

from dataclasses import replace

import pytest

from benchmarks.simulated_card import Card, Field, climb
from orchestrator.decide.evidence import Extension
from orchestrator.model.plan import Policy
from tests.orchestrator.decide.scripted import Bench, Run, field

THREE_ROUNDS = Policy(rounds=3, promote=False)


def gains(*percents):
    """A script in which `new` gains so much on a speed of 100, round by round."""
    return {("new", n): [100.0 + gain] for n, gain in enumerate(percents)}


@pytest.mark.parametrize(("policy", "is_proven"), [(THREE_ROUNDS, True), (Policy(), False)])
def test_a_race_pays_for_looking_after_every_round(policy, is_proven):
    # Three pairs give t = 7.8: enough for one look, and not for a race that looks every round.
    bench = Bench({"old": 100, "new": 100}, 0, gains(-3, -4.5, -4.5, 3, 2, 3))
    assert (Run(field("old", "new"), bench, policy)["new"].verdict == "slower") == is_proven


def test_a_confirmation_that_is_given_up_on_a_bad_start_proves_no_loss():
    bench = Bench({"old": 100, "new": 100}, 0, gains(2, 3, -1.5, -2, -2.8))
    new = Run(field("old", "new"), bench)["new"]
    assert new.confirmed and new.gain.high < 0
    assert new.verdict == "undecided" and "It looks slower, but that could still" in new.reason


@pytest.mark.parametrize("speed", [57, 99.5])
def test_two_pairs_with_no_noise_to_borrow_get_a_third(speed):
    run = Run(field("old", "new"), Bench({"old": 100, "new": speed}, 0.00001))
    assert run["new"].verdict == "slower" and run.rounds_of("new") == 3


@pytest.mark.parametrize(("losing", "verdict"), [(1, "undecided"), (8, "slower")])
def test_a_loss_in_one_lane_of_many_needs_more_proof_than_one_in_all(losing, verdict):
    def speeds(loss):
        return {f"L{n}": 100.0 - loss if n < losing else 100.0 + (loss - 4) for n in range(8)}

    script = {("1", number): [speeds(loss)] for number, loss in enumerate((3, 4.5, 4.5))}
    evidence, bench = (
        Field([100, 100], 0, lanes=8).evidence(),
        Bench({"0": 100, "1": 100}, 0, script),
    )
    run = Run(evidence, bench, THREE_ROUNDS)
    assert run["1"].gain.high < 0 and run["1"].verdict == verdict


@pytest.mark.parametrize(("dipping", "verdict"), [("b", "slower"), ("bc", "undecided")])
def test_where_dips_are_common_a_config_that_is_slow_twice_may_have_dipped_twice(dipping, verdict):
    script = {(config, number): [57.0] for number, config in enumerate(dipping)}
    bench = Bench(dict.fromkeys("abcdef", 100) | {"slow": 57}, 0.01, script)
    run = Run(field(*"abcdef", "slow"), bench, Policy(rounds=2, promote=False))
    assert len(run.reruns) == len(dipping) and run["slow"].verdict == verdict


@pytest.mark.parametrize("seed", ["y59", "y71"])
def test_reruns_that_favour_one_side_do_not_make_it_faster_or_promise_to(seed):
    truth = Field([100, 100], 0.023, two_speeds=True)
    [lane] = climb(truth.evidence(), Policy(), Card(truth, seed).execute)[1].lanes
    new = lane.standings[1]
    assert new.gain.low > 0.1 and new.verdict == "undecided"
    assert "About 1 more round" not in new.reason


def test_added_rounds_in_one_lane_leave_anothers_verdict():
    def verdicts(evidence):
        evidence, conclusion = climb(evidence, THREE_ROUNDS, bench)
        return evidence, [lane.standings[1].verdict for lane in conclusion.lanes]

    # L0's loss is proven only because L1 trails too, and L1 then catches up. L2 never trails.
    speeds = [(97, 97, 100), (96.3, 95, 103), (95, 93.7, 97), (96, 103, 104), (96, 104, 96)]
    script = {
        ("1", number): [dict(zip(("L0", "L1", "L2"), row, strict=True))]
        for number, row in enumerate(speeds)
    }
    bench = Bench({"0": 100, "1": 100}, 0, script)
    evidence, before = verdicts(Field([100, 100], 0, lanes=3).evidence())
    _, after = verdicts(replace(evidence, extensions=(Extension(3, 2),)))
    assert before == after == ["slower", "undecided", "undecided"]
