"""The ladder's rules, on simulated experiments."""

from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.simulated_card import Card, Field, climb, perform
from orchestrator.decide.evidence import Contender, Evidence, Lane
from orchestrator.decide.ladder import advance
from orchestrator.decide.running_order import balanced
from orchestrator.decide.standings import paired_gain, standings
from orchestrator.decide.steps import Conclude
from orchestrator.model.plan import Policy
from tests.orchestrator.decide.scripted import RACE, Bench, Run, accepting, field

MEASURE_ONLY = Policy(promote=False)


def after(steps, evidence, bench, policy=RACE):
    for _ in range(steps):
        evidence = perform(evidence, advance(evidence, policy), bench)
    return evidence


def with_holder(evidence, name):
    lane = replace(evidence.lanes[0], incumbent=name, held=True)
    if name in lane.contenders:
        return replace(evidence, lanes=(lane,))
    lane = replace(lane, contenders=(*lane.contenders, name))
    return replace(
        evidence, contenders=(*evidence.contenders, Contender(name, name)), lanes=(lane,)
    )


def test_a_sweep_that_cannot_beat_the_record_drops_its_slow_configs_after_two_rounds():
    speeds = {"n3": 72.2, "plain": 63.9, "n2": 72.5, "n4": 57.8, "n5": 58.1, "n7": 52.4}
    speeds |= {"n10": 30.9, "n15": 29.2, "n19": 23.7}
    run = Run(field(*speeds), Bench(speeds, noise=0.005))
    slow = set(speeds) - {"n3", "n2"}
    assert run.promoted is None
    assert run.verdicts == {"n3": "record", "n2": "tie"} | dict.fromkeys(slow, "slower")
    assert {run.rounds_of(config) for config in slow} == {2}
    assert "is slower than n3: −" in run["n4"].reason


def test_of_two_tied_challengers_the_one_that_accepts_more_takes_the_record():
    speeds = {"plain": 71.1, "n1": 77.9, "n2": 87.3, "n3": 87.4, "n4": 79.3, "n6": 72.1}
    extras = {"n1": accepting(0.9), "n2": accepting(0.8), "n3": accepting(0.691)}
    run = Run(field(*speeds), Bench(speeds, noise=0.0002, extras=extras))
    assert run.promoted == "n2"
    assert (run.verdicts["n3"], run.verdicts["plain"]) == ("faster", "reference")
    assert "80.0% against 69.1%" in run["n2"].reason


def test_acceptance_does_not_break_a_tie_at_the_cost_of_the_record():
    speeds = {"old": 100, "best": 101.7, "accepts": 101.0}
    extras = {"best": accepting(0.6), "accepts": accepting(0.9)}
    assert Run(field(*speeds), Bench(speeds, noise=0.001, extras=extras)).promoted == "best"


def test_one_run_each_under_the_margin_is_no_record_and_costs_no_confirmation():
    run = Run(field("old", "new"), Bench({"old": 91.877, "new": 92.397}, noise=0), Policy(rounds=1))
    assert (run.promoted, run.verdicts["new"], len(run.attempts)) == (None, "undecided", 2)
    assert run["new"].gain.low is None


@pytest.mark.parametrize("seed", range(5))
def test_one_recipe_run_four_times_beats_nobody_though_its_first_round_spreads_five_percent(seed):
    first = {"r1": 115.5, "r2": 119.0, "r3": 114.5, "r4": 120.2}
    script = {(name, 0): [speed] for name, speed in first.items()}
    run = Run(field(*first), Bench(dict.fromkeys(first, 117.3), 0.023, script, seed))
    assert run.promoted is None
    assert not {"faster", "slower"} & set(run.verdicts.values())


def test_a_gain_in_wall_time_is_reported_without_a_decode_record():
    extras = {"old": {"wall_tps": 71.49}, "new": {"wall_tps": 82.59}}
    run = Run(field("old", "new"), Bench({"old": 91.899, "new": 91.878}, extras=extras))
    assert (run.promoted, run.verdicts["new"]) == (None, "tie")
    assert "gain in wall time: +15." in run["new"].reason


def test_a_slide_across_one_config_under_nine_names_has_no_winner_and_is_reported():
    slide = [68.55, 67.43, 67.15, 66.88, 66.29, 65.74, 65.42, 65.23, 64.97]
    names = list("abcdefghi")
    twins = {name: {"fingerprint": "same"} for name in names}
    run = Run(
        field(*names, **twins), Bench(dict(zip(names, slide, strict=True)), 0), Policy(rounds=1)
    )
    assert run.promoted is None
    assert set(run.verdicts.values()) == {"record", "undecided"}
    assert "drifted" in run.lane.notes[0]
    assert "−5." in run.lane.notes[0]


