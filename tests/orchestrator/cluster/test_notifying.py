"""Notices reach a real listener through Apprise. The experiments are synthetic."""

import time
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import pytest

from agents.service.agent import Agent
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.cli import following
from orchestrator.cluster import notifying, undelivered
from orchestrator.cluster.notifying import Notifier
from orchestrator.results.notices import Notice
from orchestrator.scheduler.leadership import current_leader, take_leadership
from orchestrator.spec.load import load_host_settings
from orchestrator.store import experiments
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.replay import Replay
from tests.orchestrator.results.studies.test_bisection import bisected
from tests.support.awkward import private_parts
from tests.support.lab import eventually
from tests.support.notice_listener import PASSWORD, listening

RACE = "name: race\nconfigs: {plain: {}, quick: {flags: {threads: 2}}}"
HEAD = "127.0.0.1:1"


@pytest.fixture
def listener():
    with listening() as listener:
        yield listener


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """For retries. It stands still, but that a sleep moves it on."""
    clock = SimpleNamespace(at=1e9, time=lambda: clock.at, monotonic=time.monotonic)
    clock.sleep = lambda seconds: setattr(clock, "at", clock.at + seconds)
    for module in (notifying, undelivered):
        monkeypatch.setattr(module, "time", clock)
    return clock


@contextmanager
def as_a_run():
    warnings = []
    notifier = Notifier(Store.open(), warnings.append)
    with notifier.sending_after(), notifier.collecting():
        yield warnings


def race(lab):
    return Replay(lab, lambda asked: 60 if asked.config == "quick" else 50, noise=1e-6).run(RACE)


def end(lab, state="failed", error="No card."):
    experiment_id = lab.submit("name: short")
    with Store.open().write() as tx:
        experiments.change_state(tx, experiment_id, ["queued"], state, error)
    return experiment_id


def queue_for(watch, monkeypatch):
    add = experiments.add

    def marked(tx, plan, *more):
        return add(tx, plan.model_copy(update={"watch": watch}), *more)

    monkeypatch.setattr(experiments, "add", marked)


def test_each_address_gets_its_events_once(lab, listener):
    end(lab)
    lab.host(f"""
        notify:
          - {listener.url("all")}
          - {{url: "{listener.url("records")}", events: record}}
          - {{url: "{listener.url("drops")}", events: [regression]}}
    """)
    with as_a_run() as warnings:
        report = race(lab)
        end(lab, "cancelled")
    with as_a_run():
        pass
    assert listener.titles("all") == ["New record", "Experiment finished"]
    assert listener.titles("records") == ["New record"]
    assert listener.titles("drops") == warnings == []
    record, finished = (notice["message"].splitlines() for notice in listener.heard["all"])
    assert record[0].startswith("quick runs target on ")
    assert record[0].endswith(" at 60.0 t/s, +20.0% over plain.")
    assert finished[0] == f"race: {report.conclusion}"
    assert record[1:] == finished[1:] == [f"paddock show {report.id}"]


@pytest.mark.parametrize(
    ("speed", "watch", "title"),
    [
        (80, None, "Regression"),
        (120, None, "Experiment finished"),
        (100, "w1", None),
    ],
)
def test_only_a_bisected_drop_is_a_regression(lab, listener, monkeypatch, speed, watch, title):
    lab.host(f"""
        notify:
          - {listener.url("all")}
          - {{url: "{listener.url("drops")}", events: [regression]}}
    """)
    queue_for(watch, monkeypatch)
    with as_a_run():
        report = bisected(lab, lambda at, _: speed if at >= 16 else 100)
    assert listener.titles("all") == ([title] if title else [])
    assert listener.titles("drops") == ([title] if title == "Regression" else [])
    for notice in listener.heard.get("drops", ()):
        assert "(Change 16) makes it slower" in notice["message"]
        assert notice["message"].endswith(f"paddock show {report.id}")


def test_a_watchs_check_is_news_only_for_its_record(lab, listener, monkeypatch):
    lab.host(f"notify: {listener.url('all')}")
    queue_for("w1", monkeypatch)
    with as_a_run():
        race(lab)
        end(lab)
    assert listener.titles("all") == ["New record"]


def test_a_run_sends_once_it_has_let_go_and_outlives_a_refusal(lab, listener, command, monkeypatch):
    lab.host(f"notify: ['{listener.url('refusing')}', '{listener.url('good')}']")
    monkeypatch.setattr(following, "embedded_agent", lambda *given: nullcontext(Agent(*given)))
    leaders, deliver = [], Notifier._deliver

    def watched(*arguments):
        with Store.open().read() as tx:
            leaders.append(current_leader(tx))
        deliver(*arguments)

    monkeypatch.setattr(Notifier, "_deliver", watched)
    command("run", lab.spec("rounds: 1\npromotion: off"))
    assert listener.titles("good") == ["Experiment finished"]
    assert listener.titles("refusing") == ["Experiment finished"] * 3
    assert leaders == [None, None]
    assert PASSWORD not in load_host_settings().model_dump_json()


def test_what_is_not_committed_is_not_told_and_ctrl_c_loses_nothing(lab, listener):
    lab.host(f"notify: {listener.url('all')}")
    with pytest.raises(KeyboardInterrupt), as_a_run():
        told, undone = end(lab), lab.submit("name: undone")
        with Store.open().write() as tx:
            experiments.change_state(tx, undone, ["queued"], "failed", "Never.")
            raise KeyboardInterrupt
    [notice] = listener.heard["all"]
    assert notice["message"] == f"short: No card.\npaddock show {told}"


