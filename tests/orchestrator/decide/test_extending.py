"""Rounds added to a finished experiment, on a simulated card."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from benchmarks.simulated_card import Card, Field, climb
from orchestrator.decide import anytime
from orchestrator.decide.evidence import Extension
from orchestrator.decide.intervals import Mean, t_quantile
from orchestrator.decide.pooling import beyond_noise
from orchestrator.model.plan import Policy
from tests.orchestrator.decide.scripted import Bench, Run, field

FIXED = Policy(rounds=2, promote=False)


def extended(evidence, rounds):
    added = Extension(len(evidence.rounds), rounds)
    return replace(evidence, extensions=(*evidence.extensions, added))


def swinging(low, high, first=0, name="b"):
    return {(name, n): [float((low, high)[n % 2])] for n in range(first, 200)}


def test_the_level_is_where_the_bayes_factor_reaches_one_over_alpha():
    pairs, alpha = 12, 0.003
    t = t_quantile(pairs - 1, anytime.tail(pairs, alpha))

    def density(effect):
        return stats.nct.pdf(t, pairs - 1, effect * math.sqrt(pairs)) * stats.norm.pdf(effect)

    factor = integrate.quad(density, -1, 5)[0] / stats.t.pdf(t, pairs - 1)
    assert factor == pytest.approx(1 / (2 * alpha), rel=1e-3)
    gain = Mean(t / math.sqrt(pairs), pairs, 1.0, pairs - 1)
    assert anytime.p_value(gain) == pytest.approx(2 * alpha)


def test_looking_after_every_pair_stays_within_the_level():
    counts = np.arange(1, 201)
    gains = np.random.default_rng(0).normal(size=(10_000, len(counts)))
    means = gains.cumsum(axis=1) / counts
    squares = (gains**2).cumsum(axis=1) - counts * means**2
    t = (means * np.sqrt(counts))[:, 1:] / np.sqrt(squares[:, 1:] / (counts[1:] - 1))

    def rate(tails):
        return (t > stats.t.isf(tails, counts[1:] - 1)).any(axis=1).mean()

    assert 0 < rate([anytime.tail(n, anytime.ALPHA) for n in counts[1:]]) <= anytime.ALPHA
    assert rate(anytime.ALPHA) > 5 * anytime.ALPHA


def test_an_extended_case_needs_more_to_stand_out():
    gain = Mean(0.02, 12, 0.02, 11)
    assert beyond_noise([gain, gain], [False, True]) == [True, False]


@pytest.mark.parametrize(
    ("speeds", "policy", "verdict"),
    [
        ((101.5, 104.5), FIXED, "faster"),
        ((95.9, 96.1), replace(FIXED, rounds=1), "slower"),
    ],
)
def test_it_ends_as_soon_as_there_is_a_verdict(speeds, policy, verdict):
    bench = Bench({"a": 100, "b": 100}, noise=0, script=swinging(*speeds))
    first = Run(field("a", "b"), bench, policy)
    then = Run(extended(first.evidence, 100), bench, policy)
    assert (first.verdicts["b"], then.verdicts["b"]) == ("undecided", verdict)
    assert 7 <= then.rounds_of("b") < 20


def test_the_rounds_that_are_quoted_take_the_record_and_half_of_them_do_not():
    bench = Bench({"a": 100, "b": 100}, noise=0, script=swinging(100.5, 103.4))
    raced, _ = climb(field("a", "b"), Policy(rounds=8, promote=False), bench)
    first = Run(replace(raced, out_of_budget=True), bench)
    assert first.promoted is None
    first = Run(extended(first.evidence, 6), bench)
    quoted = int(first["b"].reason.split("About ")[1].split()[0])

    bench.tries.clear()
    assert Run(extended(first.evidence, quoted // 2), bench).promoted is None
    bench.tries.clear()
    then = Run(extended(first.evidence, quoted), bench)
    assert then.promoted == "b" and then["b"].confirmed
    assert min(int(attempt.split(".")[0]) for attempt in then["b"].gain_attempts) == 8


def test_what_was_decided_stays_and_is_not_run_again_on_a_slower_day():
    speeds = {"a": 100, "b": 100, "c": 70}
    first = Run(field("a", "b", "c"), Bench(speeds, 0, swinging(101, 104)), FIXED)
    for factor in (0.93, 1.2):
        later = {config: speed * factor for config, speed in speeds.items()}
        then = Run(extended(first.evidence, 6), Bench(later, 0.002), FIXED)
        assert then["c"] == first["c"] and then.rounds_of("c") == 2
        assert not then.reruns


def test_a_failure_ends_the_extension_and_undoes_nothing():
    bench = Bench({"a": 100, "b": 100}, 0, swinging(101, 104) | {("a", 2): ["failed"]})
    first = Run(field("a", "b"), bench, FIXED)
    then = Run(extended(first.evidence, 20), bench, FIXED)
    assert then.verdicts == first.verdicts and then.rounds_of("b") == 3
    assert "failed in the added rounds" in then["a"].reason


def test_many_small_extensions_decide_as_one_large_one_does():
    def after(*batches):
        card = Card(truth := Field([100, 102], 0.023), "4")
        evidence, outcome = climb(replace(truth.evidence(), out_of_budget=True), Policy(), None)
        for rounds in batches:
            evidence, outcome = climb(extended(evidence, rounds), Policy(), card.execute)
        return outcome.lanes[0].standings[1].gain, outcome.lanes[0].alpha

    assert after(4, 4, 4) == after(12)


@pytest.mark.parametrize("lucky", ["a", "b"])
def test_a_lead_that_only_reruns_gave_is_no_verdict(lucky):
    """Both are fast or slow, and one is fast often enough for its slow trials to pass for dips."""
    script = {(lucky, n): [100.0, 110.0] for n in range(2, 40, 3)}
    script |= {(lucky, n): [110.0] for n in range(40) if (lucky, n) not in script}
    script |= {(lucky, 1): [108.0], ("ab".replace(lucky, ""), 1): [109.0]}
    bench = Bench({"a": 100, "b": 100}, 0.001, script)
    first = Run(field("a", "b"), bench, FIXED)
    then = Run(extended(first.evidence, 11), bench, FIXED)
    assert then.reruns and (then["b"].gain.low > 0.05 or then["b"].gain.high < -0.05)
    assert then.verdicts["b"] == "undecided"
