"""Strategies add configs to an experiment while it runs. Speeds are synthetic."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from agents.system.progress import Progress
from orchestrator import api
from orchestrator.api.submission import read_spec, submit_plan
from orchestrator.decide.strategies import STRATEGIES, grid
from orchestrator.scheduler.requests import enqueue
from orchestrator.spec.pin import pin_builds
from orchestrator.store import contests
from orchestrator.store.database import Store
from tests.support import climbing
from tests.support.lab import eventually, result_of, verdicts

CLIMBING = [sys.executable, "-m", climbing.__name__]
KEY = "an-invented-key-0123456789"
ROOT = Path(__file__).parents[3]


def submitted(lab, strategy, body="configs: {plain: {}}"):
    plan = pin_builds(read_spec(lab.spec(body)), (), Progress())
    return submit_plan(plan.model_copy(update={"strategy": strategy}), Progress())


def rows_of(experiment_id):
    with Store.open().read() as tx:
        own = contests.of_experiment(tx, experiment_id)
        return [row for contest in own for row in contests.configs_of(tx, contest.id)]


def timed(report):
    return [a for a in report.attempts if a.state == "ok" and a.phase != "check"]


def test_a_search_goes_on_across_a_kill_and_a_resume(any_database, lab):
    experiment_id = submitted(lab, "climbing")

    def has_tried_a_third():
        return any(a.config == "at-1700" for a in timed(lab.report(experiment_id)))

    with subprocess.Popen([*CLIMBING, "resume"], cwd=ROOT, stderr=subprocess.DEVNULL) as first:
        try:
            eventually(has_tried_a_third)
        finally:
            first.kill()
    before = lab.report(experiment_id)
    assert before.state == "running" and "at-1500" not in verdicts(before)
    subprocess.run([*CLIMBING, "resume"], cwd=ROOT, check=True, capture_output=True, timeout=600)

    report, rows = lab.report(experiment_id), rows_of(experiment_id)
    assert [row.name for row in rows] == ["plain", "at-1300", "at-1700", "at-2200", "at-1500"]
    assert [row.role for row in rows] == ["baseline", *["challenger"] * 4]
    assert {a.id for a in timed(before)} <= {a.id for a in report.attempts}
    for row in rows:
        assert min(a.round for a in report.attempts if a.config == row.name) == row.first_round
    best = result_of(report, "at-2200")
    assert (report.state, best.verdict, round(best.gain, 1)) == ("done", "record", 1.2)
    # The proof is made of rounds that the search never saw.
    assert min(pair.round for pair in best.evidence.pairs) >= rows[-1].first_round + 2
    assert [record.config for record in lab.records()] == ["at-2200"]
    assert api.report_data(experiment_id).spec_text == ""


def test_each_model_of_card_is_searched_on_its_own_hosts(lab, hosts, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "climbing", climbing.propose)
    hosts.join("one", "gfx906")
    hosts.join("two", "gfx906", "sm_89")
    lab.readers = hosts.cards["one"]
    with Store.open().write() as tx:
        plan = pin_builds(read_spec(lab.spec("configs: {plain: {}}")), (), Progress())
        experiment_id = enqueue(tx, plan.model_copy(update={"strategy": "climbing"}))

    report = hosts.finish(experiment_id)
    assert [result.config for result in report.results if result.verdict == "record"] == [
        "at-2200"
    ] * 2


def test_a_search_goes_on_past_a_config_that_is_refused(lab, monkeypatch):
    def after_a_typo(situation):
        [plain] = grid.propose(replace(situation, configs=()))
        changes = [{"flags": {"thraeds": "1"}}, {"env": {"STAND_IN_TPS": "1500", "API_KEY": KEY}}]
        tries = [
            plain.model_copy(
                update={"name": f"try-{at}", "config": plain.config.model_copy(update=change)}
            )
            for at, change in enumerate(changes)
        ]
        return [plain, *tries][: len(situation.configs) + 1]

    monkeypatch.setitem(STRATEGIES, "typo", after_a_typo)
    report = lab.drive(submitted(lab, "typo"))
    assert verdicts(report) == {"plain": "reference", "try-0": "invalid", "try-1": "record"}
    assert KEY not in repr(rows_of(report.id)[-1].config)


def test_the_budget_ends_a_search_that_would_never_end(lab, monkeypatch):
    def endless(situation):
        [plain] = grid.propose(replace(situation, configs=()))
        return [plain, plain.model_copy(update={"name": f"twin-{len(situation.configs)}"})]

    monkeypatch.setitem(STRATEGIES, "endless", endless)
    report = lab.drive(submitted(lab, "endless", "budget: 4s\nconfigs: {plain: {}}"))
    assert report.state == "done"


def elsewhere(situation):
    return [config.model_copy(update={"points": ("x",)}) for config in grid.propose(situation)]


@pytest.mark.parametrize(
    ("strategy", "words"),
    [
        (None, 'no strategy "odd". It has: grid'),
        (lambda situation: [], "found no config to begin with"),
        (elsewhere, "plain must run at some of these points: mixed"),
    ],
)
def test_a_strategy_that_cannot_begin_fails_its_experiment_with_the_cause(
    lab, monkeypatch, strategy, words
):
    if strategy:
        monkeypatch.setitem(STRATEGIES, "odd", strategy)
    report = lab.drive(submitted(lab, "odd"))
    assert report.state == "failed" and words in report.error
