"""What the scheduler remembers, and how much it asks of the store. Hosts are simulated."""

import time
from contextlib import contextmanager
from datetime import timedelta

import pytest
from sqlalchemy import event

from agents.protocol.orders import Preparation
from benchmarks import memory, scheduling
from benchmarks.simulated_lab import SimulatedLab
from orchestrator.evidence.contest import evidence_of
from orchestrator.scheduler import contest_cache, dispatch, jobs
from orchestrator.store import experiments, footprints, history
from orchestrator.store.database import Store
from orchestrator.store.jobs import note_preparation
from orchestrator.store.runs import PackedSamples
from orchestrator.store.troubles import Unavailable


@pytest.fixture(autouse=True)
def no_heartbeat(monkeypatch):
    monkeypatch.setattr(dispatch, "HEARTBEAT_S", 3600)


def lab_of(cards, cards_per_host=1):
    return SimulatedLab(Store.open(), cards, cards_per_host, time.perf_counter)


@contextmanager
def statements(lab):
    seen = []

    def note(_connection, _cursor, statement, *_):
        seen.append(statement)

    event.listen(lab.store.engine, "before_cursor_execute", note)
    yield seen
    event.remove(lab.store.engine, "before_cursor_execute", note)


def end_round(lab, host, alter=lambda attempt: attempt):
    job = next(iter(host.jobs))
    while host.jobs[job]:
        host.end_trial(job)
    host.attempts = [alter(attempt) for attempt in host.attempts]
    lab.attend(host)


def remembered_and_fresh(lab):
    with lab.store.write() as tx:
        remembered = evidence_of(lab.dispatcher._cache.load(tx, 1))
    with lab.store.read() as tx:
        return remembered, evidence_of(history.load(tx, 1))


def test_a_pass_in_which_nothing_happened_writes_nothing_and_reads_nothing_for_each_host():
    with lab_of(12) as lab:
        lab.add_experiments(2, rounds_done=1, rounds_left=9)
        for _ in range(3):
            lab.one_pass()
        with statements(lab) as seen:
            lab.one_pass()

    assert {statement.split()[0] for statement in seen} <= {"BEGIN", "SELECT"}
    assert 0 < len(seen) < 12


def test_contests_that_need_no_further_card_are_not_asked_again_for_each_free_one(monkeypatch):
    asked = []
    with lab_of(6) as lab:
        lab.add_experiments(3, rounds_done=1, rounds_left=1)
        monkeypatch.setattr(
            dispatch, "next_work", lambda *given: asked.append(given[3]) or jobs.next_work(*given)
        )
        lab.one_pass()

        assert lab.busy_cards() == 3
    # Each is asked for its round, and then once more.
    assert len([offer for offer in asked if offer]) == 6


def test_a_job_that_another_hosts_poll_ended_leaves_no_card_idle():
    """That host lacks the model, and polls between the job's last attempt and its end."""
    with lab_of(3) as lab:
        lab.add_experiments(1, rounds_done=4, rounds_left=1)
        busy, _, unable = lab.hosts
        with lab.store.write() as tx:
            for config in history.load(tx, 1).configs:
                note_preparation(tx, unable.name, Preparation(config_id=config.id, refusal="No."))
        lab.one_pass()
        [job] = busy.jobs
        while busy.jobs[job]:
            busy.end_trial(job)
        to_rerun = {"outcome": "rejected", "cause": "shared"}
        busy.attempts[-1] = busy.attempts[-1].model_copy(update=to_rerun)
        news = busy.news()
        ending = tuple(each.model_copy(update={"is_running": True}) for each in news.jobs)
        lab.dispatcher.attend(busy.name, news.model_copy(update={"jobs": ending}))
        busy.attempts = []
        lab.attend(unable)
        lab.one_pass()

        assert [len(trials) for trials in busy.jobs.values()] == [1]


def test_only_the_samples_of_the_round_that_ended_are_looked_at(monkeypatch):
    unpacked = []
    with lab_of(1) as lab:
        lab.add_experiments(1, rounds_done=5, rounds_left=3)
        lab.one_pass()
        unpack = PackedSamples.__getitem__
        monkeypatch.setattr(
            PackedSamples, "__getitem__", lambda *a: unpacked.append(a) or unpack(*a)
        )
        end_round(lab, lab.hosts[0])

    assert len({id(samples) for samples, _ in unpacked}) == 10


