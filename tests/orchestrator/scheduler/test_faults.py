"""The real scheduler, agent and store, with the stand-in server: every speed is synthetic."""

import json

import pytest

from agents.devices.discovery import discover
from agents.protocol.orders import Inventory, News, PrepareJob
from agents.service.agent import Agent
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from agents.trial.spool import Spool
from agents.workloads.canary import TASKS
from orchestrator.api import current_status
from orchestrator.scheduler import requests
from orchestrator.scheduler.dispatch import Dispatcher
from orchestrator.scheduler.leadership import spool_folder, take_leadership
from orchestrator.scheduler.observer import Observer
from orchestrator.spec.load import load_host_settings
from orchestrator.store import experiments
from orchestrator.store.database import Store
from tests.agents.builds import tiny_project
from tests.support.lab import in_this_process, result_of, verdicts
from tests.support.synthetic_cards import THERMAL, SyntheticCard, at
from tests.support.tiny_models import write_tiny_model


class After(Observer):
    """Does something once so many attempts are stored."""

    def __init__(self, count, action):
        self.count, self.action = count, action

    def attempted(self, attempt):
        self.count -= 1
        if self.count == 0:
            self.action()


def interrupt():
    raise KeyboardInterrupt


def with_dips(lab, *factors):
    (lab.folder / "dips").write_text(" ".join(map(str, factors)))
    dipping = f"{{env: {{STAND_IN_TPS: 900, STAND_IN_DIPS: {lab.folder / 'dips'}}}}}"
    return f"rounds: 5\nconfigs: {{plain: {{}}, other: {dipping}}}"


def test_a_config_that_fails_is_invalid_with_its_cause_and_the_rest_go_on(lab):
    report = lab.run(
        """
        rounds: 2
        configs:
          plain: {}
          crash: {env: {STAND_IN_FAULT: segfault}}
          oom: {env: {STAND_IN_FAULT: out_of_memory_after_health}}
          flag: {flags: {thraeds: 2}}
          lazy: {draft: drafter, env: {STAND_IN_FAULT: never_drafts}}
        """
    )

    assert report.state == "done"
    causes = {
        "crash": "signal 11",
        "oom": "Out of memory",
        "flag": 'Did you mean "threads"',
        "lazy": "never drafted",
    }
    assert verdicts(report) == {"plain": "record"} | dict.fromkeys(causes, "invalid")
    for config, words in causes.items():
        assert words in result_of(report, config).reason
    # Out of memory is a verdict on the config, not a reason to try again.
    assert [attempt.config for attempt in report.attempts].count("oom") == 1


def test_a_failed_experiment_can_be_resumed_once_its_cause_is_put_right(lab):
    experiment_id = lab.submit("rounds: 2")
    (lab.folder / "target.gguf").rename(lab.folder / "away.gguf")
    report = lab.drive(experiment_id)
    assert (report.state, verdicts(report)) == ("failed", {"base": "invalid"})
    assert "target.gguf" in report.error

    (lab.folder / "away.gguf").rename(lab.folder / "target.gguf")
    with Store.open().write() as tx:
        requests.reopen(tx, experiments.get(tx, experiment_id))

    assert verdicts(lab.drive(experiment_id)) == {"base": "record"}


def test_weights_that_change_are_never_measured_and_stop_the_run_until_they_are_back(lab):
    experiment_id = lab.submit("rounds: 3")
    with pytest.raises(KeyboardInterrupt):
        lab.drive(experiment_id, After(1, interrupt))
    write_tiny_model(lab.folder / "target.gguf", seed=9)

    with pytest.raises(PaddockError, match=r"(?s)target.gguf.*paddock resume"):
        lab.drive(experiment_id)

    assert [attempt.state for attempt in lab.report().attempts].count("ok") == 1
    write_tiny_model(lab.folder / "target.gguf")
    assert result_of(lab.drive(experiment_id), "base").trials == 3


def test_a_result_that_only_reached_the_spool_is_stored_and_not_run_again(lab, monkeypatch):
    experiment_id = lab.submit("rounds: 2")
    real_poll = Agent.poll

    def poll_that_never_delivers(agent, *arguments):
        news = real_poll(agent, *arguments)
        if news.attempts:
            raise PaddockError("the store is away")
        return news

    with monkeypatch.context() as patch, pytest.raises(PaddockError, match="away"):
        patch.setattr(Agent, "poll", poll_that_never_delivers)
        lab.drive(experiment_id)
    [spooled] = Spool(spool_folder(Store.open())).waiting()
    assert lab.report().attempts == ()

    report = lab.drive(experiment_id)

    assert [attempt.state for attempt in report.attempts] == ["ok", "ok"]
    assert report.attempts[0].id == spooled.id
    assert Spool(spool_folder(Store.open())).is_empty()


