"""The statistics of the studies, against scipy's and statistics' own."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agents.engine.output_check import divergence as kl
from agents.protocol.attempt import Transcript
from agents.protocol.config import Point
from orchestrator.decide.checks.accuracy import Flips, is_significant, pooled
from orchestrator.decide.checks.greedy import divergence
from orchestrator.decide.intervals import Mean
from orchestrator.decide.loops import Asked, Loops
from orchestrator.decide.pooling import beyond_noise, p_value, pool
from tests.support.samples import sample


def flipped(lost, gained):
    return Flips(100, ("l",) * lost, ("g",) * gained)


@pytest.mark.parametrize(("lost", "gained"), [(1, 0), (2, 1), (5, 0), (12, 3), (0, 4), (700, 650)])
def test_the_chance_of_a_loss_is_the_exact_binomial_tail(lost, gained):
    expected = stats.binomtest(lost, lost + gained, alternative="greater").pvalue
    assert flipped(lost, gained).p_value == pytest.approx(expected)


def test_losses_too_few_in_each_set_can_be_significant_together():
    sets = [flipped(3, 0)] * 3
    assert not is_significant(sets[0], 3) and is_significant(pooled(sets), 3)
    assert not is_significant(flipped(0, 0), 1) and not is_significant(flipped(0, 30), 1)


def transcript(*tokens, rivals=()):
    text = "".join(f"<{token}>" for token in tokens)
    return Transcript(
        point="p",
        prompt_class="c",
        prompt_sha256="s",
        text=text,
        token_ids=tokens,
        rivals=(rivals,) * len(tokens),
    )


@pytest.mark.parametrize(
    ("ours", "rivals", "finding"),
    [
        ((1, 1), (), "identical"),
        ((1, 2), ((2, 0.024), (3, 4.0)), "near-tie"),
        ((1, 2), ((2, 3.0),), "wide gap"),
        # The top two nearly tie, but it took neither.
        ((1, 3), ((2, 0.024), (3, 4.0)), "wide gap"),
        ((1, 9), ((2, 0.024), (3, 4.0)), "wide gap"),
        ((1, 9), ((2, 0.024), (3, 0.1)), "unknown"),
        ((1, 2), (), "unknown"),
        ((1,), ((2, 3.0),), "wide gap"),
        ((1, 1, 1), ((2, 3.0),), "unknown"),
    ],
)
def test_a_split_is_judged_by_the_token_that_was_taken(ours, rivals, finding):
    assert divergence(transcript(*ours), transcript(1, 1, rivals=rivals), 0.5).finding == finding


def test_a_cells_p_value_is_students():
    logs = [0.021, 0.034, 0.008, 0.027]
    assert p_value(Mean.of(logs)) == pytest.approx(stats.ttest_1samp(logs, 0).pvalue)


def test_holms_method_steps_down_and_stops_at_the_first_failure():
    def with_p(p):
        return Mean(stats.t.isf(p / 2, 8) / 3, 9, 1.0, 8)

    # The limits are 0.0125, 0.0167, 0.025 and 0.05.
    cells = [with_p(0.03), with_p(0.015), None, with_p(0.04), with_p(0.01)]
    assert beyond_noise(cells) == [False, True, False, False, True]


def test_a_pool_is_the_t_interval_of_its_rounds_means():
    cells = [{0: 0.01, 1: 0.04, 2: 0.02}, {0: 0.11, 1: 0.12, 2: 0.16}]
    expected = stats.ttest_1samp([0.06, 0.08, 0.09], 0).confidence_interval()
    assert (pool(cells).low(), pool(cells).high()) == pytest.approx(tuple(expected))
    holed = pool([{0: 0.0, 1: 0.0, 2: 0.0}, {0: 0.1, 1: 0.1}])
    assert (holed.value, holed.deviation) == pytest.approx((0.05, 0))


def test_66_cells_of_noise_that_share_their_launches_rarely_show_a_gain():
    """Simulated, in the shape of three cards, two models and eleven temperatures."""
    rng, any_cell, overall = random.Random(1), 0, 0
    for _ in range(300):
        launches = [[rng.gauss(0, 0.02) for _ in range(4)] for _ in range(6)]
        cells = [
            {at: launch + rng.gauss(0, 0.01) for at, launch in enumerate(own)}
            for own in launches
            for _ in range(11)
        ]
        any_cell += any(beyond_noise([pool([cell]) for cell in cells]))
        overall += beyond_noise([pool(cells)])[0]
    limit = 300 * 0.05 + 3 * math.sqrt(300 * 0.05 * 0.95)
    assert any_cell <= limit and overall <= limit


def test_a_later_request_never_stands_in_for_a_first_that_looped():
    point = Point(name="p", tokens=64, metric="first_request_tps")
    spoiled = [sample(prompt_sha256="a", looped=True), sample(prompt_sha256="b")]
    sound = [sample(prompt_sha256="c")]
    assert not Loops.of(point, [spoiled, sound, sound]).kept(spoiled)


def test_a_loop_among_concurrent_requests_takes_its_whole_wave_with_it():
    spoiled = [sample(prompt_sha256="a", looped=True, wave=0), sample(prompt_sha256="b", wave=0)]
    sound = [sample(prompt_sha256=prompt, wave=1) for prompt in "cd"]
    loops = Loops.of(Point(name="p", tokens=64, concurrency=2), [spoiled + sound])
    assert loops.kept(spoiled + sound) == sound


@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), min_size=1, max_size=3),
        min_size=3,
        max_size=12,
    )
)
def test_no_later_round_changes_what_counts_of_an_earlier_one(script):
    rounds = [
        [Asked(prompt, seed, None, looped) for prompt, looped in own]
        for seed, own in enumerate(script)
    ]
    point = Point(name="p", tokens=64)
    at_the_end = Loops.of(point, rounds)
    for done in range(3, len(rounds)):
        then = Loops.of(point, rounds[:done])
        assert [*map(then.kept, rounds[:done])] == [*map(at_the_end.kept, rounds[:done])]


def listed(*probabilities, first=0):
    return tuple((token, math.log(p)) for token, p in enumerate(probabilities, start=first))


def test_the_divergence_is_scipys_with_the_unlisted_tokens_as_one_more_outcome():
    expected = stats.entropy([0.6, 0.3, 0.1], [0.5, 0.3, 0.2])
    assert kl(listed(0.6, 0.3), listed(0.5, 0.3)) == pytest.approx(expected)
    assert kl(listed(0.6, 0.3), listed(0.6, 0.3)) == pytest.approx(0, abs=1e-12)


def test_two_lists_with_no_token_in_common_are_far_apart():
    assert kl(listed(0.6, 0.3), listed(0.9, 0.01, first=10)) > 2
