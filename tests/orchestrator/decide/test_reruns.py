"""Dips and reruns, on simulated experiments and on real result files."""

import json
from dataclasses import replace

import pytest

from benchmarks.simulated_card import perform
from orchestrator.decide.ladder import advance
from orchestrator.decide.reruns import with_opponents
from orchestrator.decide.steps import Rerun, Supersede
from orchestrator.model.plan import Policy
from tests.orchestrator.decide.scripted import RACE, Bench, Run, curve, field

ONCE = Policy(rounds=1, promote=False)
DEPTHS = {("a", "d8192"): 75.8, ("a", "d12288"): 78.1, ("a", "d16384"): 75.4}
DUEL = {"old": 100, "new": 110}


def dips_in(samples):
    """The samples of one config, taken as its trials, that are rerun."""
    script = {("a", number): [sample] for number, sample in enumerate(samples)}
    evidence = field("a")
    bench = Bench({"a": sorted(samples)[len(samples) // 2]}, 0, script)
    policy = Policy(rounds=len(samples), promote=False)
    for number in range(len(samples)):
        step = replace(advance(field("a"), policy), number=number)
        evidence = perform(evidence, step, bench)
    run = Run(evidence, bench, policy)
    return [samples[number] for number in range(len(samples)) if len(run.trial("a", number)) > 1]


def llama_bench_rows(path):
    return [json.loads(line)["samples_ts"] for line in path.read_text().splitlines() if line]


def test_a_dip_on_a_depth_curve_is_rerun_superseded_and_still_shown():
    bench = Bench(DEPTHS, 0, {("a", 0): [{"d12288": 46.9}]})
    evidence = curve([8192, 12288, 16384])
    for _ in range(2):
        evidence = perform(evidence, advance(evidence, ONCE), bench)
    rulings = {ruling.lane: ruling for ruling in advance(evidence, ONCE).rulings}
    assert rulings["d12288"].reason == (
        "Reran a at depth 12288: 46.9 t/s against 75.8 and 75.4 beside it. The rerun gave 78.1."
    )
    assert [lane for lane, ruling in rulings.items() if ruling.dip] == ["d12288"]
    run = Run(evidence, bench, ONCE)
    assert run.trial("a", 0, "d12288") == [(46.9, False), (78.1, True)]
    assert run.trial("a", 0, "d8192") == [(75.8, True), (75.8, False)]


def test_a_dip_that_lucky_drafts_hide_is_told_in_steps():
    class LuckyDrafts(Bench):
        def measure(self, config, lane, line):
            return replace(super().measure(config, lane, line), value=100.0)

    bench = LuckyDrafts({"a": 50}, 0, {("a", 1): [30.0]})
    evidence = field("a")
    for _ in range(3):
        evidence = perform(evidence, advance(evidence, Policy(rounds=2)), bench)
    assert advance(evidence, Policy(rounds=2)).rulings[0].reason == (
        "Reran a: 100.0 t/s against 100.0 in its other round, with 40% fewer steps a second. "
        "The rerun gave 100.0."
    )


def test_a_dip_that_is_above_a_neighbour_in_tokens_is_told_in_steps():
    class PoorDraftsAtDepth(Bench):
        def measure(self, config, lane, line):
            found = super().measure(config, lane, line)
            return replace(found, value=40.0) if lane == "d16384" else found

    bench = PoorDraftsAtDepth(DEPTHS, 0, {("a", 0): [{"d12288": 46.9}]})
    evidence = curve([8192, 12288, 16384])
    for _ in range(2):
        evidence = perform(evidence, advance(evidence, ONCE), bench)
    [ruling] = [ruling for ruling in advance(evidence, ONCE).rulings if ruling.dip]
    assert "46.9 t/s against 75.8 and 40.0 beside it, with 38% fewer steps" in ruling.reason


def test_a_dip_that_comes_back_is_kept_and_not_rerun_in_later_rounds():
    script = {("a", 0): [{"d12288": 46.9}, {"d12288": 47.3}, {"d12288": 47.1}]}
    bench = Bench(DEPTHS | {("a", "d12288"): 47.0}, 0, script)
    run = Run(curve([8192, 12288, 16384]), bench, Policy(rounds=4))
    assert run.trial("a", 0, "d12288") == [(46.9, True), (47.3, False), (47.1, False)]
    assert len(run.reruns) == 2


@pytest.mark.parametrize(
    ("rerun", "news"),
    [
        (65.0, "a dipped again: 65.0 t/s against 100.0 in its other round."),
        ("rejected", "A guard rejected a: the script says so."),
    ],
)
def test_a_second_rerun_says_how_the_first_went(rerun, news):
    bench, evidence, said = Bench({"a": 100}, 0, {("a", 1): [60.0, rerun]}), field("a"), []
    while len(said) < 2:
        step = advance(evidence, Policy(rounds=2))
        said += [step.reason] if isinstance(step, Rerun) else []
        evidence = perform(evidence, step, bench)
    assert said == ["a dipped: 60.0 t/s against 100.0 in its other round.", news]


def test_a_decaying_curve_never_has_its_last_point_rerun_for_being_lowest():
    speeds = [78.1, 77.2, 75.8, 75.4, 73.1, 67.2, 71.3, 63.2]
    bench = Bench({("a", f"d{depth}"): speed for depth, speed in enumerate(speeds)}, 0)
    assert Run(curve(range(8)), bench, ONCE).reruns == []


def test_the_real_mi50_dip_is_the_only_one_among_its_siblings(shared_data):
    rows = llama_bench_rows(shared_data / "results/llama-bench/mi50-dip.txt")
    assert dips_in(rows[9]) == [pytest.approx(41.50, abs=0.01)]
    assert dips_in(rows[11]) == [pytest.approx(54.97, abs=0.01)]


def test_at_most_one_in_twenty_healthy_mi50_samples_is_rerun(shared_data):
    rows = llama_bench_rows(shared_data / "results/llama-bench/mi50-healthy.jsonl")
    assert sum(map(len, rows)) == 180
    assert sum(len(dips_in(row)) for row in rows) <= 9


def test_an_evenly_wide_spread_has_no_dip(shared_data):
    report = json.loads((shared_data / "results/llama-benchy/l40s-mtp4.json").read_text())
    assert dips_in(report["benchmarks"][0]["tg_throughput"]["values"]) == []


def test_poor_acceptance_at_a_normal_step_rate_is_no_dip():
    bench = Bench({"a": 100}, script={("a", 3): [60.0]})

    def steady_steps(*trial):
        attempt = bench(*trial)
        return replace(attempt, measurements=(replace(attempt.measurements[0], step_rate=30.0),))

    assert Run(field("a"), steady_steps, Policy(rounds=6)).reruns == []


@pytest.mark.parametrize(("victim", "opponent"), [("new", "old"), ("old", "new")])
@pytest.mark.parametrize("trouble", [60.0, "rejected"])
def test_either_side_of_a_duel_is_rerun_beside_the_other(victim, opponent, trouble):
    faster_first = [DUEL[opponent] + 0.2, DUEL[opponent] - 0.2]
    run = Run(
        field(*DUEL), Bench(DUEL, script={(victim, 3): [trouble], (opponent, 3): faster_first})
    )
    assert sorted(attempt.config for attempt in run.reruns) == ["new", "old"]
    assert [counts for _, counts in run.trial(opponent, 3)] == [False, True]
    assert run["new"].gain.value == pytest.approx(0.1, abs=0.01)


def test_a_pair_is_run_once_more_when_the_opponents_rerun_is_rejected():
    run = Run(
        field(*DUEL), Bench(DUEL, script={("new", 3): [60.0], ("old", 3): [None, "rejected"]})
    )
    last_two = {attempt.id for attempt in run.evidence.rounds[3].attempts[4:]}
    assert len(last_two) == 2
    assert last_two < set(run["new"].gain_attempts)


def test_a_dip_in_a_wide_race_is_rerun_alone_and_does_not_cost_the_record():
    speeds = DUEL | {"c": 105, "d": 90}
    run = Run(field(*speeds), Bench(speeds, script={("new", 0): [70.0]}))
    assert ([attempt.config for attempt in run.reruns], run.promoted) == (["new"], "new")


def test_a_card_that_rejects_everything_ends_the_experiment_with_the_guards_reason():
    script = {(config, number): ["rejected"] * 9 for config in DUEL for number in range(99)}
    run = Run(field(*DUEL, held=False), Bench(DUEL, script=script))
    assert (run.promoted, set(run.verdicts.values()), len(run.attempts)) == (None, {"invalid"}, 12)
    assert "the script says so" in run["new"].reason


def test_a_confirmation_whose_every_round_is_lost_is_given_up():
    script = {("new", number): ["rejected"] * 9 for number in range(2, 99)}
    run = Run(field(*DUEL), Bench(DUEL, script=script))
    assert (run.promoted, len(run.confirmations)) == (None, 4)


def test_a_config_that_keeps_dipping_when_the_others_do_not_is_unstable():
    speeds = {"a": 100, "b": 100, "c": 100}
    script = {("b", number): [70.0] for number in (2, 5, 7)}
    run = Run(field(*speeds), Bench(speeds, script=script), Policy(rounds=9, promote=False))
    assert [row.config for row in run.lane.standings if row.unstable] == ["b"]
    assert "3 of its 9 trials dipped" in run["b"].reason


def test_reruns_by_hand_cannot_improve_a_healthy_trial():
    bench = Bench(DUEL, script={("new", 2): [None, 150.0, 160.0, 170.0]})
    first = run = Run(field(*DUEL), bench)
    attempt = next(a.id for a in run.evidence.rounds[2].attempts if a.config == "new")
    for _ in range(3):
        rerun = with_opponents(run.evidence, attempt)
        assert len(rerun.attempts) == 2
        run = Run(perform(run.evidence, rerun, bench), bench)
    assert run.lane == first.lane
    assert [counts for _, counts in run.trial("new", 2)] == [True, False, False, False]


def test_a_rerun_by_hand_cannot_undo_a_dip_that_came_back_twice():
    bench = Bench({"a": 100}, script={("a", 4): [60.0, 61.0, 62.0, 100.0]})
    policy = Policy(rounds=5)
    evidence = Run(field("a"), bench, policy).evidence
    rerun = with_opponents(evidence, evidence.rounds[4].attempts[0].id)
    run = Run(perform(evidence, rerun, bench), bench, policy)
    assert run.trial("a", 4) == [(60, True), (61, False), (62, False), (100, False)]


def test_out_of_budget_a_known_dip_is_still_rerun_and_ruled_on():
    bench = Bench(DUEL, script={("new", 2): [60.0]})
    evidence = field(*DUEL)
    while not isinstance(step := advance(evidence, RACE), Rerun):
        evidence = perform(evidence, step, bench)
    assert advance(replace(evidence, out_of_budget=True), RACE) == step
    rerun = replace(perform(evidence, step, bench), out_of_budget=True)
    assert isinstance(advance(rerun, RACE), Supersede)