def test_a_steady_card_with_unlike_configs_in_falling_order_reports_no_drift():
    speeds = {"a": 70, "b": 67, "c": 64, "d": 61}
    assert Run(field(*speeds), Bench(speeds), Policy(rounds=4)).lane.notes == ()


def test_luck_on_the_prompts_of_the_race_is_no_record():
    script = {("flip", 0): [106.0], ("flip", 1): [105.9]}
    run = Run(field("old", "flip"), Bench({"old": 100, "flip": 100}, 0.01, script))
    assert run.confirmations
    assert run.promoted is None


def test_a_lucky_confirmation_is_no_record_while_all_pairs_together_are_under_the_margin():
    gains = [0.2, 0.4, 1.10, 1.11, 1.12]
    script = {("new", n): [100 + gain] for n, gain in enumerate(gains)}
    run = Run(field("old", "new"), Bench({"old": 100, "new": 100.4}, 0, script))
    assert len(run.confirmations) > 3
    assert (run.promoted, run.verdicts["new"]) == (None, "tie")


def test_a_leader_that_is_ruled_out_has_the_figure_of_all_its_pairs_not_of_its_lucky_race():
    pooled = 0
    for seed in range(40):
        run = Run(field("old", "new"), Bench({"old": 100, "new": 100}, 0.01, seed=seed))
        old, new = run["old"], run["new"]
        if run.confirmations and new.verdict == "tie" and not new.confirmed:
            pooled += 1
            assert new.figure.value / old.figure.value == pytest.approx(1 + new.gain.value)
    assert pooled


def test_the_published_figure_and_gain_come_from_the_confirmation_alone():
    script = {("new", 0): [112.5], ("new", 1): [112.4]}
    run = Run(field("old", "new"), Bench({"old": 100, "new": 110}, 0.0005, script))
    fresh = {attempt.id for round_ in run.confirmations for attempt in round_.attempts}
    assert run["new"].figure.value == pytest.approx(110, abs=0.15)
    assert set(run["new"].gain_attempts) == fresh
    assert [r.configs for r in run.confirmations] == [
        ("old", "new"),
        ("new", "old"),
        ("old", "new"),
    ]


def test_a_lower_ttft_is_a_positive_gain():
    bench = Bench({"old": 500, "new": 400, "bad": 600})
    run = Run(field("old", "new", "bad", metric="ttft_ms"), bench)
    assert (run.promoted, run.verdicts["bad"]) == ("new", "slower")
    assert run["new"].gain.value == pytest.approx(0.25, abs=0.01)
    assert run["new"].figure.value == pytest.approx(400, abs=3)


@pytest.mark.parametrize("rounds", [1, 4])
def test_fixed_rounds_replace_the_race_but_not_the_confirmation(rounds):
    speeds = {"old": 100, "new": 110, "bad": 50}
    run = Run(field(*speeds), Bench(speeds), Policy(rounds=rounds))
    assert (run.promoted, run.rounds_of("bad")) == ("new", rounds)
    assert len(run.confirmations) >= 3


def test_fixed_rounds_with_nobody_ahead_spend_nothing_on_confirmation():
    run = Run(field("old", "new"), Bench({"old": 100, "new": 97}, 0.01), Policy(rounds=2))
    assert len(run.attempts) == 4


def test_without_promotion_the_race_gives_the_verdict_and_nobody_holds_the_lane():
    run = Run(field("a", "b", held=False), Bench({"a": 100, "b": 105}, 0.01), MEASURE_ONLY)
    assert (run.promoted, run.confirmations) == (None, [])
    assert run.verdicts == {"a": "reference", "b": "faster"}


def test_twenty_equal_configs_are_seldom_called_faster_or_slower():
    speeds = {f"c{n}": 100 for n in range(21)}
    runs = [Run(field(*speeds), Bench(speeds, 0.023, seed=s), MEASURE_ONLY) for s in range(60)]
    # Unadjusted 95% intervals would make such a claim in more than half of these experiments.
    assert sum(bool({"faster", "slower"} & set(run.verdicts.values())) for run in runs) <= 6


@pytest.mark.parametrize("policy", [RACE, Policy(rounds=1)])
def test_a_lone_baseline_takes_an_empty_lane_after_two_trials(policy):
    run = Run(field("a", held=False), Bench({"a": 100}), policy)
    assert (run.promoted, run.verdicts["a"], len(run.attempts)) == ("a", "record", 2)
    assert run["a"].figure.low < 100 < run["a"].figure.high


def test_a_config_never_takes_a_record_from_its_own_fingerprint():
    run = Run(field("a", "b", b={"fingerprint": "a"}), Bench({"a": 100, "b": 110}))
    assert (run.promoted, len(run.attempts)) == (None, 4)
    assert "same settings as a" in run["b"].reason


