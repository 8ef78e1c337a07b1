"""Leases, late results, bad cards and deadly configs. Cards and speeds are synthetic."""

import errno
import json
from datetime import UTC, datetime, timedelta

import pytest

from agents.guards import service_pause
from agents.protocol.orders import Orders
from agents.trial import attempt as trial
from agents.trial.spool import Spool
from orchestrator import api
from orchestrator.store import jobs
from tests.support.lab import eventually, result_of, verdicts
from tests.support.synthetic_cards import SyntheticCard

PAIR = "devices: gfx906\npromotion: off\nconfigs: {a: {}, b: {env: {STAND_IN_TPS: 500}}}\n"


def states(report):
    return [attempt.state for attempt in report.attempts]


def with_starts(lab, words):
    """A spec's base whose servers meet these faults in turn, and the file of those to come."""
    (file := lab.folder / "starts").write_text(words)
    return f"base: {{model: target, env: {{STAND_IN_DIPS: {file}}}}}", file


def break_card(lab, selector):
    """From now on the server crashes on the cards of this index."""
    server = lab.bin / "llama-server"
    fault = f'"segfault" if os.environ.get("ROCR_VISIBLE_DEVICES") == "{selector}" else ""'
    flag = lab.folder / "card-is-broken"
    line = 'FAULT = os.environ.get("STAND_IN_FAULT", "")'
    assert line in server.read_text()
    broken = f"FAULT = ({fault}) if os.path.exists({str(flag)!r}) else ''"
    server.write_text(server.read_text().replace(line, broken))
    return flag


def test_a_late_result_from_an_expired_lease_is_kept_and_never_counted(any_database, lab, hosts):
    hosts.join("one", "gfx906")
    experiment_id = lab.submit(f"{PAIR}rounds: 2")
    hosts.until(lambda: hosts.given)
    hosts.drop_off("one")
    late = eventually(lambda: len(found := Spool(lab.folder / "one").waiting()) == 2 and found)
    hosts.join("two", "gfx906")
    before = hosts.finish(experiment_id)

    hosts.silent.clear()
    hosts.until(Spool(lab.folder / "one").is_empty)

    after = lab.report(experiment_id)
    kept = {attempt.id: attempt for attempt in after.attempts if attempt.started_at}
    assert [kept[attempt.id].state for attempt in late] == ["lost", "lost"]
    assert "one is away" in kept[late[0].id].reason
    assert after.results == before.results
    assert [result.trials for result in after.results] == [2, 2]


def test_with_no_other_card_a_silent_host_keeps_its_round_and_its_results_count(lab, hosts):
    hosts.join("one", "gfx906")
    experiment_id = lab.submit(f"{PAIR}rounds: 2")
    hosts.until(lambda: hosts.given)
    hosts.drop_off("one")
    eventually(lambda: len(Spool(lab.folder / "one").waiting()) == 2)
    hosts.step()

    hosts.silent.clear()

    assert states(hosts.finish(experiment_id)) == ["ok"] * 4


def lose_two_hosts_in_one_trial(hosts):
    for name in ("one", "two"):
        hosts.join(name, "gfx906")
        hosts.until(lambda name=name: any(name in cards[0] for _, cards in hosts.given))
        hosts.drop_off(name)
    hosts.join("three", "gfx906")
    for _ in range(10):
        hosts.step()
    assert len(hosts.given) == 2


def test_a_config_that_takes_hosts_down_is_not_sent_round_the_cluster(lab, hosts):
    deadly = "{deadly: {env: {STAND_IN_FAULT: hang}}, plain: {}}"
    experiment_id = lab.submit(f"devices: gfx906\nrounds: 3\nbaseline: plain\nconfigs: {deadly}")
    lose_two_hosts_in_one_trial(hosts)
    assert "`paddock drain two`" in hosts.status(experiment_id).waiting

    api.drain("two")

    report = hosts.finish(experiment_id)
    assert verdicts(report) == {"deadly": "invalid", "plain": "record"}
    assert "one and two each went down" in result_of(report, "deadly").reason
    cards = {attempt.device for attempt in report.attempts if attempt.config == "deadly"}
    assert cards == {None, "synthetic-two-gfx906-0"}


