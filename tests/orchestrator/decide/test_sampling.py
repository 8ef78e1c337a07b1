"""The model that chooses a search's trials, on small synthetic truths."""

import math
import random
from collections import Counter

import pytest

from benchmarks import search as benchmark
from benchmarks.landscapes import LANDSCAPES
from orchestrator.decide.strategies.sampling import effects, next_choices, short_list
from orchestrator.decide.strategies.space import Axis, Probe, Space

UBATCH = Axis("ubatch", 6, ordered=True, major=True, hungrier=1)
THREADS = Axis("threads", 4, ordered=True, major=True)
BUILD = Axis("build", 4, ordered=False, major=True)
POLL = Axis("poll", 3, ordered=True, major=False)
VARIABLE = Axis("variable", 2, ordered=False, major=False)


def screen(space, truth, trials=30, cards=1, noise=0.005, offset=0.0, slide=0.0):
    """`truth` gives a speed, or "memory" or "crash"."""
    dice, probes = random.Random(0), []
    while choices := next_choices(space, probes, cards, trials - len(probes), seed=0):
        assert len(set(choices)) == len(choices) <= cards
        for card, choice in enumerate(choices):
            assert space.canonical(choice) == choice
            if isinstance(speed := truth(*choice), str):
                probes.append(Probe(choice, None, speed == "memory", str(card)))
            else:
                error = dice.gauss(0, noise) + card * offset + len(probes) * slide
                probes.append(Probe(choice, math.log(speed) + error, card=str(card)))
    assert len(probes) <= trials
    return probes


def ran(choice, speed, card=""):
    return Probe(choice, math.log(speed), card=card)


def hill(ubatch, threads, *idle):
    return (40, 55, 70, 80, 86, 78)[ubatch] * (0.7, 0.9, 1, 0.6)[threads]


HILL = Space((UBATCH, THREADS, POLL, VARIABLE), (1, 1, 1, 0))


def test_it_finds_the_top_and_leaves_idle_knobs_as_they_were():
    probes = screen(HILL, hill)

    listed = short_list(HILL, probes, 3)

    assert probes[0].choice == HILL.start
    assert listed[0] == (4, 2, 1, 0)
    assert all(choice[2:] == (1, 0) for choice in listed)
    assert set(listed) <= {probe.choice for probe in probes}


def test_the_same_probes_lead_to_the_same_choice():
    probes = screen(HILL, hill, trials=12)
    assert next_choices(HILL, probes[:7], 1, 5, seed=0) == [probes[7].choice]


def test_nothing_is_listed_against_the_best_start():
    space = Space(HILL.axes, (4, 2, 1, 0))
    assert short_list(space, screen(space, hill), 3) == []


def test_a_small_space_ends_early_with_every_choice_tried():
    space = Space((UBATCH,), (0,))

    tries = Counter(probe.choice for probe in screen(space, lambda ubatch: 50))

    assert len(tries) == 6
    assert max(tries.values()) <= 2


def test_a_space_of_the_start_alone_ends_at_once():
    space = Space((UBATCH,), (2,), lambda choice: choice if choice == (2,) else None)
    assert len(screen(space, lambda ubatch: 50)) == 1


def test_cards_share_the_work_and_their_offset_is_no_gain():
    probes = screen(HILL, hill, cards=3, offset=0.02)
    assert short_list(HILL, probes, 1) == [(4, 2, 1, 0)]


def test_a_card_that_speeds_up_is_no_gain():
    space = Space(HILL.axes, (4, 2, 1, 0))
    assert short_list(space, screen(space, hill, slide=0.002), 3) == []


def test_a_dip_of_the_start_is_no_gain_for_the_rest():
    space = Space((POLL,), (1,))
    speeds = [(1, 70), (0, 100), (2, 100.2), (1, 100.1), (0, 99.9), (2, 100)]
    assert short_list(space, [ran((poll,), speed) for poll, speed in speeds], 3) == []


def test_a_choice_that_only_ever_ran_slowly_is_not_listed_for_what_its_knobs_do_elsewhere():
    space = Space((POLL, VARIABLE), (0, 0))
    speeds = {(0, 0): 100, (1, 0): 105, (0, 1): 105}
    probes = [ran(choice, speed) for choice, speed in [*speeds.items()] * 2] + [ran((1, 1), 80)]
    assert short_list(space, probes, 1) in ([(1, 0)], [(0, 1)])


