"""`import paddock`, with no head up. The speeds are the stand-in server's, and synthetic."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import psutil
import pytest

import paddock
from orchestrator.api import waiting
from orchestrator.api.calls import make_store
from orchestrator.store import experiments
from orchestrator.store.database import Store
from tests.agents.builds.tiny_project import commit, git, repository, saying

SPEC = "rounds: 2\nconfigs: {plain: {}, slow: {env: {STAND_IN_TPS: 800}}}"


def test_waiting_runs_an_experiment_from_any_thread_and_leaves_this_process_as_it_was(
    lab, monkeypatch, capsys
):
    monkeypatch.chdir(lab.folder)
    day_begun = date.today()
    experiment = paddock.submit(lab.spec(SPEC).name)
    assert (paddock.results().id, paddock.results().state) == (experiment, "queued")
    environment, children = dict(os.environ), psutil.Process().children()

    with pytest.raises(TimeoutError, match="Wait again"):
        paddock.wait(experiment, timeout_s=0)
    assert not set(psutil.Process().children()) - set(children)
    with ThreadPoolExecutor() as threads:
        report = threads.submit(paddock.wait, experiment[:5], progress=True).result()

    assert [(r.config, r.verdict) for r in report.results] == [
        ("plain", "record"),
        ("slow", "slower"),
    ]
    assert experiment in capsys.readouterr().err
    assert dict(os.environ) == environment and not lab.servers()
    [record] = paddock.leaderboard(device="cpu", since=day_begun, runners_up=1)
    assert (record.value, record.runners_up[0].config) == (report.results[0].value, "slow")
    assert paddock.history("mixed").holder == record.record_id
    assert paddock.diff("plain", "slow").figures[0].gain == report.results[1].gain
    assert paddock.wait(experiment, timeout_s=0) == report


def test_a_run_that_can_not_start_raises_its_cause(lab):
    experiment = paddock.submit(lab.spec(SPEC))
    lab.host("gaurds: {}")
    with pytest.raises(paddock.PaddockError, match=r"(?s)stopped early.*gaurds"):
        paddock.wait(experiment)


def test_with_a_head_up_waiting_only_watches(lab, monkeypatch):
    experiment = paddock.submit(lab.spec(SPEC))
    monkeypatch.setattr(waiting, "head_is_up", lambda: True)
    with pytest.raises(TimeoutError, match="goes on in the cluster"):
        paddock.wait(experiment, timeout_s=0.1)
    assert paddock.results(experiment).state == "queued"


def test_bad_input_is_an_input_error(lab):
    make_store()
    with pytest.raises(paddock.InputError, match=r"absent\.yaml"):
        paddock.submit("absent.yaml")
    with pytest.raises(paddock.InputError, match='no experiment "x0"'):
        paddock.wait("x0")


def stored(experiment_id):
    with Store.open().read() as tx:
        return experiments.get(tx, experiment_id).plan


def test_a_mapping_is_the_spec_that_its_file_would_be(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    body = "promotion: off\nconfigs: {a: {flags: {fa: on, jinja: true}, sweep: {threads: [1, 2]}}}"
    spec = {
        "builds": {"main": {"bin": lab.bin}},
        "models": {"target": {"path": "target.gguf"}, "drafter": {"path": "drafter.gguf"}},
        "configs": {"a": {"flags": {"fa": "on", "jinja": True}, "sweep": {"threads": range(1, 3)}}},
        "base": {"model": "target"},
        "workloads": {"mixed": {"suite": "mixed", "tokens": 8, "limit": 2}},
        "devices": "cpu",
        "canary": False,
        "promotion": "off",
    }
    ours, theirs = (stored(paddock.submit(each)) for each in (spec, lab.spec(body)))
    assert ours.model_dump() == theirs.model_dump()
    for wrong, message in [
        (spec | {"ronds": 2}, 'ronds: unknown key. Did you mean "rounds"'),
        (spec | {"devices": [object()]}, "devices.0: must be text"),
        ([spec], "path or a mapping, not list"),
    ]:
        with pytest.raises(paddock.InputError, match=message):
            paddock.submit(wrong)


def test_tune_compare_and_bisect_queue_what_their_commands_do(lab, monkeypatch, command):
    monkeypatch.chdir(lab.folder)
    monkeypatch.setattr(paddock, "wait", lambda queued, timeout_s, progress: stored(queued))
    good = git(origin := repository(lab.folder / "origin"), "rev-parse", "HEAD")
    commit(origin, saying("two"))
    shared = {"model": "target.gguf", "devices": "cpu"}
    for plan, words in [
        (paddock.tune(bin=lab.bin, context=2048, **shared), "tune --bin stand-in --context 2048"),
        (
            paddock.compare(lab.bin, "origin", rounds=2, **shared),
            "compare stand-in origin --rounds 2",
        ),
        (
            paddock.bisect(good, "master", git=origin, **shared),
            f"bisect {good} master --git origin",
        ),
    ]:
        text = command(*words.split(), "target.gguf", "--devices", "cpu", "--print-spec")
        (lab.folder / "printed.yaml").write_text(text)
        assert plan == stored(paddock.submit("printed.yaml"))
