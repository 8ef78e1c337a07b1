"""One contest on two cards of a model, and attempts that were ruled lost."""

from datetime import timedelta

import pytest

from orchestrator.decide.ladder import round_ahead
from orchestrator.evidence.contest import evidence_of
from orchestrator.scheduler.steps import carry_out
from orchestrator.scheduler.trials import trials_of
from orchestrator.store import attempts, contests, history, rounds
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.replay import Replay, Reply, tables
from tests.support.lab import result_of

PAIR = """
configs:
  plain: {}
  dflash: {draft: drafter, flags: {spec-type: draft-simple}}
canary: on
"""
TWO = (("sm_89", 2),)


def load(tx, experiment_id):
    tx.flush()
    return history.load(tx, contests.of_experiment(tx, experiment_id)[0].id)


def open_rounds(tx, replay, experiment_id):
    """Every round that can start at once, each as its runs and their trials."""
    while True:
        past = load(tx, experiment_id)
        if not (step := round_ahead(evidence_of(past), past.experiment.plan.policy)):
            break
        carry_out(tx, past, step, [replay.groups[0][step.number % 2].id])
    by_round = [[run for run in past.runs if run.round is round_] for round_ in past.rounds]
    return [list(zip(runs, trials_of(tx, past, runs), strict=True)) for runs in by_round]


@pytest.mark.parametrize(
    ("workload", "same"), [("{prompts: [a, b], tokens: 64}", True), ("{suite: mixed}", False)]
)
def test_a_slightly_slower_card_is_shown_and_is_no_dip(lab, on_terminal, workload, same):
    def reply(asked):
        return (60.0 if asked.config == "dflash" else 30.0) * (0.95 if asked.round % 2 else 1)

    spec = PAIR + f"workloads: {{own: {workload}}}\nrounds: 4\npromotion: off"
    report = Replay(lab, reply, cards=TWO, noise=0.001).run(spec)
    on_terminal(report)

    assert sum(a.phase == "race" for a in report.attempts) == 8 and not report.notes
    for agreement in report.studies.card_agreement:
        assert agreement.speed == pytest.approx(-0.05, abs=0.004)
        assert agreement.same_prompts == same
    _, on_a, on_b, *_ = tables(report, "Two cards")[0]["dflash"]
    assert on_a == on_b and float(on_a) == pytest.approx(0.6, abs=0.03)


@pytest.mark.parametrize(("policy", "count"), [("rounds: 5", 5), ("", 2)])
def test_rounds_that_start_at_once_leave_the_checks_to_the_first(lab, policy, count):
    replay = Replay(lab, lambda asked: 50.0, cards=TWO)
    experiment_id = replay.start(PAIR + policy)
    with Store.open().write() as tx:
        first, *later = open_rounds(tx, replay, experiment_id)
    assert 1 + len(later) == count
    assert all(trial.canary_repeats and trial.transcribe_at for _, trial in first)
    assert not any(t.canary_repeats or t.transcribe_at for round_ in later for _, t in round_)
    assert [run.config.name for run, _ in later[0]] == ["dflash", "plain"]


def test_a_late_result_of_a_lost_attempt_counts_nowhere(lab):
    replay = Replay(lab, lambda asked: 50.0, cards=TWO)
    late = Replay(lab, lambda asked: Reply(500.0, looped=True), splits=lambda *_: 3, gap_nats=9)
    experiment_id = replay.start(PAIR + "rounds: 2")
    with Store.open().write() as tx:
        first, _ = open_rounds(tx, replay, experiment_id)
        for run, _ in first:
            attempts.rule(tx, run.id, "lost", "Its host went away.")
            rounds.assign(tx, run.assignment.trial_id, run.assignment.position)
        attempts.add(tx, late.attempt(*first[1], replay.groups[0][0]))
    report = replay.finish(experiment_id)

    lost = [attempt for attempt in report.attempts if attempt.state == "lost"]
    assert {a.config: a.started_at is None for a in lost} == {"plain": True, "dflash": False}
    result = result_of(report, "dflash")
    assert result.value == pytest.approx(50, rel=0.01) and result.trials == 2
    assert not result.alarm and not report.studies.loops
    assert sum(trial.canary_repeats for _, trial in replay.trials) == 2


@pytest.mark.parametrize(("card", "pause_min", "pairs"), [(0, 0, 2), (1, 0, 1), (0, 60, 1)])
def test_trials_pair_only_on_one_card_with_no_break_between_them(lab, card, pause_min, pairs):
    """All the while, the other round keeps the experiment busy."""
    replay = Replay(lab, lambda asked: 50.0, cards=TWO)
    experiment_id = replay.start(PAIR + "rounds: 2\npromotion: off")
    cards = replay.groups[0]
    with Store.open().write() as tx:
        (plain, dflash), other_round = open_rounds(tx, replay, experiment_id)
        for trial in other_round:
            long = replay.attempt(*trial, cards[1]).model_copy(update={"duration_s": 7200})
            attempts.add(tx, long)
        attempts.add(tx, replay.attempt(*plain, cards[0]))
        replay.clock += timedelta(minutes=pause_min)
        attempts.add(tx, replay.attempt(*dflash, cards[card]))
    assert len(result_of(replay.finish(experiment_id), "dflash").evidence.pairs) == pairs