def test_nothing_hungrier_than_what_ran_out_of_memory_is_tried():
    probes = screen(HILL, lambda ubatch, *rest: "memory" if ubatch > 2 else hill(ubatch, *rest))

    failed = [probe.choice[0] for probe in probes if probe.score is None]

    assert failed == sorted(failed, reverse=True)
    assert 0 < len(failed) <= 4
    assert short_list(HILL, probes, 1) == [(2, 2, 1, 0)]


def test_a_build_that_crashes_is_soon_left_alone():
    space = Space((UBATCH, THREADS, BUILD), (1, 1, 0))

    probes = screen(space, lambda u, t, build: "crash" if build == 2 else hill(u, t) * (1 + build))

    assert 0 < sum(probe.score is None for probe in probes) <= 3
    assert short_list(space, probes, 1) == [(4, 2, 3)]


def test_a_start_that_does_not_fit_leads_to_a_choice_that_does():
    space = Space(HILL.axes, (5, 1, 1, 0))
    probes = screen(space, lambda ubatch, *rest: "memory" if ubatch > 2 else hill(ubatch, *rest))
    assert short_list(space, probes, 1) == [(2, 2, 1, 0)]


def test_where_nothing_runs_nothing_is_listed():
    probes = screen(HILL, lambda *choice: "crash", trials=8)

    assert len({probe.choice for probe in probes}) == len(probes)
    assert short_list(HILL, probes, 3) == []


def test_a_choice_that_failed_once_is_not_listed():
    space = Space((BUILD,), (0,))
    probes = [ran((0,), 50), ran((1,), 90), ran((2,), 70), Probe((1,), None)]
    assert short_list(space, probes, 3) == [(2,)]


def test_effects_are_near_the_truth():
    found = effects(HILL, screen(HILL, hill), (4, 2, 1, 0))

    for name, gain in {"ubatch": 86 / 55, "threads": 1 / 0.9, "poll": 1, "variable": 1}.items():
        mean, margin = found[name]
        assert abs(mean - math.log(gain)) < 1.5 * margin
    assert found["poll"][1] < 0.02
    assert found["ubatch"][0] > 1.5 * found["ubatch"][1]


def test_no_effect_is_told_from_noise_that_no_trial_has_measured():
    # Two knobs can explain any three trials, however noisy.
    space = Space((Axis("flash-attn", 2, False, True), Axis("idle", 2, False, True)), (0, 0))
    speeds = {(0, 0): 25.0, (1, 1): 19.7, (0, 1): 15.6}
    probes = [Probe(choice, math.log(speed)) for choice, speed in speeds.items()]

    assert all(abs(mean) < margin for mean, margin in effects(space, probes, (0, 0)).values())


def test_a_million_choices_are_not_walked():
    asked = []
    axes = tuple(Axis(str(n), 4, ordered=True, major=n < 8) for n in range(12))
    space = Space(axes, (0,) * 12, lambda choice: asked.append(choice) or choice)

    probes = screen(space, lambda *choice: 1.2 ** choice[0], trials=12)

    assert len(asked) < 400 * len(probes)
    assert short_list(space, probes, 1)[0][0] == 3


@pytest.mark.parametrize("name", benchmark.TARGETS)
def test_the_products_strategy_does_well_on_the_benchmarks_landscapes(name):
    assert benchmark.score(name, benchmark.paddock, runs=3, seed="test").close >= 2 / 3


@pytest.mark.parametrize("rival", [benchmark.tpe, benchmark.one_flag])
def test_the_rivals_gain_on_their_start(rival):
    bench = benchmark.Bench(ridge := LANDSCAPES["ridge"][0], "test")
    assert ridge.speed(rival(bench, "test")) > 1.5 * ridge.speed(ridge.start)


def test_a_whole_run_from_the_best_start_keeps_it():
    best = benchmark.from_the_best(LANDSCAPES["ridge"][0])
    runs = benchmark.WholeRuns.of([best], 1, "test")
    assert (runs.worse, runs.records, runs.score.loss) == (0, 0, 0)