def test_cancelling_stops_the_server_and_keeps_what_was_measured(lab):
    experiment_id = lab.submit("rounds: 2\nconfigs: {a: {}, stuck: {env: {STAND_IN_FAULT: hang}}}")
    report = lab.drive(experiment_id, After(1, lambda: lab.paddock("cancel", experiment_id)))
    assert report.state == "cancelled"
    assert [attempt.state for attempt in report.attempts] == ["ok", "lost"]
    assert not lab.servers() and not lab.records()


def test_out_of_budget_is_undecided_and_promotes_no_challenger(lab):
    report = lab.run("budget: 0.001s\nconfigs: {plain: {}, fast: {env: {STAND_IN_TPS: 2000}}}")
    assert (report.state, len(report.attempts)) == ("done", 2)
    assert verdicts(report)["fast"] == "undecided"
    assert "fast" not in [record.config for record in lab.records()]


def test_a_dip_is_rerun_and_superseded_and_stays_visible(any_database, lab):
    report = lab.run(with_dips(lab, 1, 1, 0.6))

    dip = next(a for a in report.attempts if a.config == "other" and a.state == "superseded")
    [rerun] = [attempt for attempt in report.attempts if attempt.rerun_of == dip.id]
    assert (dip.round, rerun.round, rerun.state) == (2, 2, "ok")
    other = result_of(report, "other")
    assert (other.value, other.trials) == (pytest.approx(900, rel=0.002), 5)
    assert "540" in " ".join(report.reruns)
    [card] = current_status().cards
    assert card.what_to_check.startswith("No sensor saw heat")


def test_a_throttled_attempt_is_rerun_and_a_card_that_keeps_throttling_is_flagged(lab):
    lab.readers = [card := SyntheticCard("gfx906")]
    card.set(slowdowns=(THERMAL,), temperatures=at(91))

    report = lab.run("rounds: 2\nconfigs: {a: {}, b: {}}", After(4, card.heal))

    rejected = [attempt for attempt in report.attempts if attempt.state == "rejected"]
    assert len(rejected) >= 4
    assert {a.id for a in rejected} <= {a.rerun_of for a in report.attempts}
    assert result_of(report, "a").trials == 2
    said = " ".join(in_this_process("status").split())
    assert "keeps slowing down" in said and "Check its cooling" in said


def test_a_rerun_by_hand_counts_nothing_twice(lab):
    before = lab.run("rounds: 3\nconfigs: {plain: {}, slow: {env: {STAND_IN_TPS: 800}}}")
    chosen = next(attempt for attempt in before.attempts if attempt.config == "slow")
    with Store.open().write() as tx:
        requests.rerun(tx, chosen.id[:8])

    after = lab.drive(before.id)

    assert chosen.id in [attempt.rerun_of for attempt in after.attempts]
    assert (after.state, verdicts(after)) == ("done", verdicts(before))
    assert [result.trials for result in after.results] == [3, 3]
    assert len(lab.records()) == 1


def knowing(tasks):
    """The stand-in's answers to so many of the canary's first tasks."""
    answers = zip(TASKS[:tasks], ["Cold.", "Children.", "Elephant.", "Gracias."], strict=False)
    return json.dumps(json.dumps({task.prompt: answer for task, answer in answers}))


def test_a_config_that_fails_the_canary_is_barred_but_not_one_that_misses_a_word(lab):
    report = lab.run(
        f"""
        rounds: 2
        canary: on
        configs:
          weak: {{env: {{STAND_IN_ANSWERS: {knowing(4)}}}}}
          rounds-off: {{env: {{STAND_IN_TPS: 1500, STAND_IN_ANSWERS: {knowing(3)}}}}}
          broken: {{env: {{STAND_IN_TPS: 5000}}}}
        """
    )
    assert verdicts(report) == {"weak": "reference", "rounds-off": "record", "broken": "faster"}
    broken = result_of(report, "broken")
    assert broken.alarm == "fails the canary: it passes 0 of 8 tasks, and weak 4"
    assert broken.value == pytest.approx(5000, rel=0.01) and broken.memory_bytes


def test_a_service_is_down_while_its_card_is_measured_and_up_afterwards(lab):
    flag = lab.folder / "service-is-up"
    flag.touch()
    commands = {"stop": ["rm", str(flag)], "start": ["touch", str(flag)]}
    service = {"name": "chat", "devices": "cpu", "health": ["test", "-e", str(flag)], **commands}
    lab.host(f"services: [{json.dumps(service)}]")
    seen = []

    lab.run("rounds: 2", After(1, lambda: seen.append(flag.exists())))

    assert (seen, flag.exists()) == ([False], True)


