"""Who runs what, where and when. Cards and speeds are synthetic."""

import pytest

from agents.service import agent
from agents.system.errors import InputError
from agents.system.progress import Progress
from agents.trial.rounds import prepare
from orchestrator import api
from orchestrator.api.submission import read_spec
from orchestrator.model import watched
from orchestrator.scheduler import leadership
from orchestrator.spec.pin import pin_builds
from tests.support.lab import verdicts
from tests.support.tiny_models import write_tiny_model

PLAIN = "devices: gfx906\npromotion: off\n"
STUCK = f"{PLAIN}rounds: 4\nbase: {{model: target, env: {{STAND_IN_FAULT: hang}}}}"


def cards_of_each_round(report):
    cards = {}
    for attempt in report.attempts:
        if attempt.state != "lost":
            cards.setdefault(attempt.round, set()).add(attempt.device)
    return cards


def test_cards_of_one_model_share_the_rounds_and_none_is_split(lab, hosts):
    hosts.join("one", "gfx906")
    hosts.join("two", "gfx906")

    report = hosts.finish(lab.submit(f"{PLAIN}rounds: 6\nconfigs: {{a: {{}}, b: {{}}}}"))

    cards = cards_of_each_round(report)
    assert [len(own) for own in cards.values()] == [1] * 6
    assert len(set.union(*cards.values())) == 2
    assert [result.trials for result in report.results] == [6, 6]


@pytest.mark.parametrize(("scope", "at_once"), [("host", 1), ("card", 2)])
def test_a_host_measures_one_trial_at_a_time_unless_it_allows_one_per_card(
    lab, hosts, scope, at_once
):
    hosts.join("one", "gfx906", "gfx906", one_trial_per=scope)
    lab.submit(STUCK)
    lab.submit(STUCK)

    hosts.until(lambda: len(lab.servers()) == at_once)
    for _ in range(5):
        hosts.step()

    assert len(hosts.given) == len(lab.servers()) == at_once


def test_it_waits_for_a_card_that_no_host_has_and_goes_on_when_one_joins(lab, hosts):
    hosts.join("one", "sm_89")
    experiment_id = lab.submit("devices: [gfx906, sm_89]\nrounds: 2")
    hosts.until(lab.records)
    hosts.step()
    waiting = hosts.status(experiment_id)
    assert (waiting.state, waiting.waiting) == ("running", "no host has gfx906")

    hosts.join("two", "gfx906")

    assert hosts.finish(experiment_id).state == "done"
    assert {record.device for record in lab.records()} == {"Synthetic L4", "Synthetic MI50"}


def test_priority_goes_first_and_a_short_experiment_overtakes_a_long_one(lab, hosts):
    hosts.join("one", "gfx906")
    long = lab.submit(f"{PLAIN}rounds: 20")
    hosts.until(lambda: len(hosts.given) == 3)
    short = lab.submit(f"{PLAIN}rounds: 2")
    urgent = lab.submit(f"{PLAIN}rounds: 5\npriority: 5")

    hosts.until(lambda: hosts.status(short).waiting == f"one is busy with {urgent}")
    hosts.finish(short)

    order = [experiment_id for experiment_id, _ in hosts.given]
    assert order[3:9] == [urgent] * 5 + [short]
    assert hosts.status(long).state == "running"


def test_a_trial_on_two_cards_is_not_starved_by_trials_on_one(lab, hosts):
    hosts.join("one", "gfx906", "gfx906")
    narrow = [lab.submit(f"{PLAIN}rounds: 30") for _ in range(2)]
    hosts.until(lambda: len(hosts.given) >= 3)

    hosts.finish(lab.submit(f"{PLAIN}rounds: 2\npriority: 9\nbase: {{model: target, cards: 2}}"))

    assert [hosts.status(each).state for each in narrow] == ["running", "running"]


def test_a_drained_host_is_not_said_to_be_missing(lab, hosts):
    hosts.join("one", "gfx906")
    named, unnamed = lab.submit(PLAIN), lab.submit("devices: []")
    api.drain("one")
    drained = "one is drained (`paddock undrain one` puts it back)"
    assert hosts.status(named).waiting == f"it needs gfx906, and {drained}"
    assert hosts.status(unnamed).waiting == drained
    assert api.why_no_card("one") == f"it needs one, and {drained}"
    assert api.why_no_card("two") == "no host has two"