def test_two_partitions_are_not_held_against_a_config(lab, hosts):
    experiment_id = lab.submit(f"{PAIR}rounds: 2")
    lose_two_hosts_in_one_trial(hosts)

    hosts.silent.remove("one")

    assert [result.trials for result in hosts.finish(experiment_id).results] == [2, 2]


def test_a_host_that_comes_back_under_another_name_keeps_working(lab, hosts):
    hosts.join("old", "gfx906")
    experiment_id = lab.submit(f"{PAIR}rounds: 2")
    hosts.until(lambda: hosts.given)
    hosts.drop_off("old")
    hosts.agents.pop("old").shut_down()

    hosts.join("new", "gfx906", card_id="synthetic-old-gfx906-0")

    assert [result.trials for result in hosts.finish(experiment_id).results] == [2, 2]


def test_a_rerun_by_hand_waits_for_its_own_card(lab, hosts):
    hosts.join("one", "gfx906")
    before = hosts.finish(lab.submit(f"{PAIR}rounds: 2"))
    hosts.join("two", "gfx906")
    api.drain("one")

    api.rerun(before.attempts[0].id)
    for _ in range(10):
        hosts.step()

    assert "one is drained" in hosts.status(before.id).waiting
    assert lab.report(before.id).attempts == before.attempts


# The third blow lands on another trial of the config.
@pytest.mark.parametrize(
    ("starts", "verdict"), [("killed killed", "record"), ("killed killed 1 killed", "invalid")]
)
def test_a_server_that_is_killed_is_tried_again_but_not_for_ever(lab, hosts, starts, verdict):
    hosts.join("one", "gfx906")
    base, to_come = with_starts(lab, starts)

    report = hosts.finish(lab.submit(f"devices: gfx906\nrounds: 2\n{base}"))

    assert (verdicts(report), to_come.read_text()) == ({"base": verdict}, "")


def test_a_card_that_fails_good_configs_is_quarantined_and_they_are_cleared(lab, hosts):
    flag = break_card(lab, 0)
    hosts.join("one", "gfx906")
    configs = "{a: {}, b: {flags: {t: 2}}, c: {flags: {t: 3}}}"
    experiment_id = lab.submit(f"devices: gfx906\npromotion: off\nrounds: 2\nconfigs: {configs}")
    hosts.until(lambda: len(hosts.given) == 2)
    flag.touch()

    hosts.until_it_waits(experiment_id, "is quarantined: it failed 3 times in a row")

    [card] = api.current_status().cards
    assert card.quarantined_until
    flag.unlink()
    api.undrain(card.id)
    report = hosts.finish(experiment_id)
    assert [result.trials for result in report.results] == [2, 2, 2]
    assert states(report).count("lost") == 3


def test_a_round_that_fails_whole_gets_a_second_opinion_from_another_card(lab, hosts):
    break_card(lab, 0).touch()
    hosts.join("one", "gfx906", "gfx906", one_trial_per="host")

    report = hosts.finish(lab.submit(f"{PAIR}rounds: 2"))

    assert "invalid" not in verdicts(report).values()
    assert {a.device for a in report.attempts if a.state == "ok"} == {"synthetic-one-gfx906-1"}


def test_configs_that_crash_everywhere_do_not_quarantine_a_sound_card(lab, hosts):
    hosts.join("one", "gfx906")
    crashing = "{env: {STAND_IN_FAULT: segfault}, sweep: {threads: [1, 2, 3, 4]}}"

    report = hosts.finish(lab.submit(f"devices: gfx906\nconfigs: {{plain: {{}}, bad: {crashing}}}"))

    assert list(verdicts(report).values()) == ["record"] + ["invalid"] * 4
    assert api.current_status().cards[0].quarantined_until is None


def test_a_new_workload_that_crashes_proven_configs_is_no_fault_of_the_card(lab):
    flag = break_card(lab, 0)
    lab.readers = [SyntheticCard("gfx906")]
    spec = "rounds: 2\nconfigs: {a: {sweep: {threads: [1, 2, 3]}}}\npromotion: off"
    lab.run(spec)
    flag.touch()

    report = lab.run(f"{spec}\nworkloads: {{longer: {{suite: mixed, tokens: 9, limit: 2}}}}")

    assert (report.state, api.current_status().cards[0].quarantined_until) == ("failed", None)