def test_a_calibration_gives_the_noise_and_plan_uses_it(lab):
    spec = lab.spec("configs: {plain: {}, other: {}}")
    assert lab.ask("plan", spec)["devices"][0]["precedent"]["noise_cv"] is None
    (lab.folder / "dips").write_text("1 1.01 0.99 1 1.005 0.995")
    spec = lab.spec(f"base: {{model: target, env: {{STAND_IN_DIPS: {lab.folder / 'dips'}}}}}")

    report = lab.json("calibrate", spec, "--rounds", 3)

    # Three pairs, each 1% apart: a deviation of 1% over the root of 2.
    [noise] = report["noise"]
    assert (noise["cv"], noise["trials"]) == (pytest.approx(0.0071, abs=0.0006), 6)
    assert lab.records() == []
    [planned] = lab.ask("plan", spec)["devices"]
    assert (planned["precedent"]["noise_cv"], planned["estimate_is_a_guess"]) == (
        noise["cv"],
        False,
    )
    assert "prove a gain of" in in_this_process("plan", spec)


def test_a_build_that_fails_shows_its_first_error_and_the_other_build_goes_on(lab):
    tiny_project.write(lab.folder / "fork", tiny_project.FILES | {"word.c": "int x = y;\n"})
    report = lab.run(
        """
        rounds: 2
        builds: {main: {bin: stand-in}, fork: {path: fork}}
        configs: {main: {build: main}, fork: {build: fork, sweep: {threads: [1, 2]}}}
        """
    )
    assert list(verdicts(report).values()) == ["record", "invalid", "invalid"]
    reason = result_of(report, "fork/threads=2").reason
    assert "word.c:1" in reason
    assert "build.log" in reason


def test_what_a_config_really_used_corrects_the_estimate_in_a_later_experiment(lab):
    lab.readers = [card := SyntheticCard("sm_89")]
    assert lab.run("rounds: 2").state == "done"
    # Ample by the tiny model's header, and less than the 4 GiB that this card showed it using.
    card.set(memory_free_bytes=2 << 30)
    assert "used 4,096 MiB in an earlier trial" in lab.run("rounds: 2").error


def test_a_config_file_on_the_host_stops_the_run_and_is_no_configs_fault(lab):
    experiment_id = lab.submit("base: {model: target, env: {STAND_IN_FAULT: config_file}}")
    with pytest.raises(PaddockError, match=r"config\.ini"):
        lab.drive(experiment_id)
    report = lab.report()
    assert (report.state, [a.state for a in report.attempts]) == ("running", ["lost"])


def test_an_experiment_whose_trials_all_failed_says_to_run_it_again(lab):
    report = lab.run("base: {model: target, env: {STAND_IN_FAULT: segfault}}")
    assert report.state == "failed"
    assert "run its spec again" in lab.paddock("resume", report.id, status=2).stderr


def test_a_challenger_that_answers_worse_than_the_holder_takes_no_record(lab):
    lab.run(f"rounds: 2\nconfigs: {{sound: {{env: {{STAND_IN_ANSWERS: {knowing(4)}}}}}}}")
    report = lab.run("rounds: 2\ncanary: on\nconfigs: {broken: {env: {STAND_IN_TPS: 5000}}}")
    assert verdicts(report) == {"broken": "faster", "record:sound": "record"}


def test_a_card_that_the_budget_never_reached_is_undecided(lab):
    lab.readers = [SyntheticCard("gfx906"), SyntheticCard("sm_89")]
    report = lab.run("budget: 0.001s\nconfigs: {plain: {}, other: {flags: {t: 2}}}")
    assert [r.verdict for r in report.results if r.config == "other"] == ["undecided"] * 2


def test_a_record_follows_its_experiments_new_decision_after_a_rerun_by_hand(lab):
    before = lab.run("rounds: 2\nconfigs: {plain: {}, fast: {env: {STAND_IN_TPS: 1500}}}")
    [first] = lab.records()
    with Store.open().write() as tx:
        requests.rerun(tx, before.attempts[-1].id)

    after = lab.drive(before.id)

    [record] = lab.records()
    assert verdicts(after) == verdicts(before) == {"plain": "reference", "fast": "record"}
    assert (record.record_id, record.value) == (first.record_id, result_of(after, "fast").value)


def test_a_dip_that_comes_back_counts_and_the_report_says_so(lab):
    report = lab.run(with_dips(lab, 1, 1, 0.6, 0.6, 0.6))
    other = result_of(report, "other")
    assert other.value == pytest.approx(900 * 0.6 ** (1 / other.figure_trials), rel=0.003)
    assert "The first measurement stands." in report.reruns[0]


def test_a_run_that_was_killed_while_it_built_goes_on_at_the_first_resume(lab):
    experiment_id, store = lab.submit("configs: {plain: {}}\nrounds: 1"), Store.open()
    host = load_host_settings()
    devices = tuple(discover(host.name).devices)
    # The job is in the store, and the agent that was to do it is no more.
    with take_leadership(store, experiment_id, Progress()) as leadership:
        dispatcher = Dispatcher(leadership, Observer(), lease_s=0, only=experiment_id)
        dispatcher.welcome(Inventory(host=host.name, devices=devices))
        dispatcher.tend()
        [job] = dispatcher.attend(host.name, News()).start
    assert isinstance(job.work, PrepareJob)

    assert lab.drive(experiment_id).state == "done"