def test_a_prompt_that_loops_later_is_dropped_from_the_rounds_before():
    def with_first_request(**changes):
        def alter(attempt):
            [measured] = attempt.measurements
            samples = (measured.samples[0].model_copy(update=changes), *measured.samples[1:])
            measured = measured.model_copy(update={"samples": samples})
            return attempt.model_copy(update={"measurements": (measured,)})

        return alter

    with lab_of(1) as lab:
        lab.add_experiments(1, rounds_done=1, rounds_left=4)
        lab.one_pass()
        end_round(lab, lab.hosts[0], with_first_request(prompt_sha256="x", decode_ms=3900))
        before, _ = remembered_and_fresh(lab)
        end_round(lab, lab.hosts[0], with_first_request(prompt_sha256="x", looped=True))
        after, fresh = remembered_and_fresh(lab)

    assert after == fresh
    assert after.rounds[0] == before.rounds[0]
    [[was], [now]] = [found.rounds[1].attempts[0].measurements for found in (before, after)]
    assert now.value / was.value == pytest.approx(31_900 / 32_000, abs=1e-3)


def test_a_break_parts_a_round_that_was_remembered_half_done():
    with lab_of(1) as lab:
        lab.add_experiments(1, rounds_done=1, rounds_left=3)
        lab.one_pass()
        [host] = lab.hosts
        host.end_trial(next(iter(host.jobs)))
        lab.attend(host)
        remembered_and_fresh(lab)
        later = timedelta(hours=1)
        end_round(lab, host, lambda a: a.model_copy(update={"started_at": a.started_at + later}))
        remembered, fresh = remembered_and_fresh(lab)

    assert remembered == fresh
    assert [attempt.sitting for attempt in fresh.rounds[1].attempts] == [0] + [1] * 9


def test_a_round_that_was_rolled_back_is_not_remembered(monkeypatch):
    def unavailable(*_):
        raise Unavailable("synthetic")

    with lab_of(1) as lab:
        lab.add_experiments(1, rounds_done=1, rounds_left=3)
        lab.one_pass()
        [host] = lab.hosts
        with monkeypatch.context() as patched, pytest.raises(Unavailable):
            patched.setattr(jobs, "_lease", unavailable)
            end_round(lab, host)
        lab.attend(host)

        [trials] = host.jobs.values()
        with lab.store.read() as tx:
            assert [t.attempt_id for t in trials] == [run.id for run in history.load(tx, 1).pending]


def test_the_contest_asked_longest_ago_is_forgotten_when_memory_runs_short(monkeypatch):
    monkeypatch.setattr(contest_cache, "MOST_BYTES", 200_000)
    with lab_of(1) as lab:
        lab.add_experiments(3, rounds_done=1, rounds_left=1)
        kept = contest_cache.ContestCache()
        with lab.store.read() as tx:
            first, second, _, _ = (kept.load(tx, i).by_round for i in (1, 2, 1, 3))

            assert kept.load(tx, 1).by_round == first
            assert kept.load(tx, 2).by_round != second


def test_a_cancel_reaches_a_host_that_has_no_news():
    with lab_of(1) as lab:
        lab.add_experiments(1, rounds_done=1, rounds_left=3)
        lab.one_pass()
        [host] = lab.hosts
        assert lab.dispatcher.attend(host.name, host.news()).keep == set(host.jobs)
        with lab.store.write() as tx:
            experiments.change_state(tx, experiments.find(tx, None).id, ["running"], "cancelled")
        lab.dispatcher.tend()

        assert lab.dispatcher.attend(host.name, host.news()).keep == set()


@pytest.mark.parametrize("rounds_since", [0, 7])
def test_the_memory_that_a_config_took_is_found_however_long_ago(any_database, rounds_since):
    def took(peak_bytes):
        def alter(attempt):
            telemetry = attempt.telemetry.model_copy(update={"peak_memory_bytes": peak_bytes})
            setting = attempt.setting.model_copy(update={"asked_context_tokens": 512})
            return attempt.model_copy(update={"telemetry": telemetry, "setting": setting})

        return alter

    def rejected(attempt):
        return attempt.model_copy(update={"outcome": "rejected", "cause": "shared"})

    with lab_of(1) as lab:
        lab.add_experiments(1, rounds_done=1, rounds_left=9)
        lab.one_pass()
        for alter in [took(1), took(2)] + [rejected] * rounds_since:
            end_round(lab, lab.hosts[0], alter)
        with lab.store.read() as tx:
            one, two = (config.fingerprint for config in history.load(tx, 1).configs[:2])
            asked = {one: 512, two: 1024, "new": 512}

            assert footprints.last_used_bytes(tx, "host0000-0", asked) == {one: 2, two: None}
            assert footprints.last_used_bytes(tx, "another", asked) == {}


@pytest.mark.chooses_database
def test_the_scheduling_benchmark_runs(capsys):
    scheduling.main(["--cards", "2", "--trials", "20", "--history", "200", "--passes", "1"])

    assert capsys.readouterr().out.count("; target ") == 12


@pytest.mark.chooses_database
def test_the_memory_benchmark_runs(capsys):
    memory.main(["--trials", "10", "--queued", "1"])

    said = capsys.readouterr().out
    assert said.count(" MiB |") == 20
    assert said.count("; target under 10% more: ") == 2
