"""`slower` and `faster` are proven claims, so luck must seldom earn them. All is simulated."""

import pytest

from benchmarks.simulated_card import Field
from benchmarks.verdicts import ROWS, claims
from orchestrator.model.plan import Policy
from tests.orchestrator.decide.scripted import Bench, Run, field

ROW = {row.name: row for row in ROWS}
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


def test_two_pairs_with_no_noise_to_borrow_get_a_third():
    run = Run(field("old", "new"), Bench({"old": 100, "new": 57}, 0.0001))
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


def test_reruns_that_favour_one_side_do_not_make_it_faster():
    # With their reruns, these three are 16% to 30% ahead over 48 pairs.
    made = [claims(ROW["2 equal, at two speeds"], f"y{seed}")[0] for seed in (59, 67, 71)]
    assert made == [{"undecided"}] * 3
