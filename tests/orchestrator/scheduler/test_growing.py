"""Strategies add configs to an experiment while it runs. Speeds are synthetic."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from agents.builds.pinning import pin_bin
from agents.protocol.config import Point
from agents.protocol.models import ModelRequest
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator import api
from orchestrator.api.submission import read_spec, submit_plan
from orchestrator.decide.evidence import Situation
from orchestrator.decide.strategies import STRATEGIES, grid
from orchestrator.model.plan import BuildLayer, Layer, Plan, PlannedBuild, PlannedConfig, Policy
from orchestrator.model.proposals import Proposal
from orchestrator.scheduler.requests import enqueue
from orchestrator.spec.pin import pin_builds
from orchestrator.store import attempts, contests
from orchestrator.store.database import Store
from tests.support import climbing
from tests.support.lab import result_of, verdicts

CLIMBING = [sys.executable, "-m", climbing.__name__]
KEY = "an-invented-key-0123456789"
ROOT = Path(__file__).parents[3]


def submitted(lab, strategy, body="configs: {plain: {}}"):
    plan = pin_builds(read_spec(lab.spec(body)), (), Progress())
    return submit_plan(plan.model_copy(update={"strategy": strategy}))


def plan_by_hand(lab, **changes):
    source = pin_bin(lab.bin, Progress())
    layers = (Layer(build="main", model="target"),)
    parts = {
        "name": "by-hand",
        "devices": ("cpu",),
        "builds": {"main": PlannedBuild(layers=(BuildLayer(source=source),))},
        "models": {"target": ModelRequest(path=str(lab.folder / "target.gguf"))},
        "configs": (PlannedConfig(name="plain", baseline="plain", layers=layers, points=("w",)),),
        "points": (Point(name="w", suite="mixed", tokens=8, limit=2),),
        "policy": Policy(),
    }
    return Plan(**parts | changes)


def rows_of(experiment_id):
    with Store.open().read() as tx:
        own = contests.of_experiment(tx, experiment_id)
        return [row for contest in own for row in contests.configs_of(tx, contest.id)]


def timed(report):
    return [a for a in report.attempts if a.state == "ok" and a.phase != "check"]


def test_a_search_goes_on_across_a_kill_and_a_resume(any_database, lab, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "climbing", climbing.propose)
    experiment_id = submit_plan(plan_by_hand(lab, strategy="climbing"))

    killed = subprocess.run(["env", "KILLED_AT=1700", *CLIMBING, "resume"], cwd=ROOT, timeout=600)
    before = lab.report(experiment_id)
    assert killed.returncode == -9 and "at-1700" in {attempt.config for attempt in timed(before)}
    assert before.state == "running" and "at-1500" not in verdicts(before)
    subprocess.run([*CLIMBING, "resume"], cwd=ROOT, check=True, timeout=600)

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


def test_the_strategy_in_contributing_runs(lab, monkeypatch):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(), re.DOTALL)
    names = {
        "Situation": Situation,
        "Proposal": Proposal,
        "grid": grid,
        "standings": climbing.standings,
    }
    exec(code, names)
    monkeypatch.setitem(STRATEGIES, "threads", names["propose"])
    report = lab.drive(submit_plan(plan_by_hand(lab, strategy="threads")))
    assert report.state == "done" and list(verdicts(report))[:2] == ["plain", "2"]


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


def test_a_search_goes_on_past_configs_that_are_refused(lab, monkeypatch):
    def after_a_typo(situation):
        [plain] = grid.propose(replace(situation, configs=()))
        changes = [{"flags": {"thraeds": "1"}}, {"env": {"STAND_IN_TPS": "1500", "API_KEY": KEY}}]
        tries = [
            plain.model_copy(
                update={"name": f"try-{at}", "config": plain.config.model_copy(update=change)}
            )
            for at, change in enumerate(changes)
        ]
        tries.insert(1, plain.model_copy(update={"name": "nowhere", "points": ("x",)}))
        wide = plain.config.model_copy(update={"cards": 2})
        tries.insert(1, plain.model_copy(update={"name": "wide", "config": wide}))
        return [plain, *tries][: len(situation.configs) + 1]

    monkeypatch.setitem(STRATEGIES, "typo", after_a_typo)
    report = lab.drive(submitted(lab, "typo"))
    refused = dict.fromkeys(("try-0", "wide", "nowhere"), "invalid")
    assert verdicts(report) == {"plain": "reference", "try-1": "record"} | refused
    assert "some of these points: mixed" in result_of(report, "nowhere").reason
    assert KEY not in repr(rows_of(report.id)[-1].config)


def test_a_search_that_would_never_end_leaves_enough_of_the_budget_to_prove_its_best(
    lab, monkeypatch
):
    def endless(situation):
        [plain, fast] = grid.propose(replace(situation, configs=()))
        return [plain, fast, plain.model_copy(update={"name": f"twin-{len(situation.configs)}"})]

    monkeypatch.setitem(STRATEGIES, "endless", endless)
    # Each attempt is stored as ten seconds, so that the machine's speed has no say.
    add = attempts.add
    monkeypatch.setattr(
        attempts, "add", lambda tx, a: add(tx, a.model_copy(update={"duration_s": 10}))
    )
    spec = "budget: 400s\nconfigs: {plain: {}, fast: {env: {STAND_IN_TPS: 2000}}}"
    report = lab.drive(submitted(lab, "endless", spec))
    assert len(report.results) > 3 and verdicts(report)["fast"] == "record"


def test_a_rerun_by_hand_does_not_start_a_finished_search_again(lab, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "later", grid.propose)
    report = lab.drive(submitted(lab, "later"))
    monkeypatch.setitem(STRATEGIES, "later", climbing.propose)
    assert list(verdicts(lab.drive(api.rerun(report.attempts[0].id)))) == ["plain"]


def test_a_strategy_that_cannot_begin_fails_its_experiment_with_the_cause(lab, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "odd", lambda situation: [])
    report = lab.drive(submitted(lab, "odd"))
    assert report.state == "failed" and "found no config to begin with" in report.error


SECRET_LAYERS = (Layer(build="main", model="target", flags={"api-key": KEY}),)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"strategy": "odd"}, 'no strategy "odd". It has: grid'),
        ({"builds": {"main": PlannedBuild(layers=(BuildLayer(),))}}, "main has no source"),
        (
            {
                "configs": [
                    PlannedConfig(name="a", baseline="a", layers=SECRET_LAYERS, points=["w"])
                ]
            },
            "looks like a secret",
        ),
    ],
)
def test_a_bad_plan_is_refused_before_it_is_stored(lab, changes, words):
    with pytest.raises(InputError, match=words):
        submit_plan(plan_by_hand(lab, **changes))
    assert not api.current_status.or_empty().experiments
