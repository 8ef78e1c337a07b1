"""Calibration, the outlook and resting a card."""

import pytest

from orchestrator.decide.cards import keeps_throttling, rest_s
from orchestrator.decide.noise import Noise, noise_of, smallest_provable_gain
from orchestrator.decide.trial_estimate import expected_trials
from orchestrator.model.plan import Policy
from tests.orchestrator.decide.scripted import RACE, Bench, Run, field

TWINS = field("a", "b", b={"fingerprint": "a"})


def test_a_calibration_finds_the_noise_between_launches_and_not_that_between_prompts():
    bench = Bench({}, noise=0.02, seed=1)

    def on_varied_prompts(config, number, lanes):
        bench.speeds[config] = 100 + 10 * (number % 5)
        return bench(config, number, lanes)

    noise = noise_of(Run(TWINS, on_varied_prompts, Policy(rounds=30, promote=False)).evidence, "L")
    assert noise.trials == 60
    assert noise.low < 0.02 < noise.high
    # From a chi-squared table at 30 degrees of freedom: 46.979 and 16.791.
    assert noise.low / noise.cv == pytest.approx((30 / 46.979) ** 0.5, abs=1e-4)
    assert noise.high / noise.cv == pytest.approx((30 / 16.791) ** 0.5, abs=1e-4)


def test_a_calibration_that_has_not_run_has_no_figure():
    assert noise_of(TWINS, "L") == Noise(None, None, None, 0)


def test_the_smallest_provable_gain_is_promoted_about_nine_times_in_ten_within_its_pairs():
    speeds = {"a": 100, "b": 100 * (1 + smallest_provable_gain(0.02, 8, RACE))}
    runs = [Run(field(*speeds), Bench(speeds, 0.02, seed=seed)) for seed in range(150)]
    assert (
        0.82 < sum(bool(run.promoted) and len(run.confirmations) <= 8 for run in runs) / 150 < 0.98
    )


def test_no_budget_proves_less_than_the_margin_and_two_pairs_prove_nothing():
    assert smallest_provable_gain(0.0, 48, Policy(margin=0.03)) == pytest.approx(0.03)
    assert smallest_provable_gain(0.01, 2, RACE) is None
    assert smallest_provable_gain(0.02, 8, RACE, lanes=66) > smallest_provable_gain(0.02, 8, RACE)


def test_fixed_rounds_without_promotion_have_an_exact_outlook():
    assert expected_trials(field("a", "b", "c"), Policy(rounds=4, promote=False)) == (12, 12)


def test_a_concluded_experiment_has_nothing_left_to_run():
    run = Run(field("a", "b", "c"), Bench({"a": 100, "b": 110, "c": 90}))
    assert expected_trials(run.evidence, RACE) == (0, 0)


def test_a_card_is_rested_ever_longer_while_it_keeps_throttling():
    assert [rest_s([True] * n) for n in range(9)] == [0, 0, 0, 60, 120, 240, 480, 600, 600]


def test_a_clean_attempt_ends_the_rest_and_a_clean_run_lifts_the_flag():
    assert (rest_s([True] * 3 + [False]), keeps_throttling([True] * 3 + [False])) == (0, True)
    assert not keeps_throttling([True] * 3 + [False] * 6)