def test_a_history_dependent_config_neither_takes_the_record_nor_blocks_another():
    speeds = {"old": 100, "ngram": 300, "new": 110}
    run = Run(field(*speeds, ngram={"history_dependent": True}), Bench(speeds))
    assert (run.promoted, run.verdicts["ngram"]) == ("new", "faster")
    assert "earlier requests" in run["ngram"].reason


def test_a_history_dependent_baseline_leaves_its_lane_empty():
    run = Run(field("a", held=False, a={"history_dependent": True}), Bench({"a": 100}))
    assert (run.promoted, run.verdicts["a"]) == (None, "reference")


def test_configs_that_fail_the_smoke_test_are_out_and_the_rest_go_on():
    speeds = {"base": 100, "good": 110} | dict.fromkeys(["unbuilt", "crash", "cached"], 200)
    evidence = field(*speeds, unbuilt={"refused": "its build failed"})
    script = {("crash", 0): ["failed"], ("cached", 0): ["invalid"]}
    run = Run(evidence, Bench(speeds, script=script))
    assert run.promoted == "good"
    for config, rounds, why in [
        ("unbuilt", 0, "its build failed"),
        ("crash", 1, "the script says so"),
        ("cached", 1, "came from the cache"),
    ]:
        assert (run.verdicts[config], run.rounds_of(config)) == ("invalid", rounds)
        assert why in run[config].reason


def test_a_leader_that_crashes_in_its_confirmation_gives_way_to_the_runner_up():
    speeds = {"old": 100, "crash": 130, "second": 110}
    run = Run(field(*speeds), Bench(speeds, script={("crash", 3): ["failed"]}))
    assert (run.promoted, run.verdicts["crash"], run["crash"].figure) == ("second", "invalid", None)


def test_a_record_holder_that_cannot_be_rerun_leaves_the_verdict_undecided():
    run = Run(field("old", "new", old={"refused": "its model is gone"}), Bench({"new": 200}))
    assert (run.promoted, run.verdicts["new"]) == (None, "undecided")
    assert "its model is gone" in run["new"].reason
    assert "paddock retract" in run["new"].reason


def test_a_record_holder_that_crashes_in_the_confirmation_is_not_beaten_by_its_earlier_trials():
    run = Run(field("old", "new"), Bench({"old": 100, "new": 110}, script={("old", 4): ["failed"]}))
    assert (run.promoted, run.verdicts["new"], run["new"].gain) == (None, "undecided", None)
    assert "paddock retract" in run["new"].reason


def test_the_first_valid_config_stands_in_for_an_empty_lanes_broken_baseline():
    bench = Bench({"b": 100, "c": 90}, script={("a", 0): ["failed"]})
    run = Run(field("a", "b", "c", held=False), bench)
    assert (run.promoted, run["c"].opponent, run.verdicts["c"]) == ("b", "b", "slower")
    assert "stands in" in run.lane.notes[0]


def test_a_verdict_on_fixed_prompts_says_so():
    run = Run(field("a", "b", fixed_prompts=True), Bench({"a": 100, "b": 110}))
    assert "on these prompts" in run["b"].reason


def test_out_of_budget_is_undecided_and_says_how_many_rounds_would_settle_it():
    bench = Bench({"a": 100, "b": 102}, 0.02, seed=1)
    run = Run(replace(after(6, field("a", "b"), bench), out_of_budget=True), bench)
    assert (run.promoted, run.verdicts["b"], len(run.attempts)) == (None, "undecided", 12)
    assert "more rounds should settle it" in run["b"].reason


@pytest.mark.parametrize(("rival", "promoted"), [(105, "new"), (120, None)])
def test_a_lane_taken_meanwhile_must_be_won_from_its_new_holder(rival, promoted):
    bench = Bench({"old": 100, "new": 110, "record:x": rival})
    run = Run(with_holder(after(4, field("old", "new"), bench), "record:x"), bench)
    assert (run.promoted, run["new"].opponent) == (promoted, "record:x")
    assert run["new"].gain.value == pytest.approx(110 / rival - 1, abs=0.01)


def test_concluding_again_after_a_promotion_runs_nothing_and_changes_no_verdict():
    bench = Bench({"old": 100, "new": 110, "close": 109.8})
    first = Run(field("old", "new", "close"), bench)
    again = advance(with_holder(first.evidence, first.promoted), RACE)
    assert again == Conclude((replace(first.lane, promoted=None),))


def test_each_lane_gets_its_own_leader_and_a_config_stays_while_any_lane_wants_it():
    names = ("old", "short", "long", "bad")
    lanes = tuple(Lane(lane, "decode_tps", names, "old", held=True) for lane in ("S", "D"))
    speeds = {
        "old": 100,
        "short": 80,
        "long": 80,
        "bad": 70,
        ("short", "S"): 110,
        ("long", "D"): 110,
    }
    run = Run(Evidence(field(*names).contenders, lanes), Bench(speeds))
    assert (run.lanes["S"].promoted, run.lanes["D"].promoted) == ("short", "long")
    assert run.rounds_of("bad") == 2
    assert paired_gain(run.evidence, "S", "short", "D", "bad").value == pytest.approx(
        4 / 7, abs=0.01
    )