def test_a_drained_host_finishes_its_round_and_gets_no_more(lab, hosts):
    hosts.join("one", "gfx906")
    experiment_id = lab.submit(f"{PLAIN}rounds: 2\nconfigs: {{a: {{}}, b: {{}}}}")
    hosts.until(lambda: hosts.given)

    assert api.drain("one") is True
    hosts.until_it_waits(experiment_id, "one is drained")

    assert [attempt.state for attempt in lab.report().attempts] == ["ok", "ok"]
    assert api.current_status().hosts[0].state == "drained"
    api.undrain("one")
    assert hosts.finish(experiment_id).state == "done"
    with pytest.raises(InputError, match="The hosts are one"):
        api.drain("uno")


def test_cancelling_frees_the_card_for_the_next_experiment(lab, hosts):
    hosts.join("one", "gfx906")
    stuck = lab.submit(STUCK)
    hosts.until(lab.servers)

    api.cancel(stuck)

    assert hosts.finish(lab.submit(f"{PLAIN}rounds: 2")).state == "done"
    assert [attempt.state for attempt in lab.report(stuck).attempts] == ["lost"]


def test_each_host_uses_its_own_copy_of_a_model_and_one_that_differs_is_left_out(lab, hosts):
    for name, seed in (("one", 1), ("two", 2)):
        (lab.folder / f"{name}-models").mkdir()
        write_tiny_model(lab.folder / f"{name}-models/own.gguf", seed=seed)
        hosts.join(name, "gfx906", model_folders=(lab.folder / f"{name}-models",))

    report = hosts.finish(lab.submit(f"{PLAIN}rounds: 6\nmodels: {{target: {{path: own.gguf}}}}"))

    assert report.state == "done"
    assert len({attempt.device for attempt in report.attempts}) == 1


def test_a_config_is_not_refused_while_another_host_can_run_it(lab, hosts):
    (lab.folder / "models").mkdir()
    write_tiny_model(lab.folder / "models/own.gguf")
    hosts.join("lacks", "gfx906")
    hosts.join("owns", "gfx906", model_folders=(lab.folder / "models",))

    experiment_id = lab.submit("devices: gfx906\nmodels: {target: {path: own.gguf}}")
    hosts.dispatcher.tend()
    hosts.drop_off("owns")
    hosts.until_it_waits(experiment_id, "lacks can't run")
    assert "owns is away" in hosts.status(experiment_id).waiting
    hosts.step()

    hosts.silent.clear()

    assert verdicts(hosts.finish(experiment_id)) == {"base": "record"}


def test_two_schedulers_on_one_store_cannot_both_act(any_database, lab, hosts, monkeypatch):
    hosts.join("one", "gfx906")
    experiment_id = lab.submit(PLAIN)
    # As from another machine, where the first one's lock file means nothing.
    monkeypatch.setattr(leadership, "spool_folder", lambda store: lab.folder / "elsewhere")
    monkeypatch.setattr(leadership, "SILENCE_S", 0.5)
    waits = []

    def first_one_lives_a_while(activity):
        waits.append(activity.label)
        if len(waits) == 1:
            with hosts.leadership.write():
                pass

    with leadership.take_leadership(
        hosts.store, None, Progress(first_one_lives_a_while), "other:7710"
    ):
        with pytest.raises(leadership.LeadershipLost):
            hosts.step()
        assert len(waits) == 2
        assert (lab.report(experiment_id).state, hosts.given) == ("queued", [])


def test_a_watch_stops_its_build_for_anyone_else_and_takes_no_card_until_they_end(
    lab, hosts, monkeypatch
):
    builds = []

    def endless_at_first(work, *arguments):
        builds.append(work)
        if len(builds) == 1:
            arguments[-1].sleep(600)
        return prepare(work, *arguments)

    monkeypatch.setattr(agent, "prepare", endless_at_first)
    hosts.join("one", "gfx906", "sm_89", one_trial_per="host")
    plan = pin_builds(read_spec(lab.spec(f"{PLAIN}rounds: 1")), (), Progress())
    own = api.enqueue.on(hosts.store, plan.model_copy(update={"priority": watched.PRIORITY}))
    hosts.until(lambda: builds)
    theirs = lab.submit("devices: sm_89\npromotion: off\nrounds: 2")

    assert hosts.finish(own).state == "done"
    assert [experiment_id for experiment_id, _ in hosts.given] == [theirs, theirs, own]
