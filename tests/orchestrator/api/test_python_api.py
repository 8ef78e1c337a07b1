"""`import paddock`, with no head up. The speeds are the stand-in server's, and synthetic."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import psutil
import pytest

import paddock
from orchestrator.api import waiting
from orchestrator.api.calls import make_store

SPEC = "rounds: 2\nconfigs: {plain: {}, slow: {env: {STAND_IN_TPS: 800}}}"


def test_waiting_runs_an_experiment_from_any_thread_and_leaves_this_process_as_it_was(
    lab, monkeypatch, capsys
):
    monkeypatch.chdir(lab.folder)
    experiment = paddock.submit(lab.spec(SPEC).name)
    assert (paddock.results().id, paddock.results().state) == (experiment, "queued")
    environment, children = dict(os.environ), psutil.Process().children()

    with pytest.raises(TimeoutError, match="Wait again"):
        paddock.wait(experiment, timeout_s=0)
    assert psutil.Process().children() == children
    with ThreadPoolExecutor() as threads:
        report = threads.submit(paddock.wait, experiment[:5], progress=True).result()

    assert [(r.config, r.verdict) for r in report.results] == [
        ("plain", "record"),
        ("slow", "slower"),
    ]
    assert experiment in capsys.readouterr().err
    assert dict(os.environ) == environment and not lab.servers()
    [record] = paddock.leaderboard(device="cpu", since=date.today(), runners_up=1)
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