def test_lanes_on_other_cards_make_a_record_need_more_proof():
    def pairs(other_lanes):
        evidence = replace(field("a", "b"), other_lanes=other_lanes)
        return len(Run(evidence, Bench({"a": 100, "b": 105}, 0.01)).confirmations)

    assert pairs(65) > pairs(0)


def test_attempts_from_different_sittings_are_not_paired():
    evidence = after(1, field("a", "b"), Bench({"a": 100, "b": 110}))
    first, second = evidence.rounds[0].attempts
    broken = replace(evidence.rounds[0], attempts=(first, replace(second, sitting=1)))
    assert paired_gain(evidence, "L", "b", "L", "a").value == pytest.approx(0.1, abs=0.01)
    assert paired_gain(replace(evidence, rounds=(broken,)), "L", "b", "L", "a") is None


def test_the_interim_view_promotes_nobody():
    run = Run(field("a", "b", held=False), Bench({"a": 100, "b": 110}))
    (lane,) = standings(run.evidence, RACE)
    assert (run.promoted, lane.promoted) == ("b", None)
    assert [row.verdict for row in lane.standings] == ["reference", "faster"]


def test_every_config_visits_every_position_equally_often():
    seats = Counter(seat for turn in range(10) for seat in enumerate(balanced("abcde", turn)))
    assert len(seats) == 25
    assert set(seats.values()) == {2}


def test_a_confirmation_ends_even_if_the_race_holds_it_back_and_the_card_then_fails():
    race = {("b", n): [speed] for n, speed in enumerate([99.2, 101.0, 99.2, 101.0])}
    lost = {("b", n): ["rejected"] * 3 for n in range(7, 500)}
    bench = Bench({"a": 100, "b": 102}, 0.0001, script=race | lost)
    run = Run(field("a", "b"), bench, Policy(rounds=4))
    assert run.promoted is None
    assert 7 < len(run.evidence.rounds) < 20


@pytest.mark.parametrize("policy", [Policy(), Policy(rounds=2)])
def test_a_large_loss_that_a_round_or_two_would_prove_gets_them(policy):
    runs = [
        Run(field("old", "new"), Bench({"old": 100, "new": 40}, noise=0.15, seed=seed), policy)
        for seed in range(40)
    ]
    settled = [run for run in runs if run.evidence.rounds[-1].phase == "settle"]
    assert settled and all(run.verdicts["new"] == "slower" for run in runs)


def test_a_runner_up_must_clear_a_higher_bar_than_the_leader_that_was_tested_before_it():
    speeds = {"old": 100, "crash": 106, "second": 104}
    script = {("crash", 0): [130.0], ("crash", 1): [130.0], ("crash", 5): ["failed"]}
    script |= {("crash", 2): [103.0], ("crash", 3): [110.0], ("crash", 4): [106.0]}
    run = Run(field(*speeds), Bench(speeds, script=script), Policy(rounds=2))
    assert (run.promoted, run.lane.alpha) == ("second", pytest.approx(0.0013 / 2))


def test_a_challenger_that_was_lucky_in_the_race_is_not_rerun_into_a_record():
    """Both run at 57 or at 100. Only the challenger's usual speed counts as a dip."""
    script = {("new", number): [57.0, 100.0] if number > 1 else [100.0] for number in range(60)}
    run = Run(field("old", "new"), Bench({"old": 57, "new": 57}, script=script))
    assert run.reruns and run.promoted is None


def test_on_a_device_with_two_speeds_equal_configs_seldom_set_a_record():
    truth = Field([100.0] * 4, 0.023, two_speeds=True)
    cards = (Card(truth, str(seed)) for seed in range(60))
    ends = [climb(truth.evidence(), Policy(), card.execute, card)[1] for card in cards]
    assert sum(end.lanes[0].promoted is not None for end in ends) <= 1


def test_a_crash_in_a_settling_round_undoes_no_confirmation():
    evidence = field("base", "fast", "slow", held=False)
    speeds = {"base": 100, "fast": 200, "slow": 80}
    script = {("slow", 0): [70.0], ("slow", 1): [90.0]}
    calm = Run(evidence, Bench(speeds, script=script))
    settling = [round_.number for round_ in calm.evidence.rounds if round_.phase == "settle"]
    crashing = Bench(speeds, script=script | {("base", settling[0]): ["failed"]})
    assert calm.promoted == Run(evidence, crashing).promoted == "fast"