def test_a_card_that_stops_answering_hands_its_work_to_its_twin(lab, hosts):
    hosts.join("one", "gfx906")
    hosts.cards["one"][0].set(lost="synthetic fall off the bus")
    experiment_id = lab.submit(f"{PAIR}rounds: 2")
    hosts.until_it_waits(experiment_id, "synthetic fall")

    hosts.join("two", "gfx906")

    assert states(hosts.finish(experiment_id)) == ["ok"] * 4


def test_a_host_that_stalls_costs_a_trial_and_a_wrong_server_clock_its_config(lab, stalls_count):
    lying = "{model: target, env: {STAND_IN_FAULT: slow_clock, STAND_IN_TPS: 20}}"
    report = lab.run(f"base: {lying}\nworkloads: {{one: {{suite: mixed, tokens: 8, limit: 1}}}}")
    assert states(report) == ["lost", "lost", "ok"]
    assert "the server timed" in result_of(report, "base").reason


def test_a_result_that_the_disk_refuses_is_delivered_all_the_same(lab, monkeypatch):
    write = Spool._write

    def full_after_beginning(spool, attempt, suffix):
        if suffix == ".json":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(spool, attempt, suffix)

    monkeypatch.setattr(Spool, "_write", full_after_beginning)

    assert states(lab.run("rounds: 2")) == ["ok", "ok"]


def test_attempts_are_dated_by_the_schedulers_clock(lab, monkeypatch):
    class Tomorrow(datetime):
        @staticmethod
        def now(zone):
            return datetime.now(zone) + timedelta(days=1)

    monkeypatch.setattr(trial, "datetime", Tomorrow)
    before = datetime.now(UTC)

    report = lab.run("rounds: 2")

    assert all(before < attempt.started_at < datetime.now(UTC) for attempt in report.attempts)


@pytest.mark.parametrize(("reboots", "pairs"), [(False, 2), (True, 1)])
def test_a_head_whose_clock_is_set_in_mid_round_parts_no_pair(
    lab, hosts, monkeypatch, reboots, pairs
):
    """Only across a reboot can it not be told from a break."""
    hosts.join("one", "gfx906")
    base, to_come = with_starts(lab, "hang")
    experiment_id = lab.submit(f"{PAIR}rounds: 2\n{base}")
    hosts.until(lambda: not to_come.read_text())
    [server] = lab.servers()
    monkeypatch.setattr(jobs, "now", lambda: datetime.now(UTC) + timedelta(hours=3))
    if reboots:
        monkeypatch.setattr(jobs, "_boot_id", lambda: "another")
    server.kill()

    assert len(result_of(hosts.finish(experiment_id), "b").evidence.pairs) == pairs


def test_orders_that_arrive_after_later_ones_are_ignored(lab, hosts):
    hosts.join("one", "gfx906")
    lab.submit("devices: gfx906\nbase: {model: target, env: {STAND_IN_FAULT: hang}}")
    [server] = hosts.until(lab.servers)

    hosts.agents["one"].exchange(Orders(serial=(hosts.leadership.term, 1), keep=frozenset()))

    for _ in range(10):
        hosts.step()
    assert lab.servers() == [server]


def test_a_service_comes_back_once_its_host_has_no_more_work(lab, hosts, monkeypatch):
    monkeypatch.setattr(service_pause, "IDLE_S", 0.2)
    flag, was_stopped = lab.folder / "service-is-up", lab.folder / "was-stopped"
    flag.touch()
    commands = {"stop": ["mv", str(flag), str(was_stopped)], "start": ["touch", str(flag)]}
    service = {"name": "chat", "devices": "gfx906", "health": ["test", "-e", str(flag)], **commands}
    lab.host(f"services: [{json.dumps(service)}]")
    hosts.join("one", "gfx906")
    experiment_id = lab.submit(f"{PAIR}rounds: 2")
    hosts.until(was_stopped.exists)

    hosts.finish(experiment_id)

    assert eventually(flag.exists)