def test_bad_addresses_are_named_without_their_urls(lab, listener, caplog):
    lab.host(f"notify:\n- {listener.url('refusing')}\n- {listener.url('moved')}")
    caplog.set_level("WARNING")
    with as_a_run() as warnings:
        end(lab)
    first, second = sorted(warnings)
    assert "host.yaml:3: notify[0]" in first and "host.yaml:4: notify[1]" in second
    assert "127.0.0.1" not in first + second + caplog.text
    assert set(listener.heard) == {"refusing", "moved"}
    assert [kept.partition(", ")[2] for kept in notifying.last_failures()] == [first, second]
    lab.host(f"notify: {listener.url('good')}")
    with as_a_run():
        end(lab)
    assert notifying.last_failures() == []


def test_a_head_tells_beside_a_stuck_address_and_only_its_own_news(lab, listener, monkeypatch):
    lab.host(f"notify: ['{listener.url('stuck')}?rto=600', '{listener.url('good')}']")
    monkeypatch.setattr(notifying, "_LOOK_EVERY_S", 0.01)
    monkeypatch.setattr(notifying, "_LAST_WAIT_S", 0)
    store, warnings = Store.open(), []
    with take_leadership(store, None, Progress()), Notifier(store, print).beside_head(HEAD):
        end(lab)
    with (
        take_leadership(store, None, Progress(), HEAD),
        Notifier(store, warnings.append).beside_head(HEAD),
    ):
        first = end(lab)
        eventually(lambda: listener.titles("good") and listener.titles("stuck"))
        last = end(lab)
    eventually(lambda: len(listener.titles("good")) > 1)
    assert [notice["message"].split()[-1] for notice in listener.heard["good"]] == [first, last]
    assert any("notify[0]) is too slow" in warning for warning in warnings)


def test_a_head_tells_an_address_that_was_down_for_a_minute(lab, listener, clock, monkeypatch):
    lab.host(f"notify: ['{listener.url('away')}', '{listener.url('good')}']")
    monkeypatch.setattr(notifying, "_LOOK_EVERY_S", 0.01)
    listener.down.add("away")
    store, warnings = Store.open(), []
    with (
        take_leadership(store, None, Progress(), HEAD),
        Notifier(store, warnings.append).beside_head(HEAD),
    ):
        end(lab)
        eventually(lambda: warnings)
        listener.down.clear()
        clock.sleep(60)
        eventually(lambda: listener.titles("away"))
    assert listener.titles("away") == listener.titles("good") == ["Experiment failed"]
    assert "has now got" in warnings[-1] and notifying.last_failures() == []


@pytest.mark.parametrize(("hours", "titles"), [(1, ["Experiment failed"]), (25, [])])
def test_a_later_run_sends_what_one_could_not_within_a_day(lab, listener, clock, hours, titles):
    lab.host(f"notify: {listener.url('away')}")
    listener.down.add("away")
    with as_a_run():
        end(lab)
    listener.down.clear()
    for _ in range(2):
        clock.sleep(hours * 3600)
        with as_a_run():
            pass
    assert listener.titles("away") == titles


def test_a_notice_is_given_up_after_some_dozens_of_tries(tmp_path, clock):
    kept, began = undelivered.Undelivered(tmp_path / "kept"), clock.at
    notice, tries = Notice(frozenset({"record"}), "New record", ""), 1
    while kept.keep(notice, began) and tries < 100:
        assert kept.take_due() is None
        clock.at, tries = kept.next_due_at(), tries + 1
        assert kept.take_due().notice == notice
    assert 30 < tries < 40 and kept.next_due_at() is None


def test_what_may_have_arrived_is_not_sent_twice(lab, listener):
    topics = f"ntfy://127.0.0.1:{listener.server_port}/good/away"
    lab.host(f"notify: ['{listener.url('stuck')}?rto=0.1', '{topics}']")
    listener.down.add("away")
    with as_a_run() as warnings:
        end(lab)
    eventually(lambda: listener.titles("stuck"))
    assert listener.titles("stuck") == listener.titles("good") == ["Experiment failed"]
    assert ["will not be sent again" in warning for warning in warnings] == [True, True]


def test_a_users_text_stays_text(lab, listener):
    lab.host(f"notify: {listener.url('all')}?format=html")
    with as_a_run():
        end(lab, error="<b>@everyone</b>\x1b[2J in /home/ada/x")
    text = listener.heard["all"][0]["message"]
    assert "&lt;b&gt;" in text and "everyone" in text
    assert "@everyone" not in text and "\x1b" not in text and private_parts(text) == []


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("notify: nosuch://me:{0}@127.0.0.1", r"notify\[0\]: Apprise can't use this URL"),
        ("notify: me:{0}@127.0.0.1", "Apprise can't use this URL"),
        ("notify: {{url: 'json://me:{0}@127.0.0.1', events: [records]}}", 'mean "record"'),
        ("notify: {{'json://me:{0}@127.0.0.1': [record]}}", "unknown key"),
        ("services: ['json://me:{0}@127.0.0.1']", "must be a mapping"),
    ],
)
def test_a_wrong_setting_is_refused_without_its_password(lab, command, written, said):
    lab.host(written.format(PASSWORD))
    for arguments in (["doctor"], ["run", lab.spec("")]):
        with pytest.raises(InputError, match=said) as refusal:
            command(*arguments)
        assert "hunter2" not in str(refusal.value)
    with Store.open().read() as tx:
        assert not experiments.unfinished_states(tx, None)
