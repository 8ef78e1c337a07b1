import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from agents.devices.cpu import CpuReader
from agents.guards.summary import summarise
from agents.guards.watch import Watch
from agents.protocol.host_settings import GuardSettings
from agents.system.children import supervised
from tests.agents.guards.synthetic_traces import SERVER, trace
from tests.support.synthetic_cards import GIB, MIB, THERMAL, SyntheticCard, at


@contextmanager
def serving(readers, pid=SERVER, on_critical=lambda: None, **settings):
    with Watch(readers, GuardSettings(**settings), time.monotonic(), on_critical) as watch:
        watch.server_started(pid)
        watch.server_loaded()
        yield watch
        watch.server_stopping()


@contextmanager
def python(code):
    with supervised([sys.executable, "-uc", code], env={}, output=subprocess.PIPE) as child:
        child.stdout.readline()
        yield child
    child.stdout.close()


def test_the_shortest_healthy_trial_has_its_peak_over_all_cards_and_nothing_unchecked():
    cards = [SyntheticCard(index=0), SyntheticCard(index=1)]
    with serving(cards) as watch, watch.measuring():
        cards[0].server_bytes = 5 * GIB
    assert watch.findings() == watch.telemetry().unchecked == ()
    assert watch.telemetry().peak_memory_bytes == 9 * GIB


@pytest.mark.parametrize("measured", [True, False])
def test_a_fault_counts_only_during_a_measured_request(measured):
    card = SyntheticCard()
    with serving([card]) as watch:
        card.set(slowdowns=() if measured else (THERMAL,))
        watch.server_loaded()
        card.heal()
        with watch.measuring():
            card.set(slowdowns=(THERMAL,) if measured else ())
    assert [finding.kind for finding in watch.findings()] == ["thermal"] * measured


def test_each_server_of_an_attempt_is_judged_against_its_own_load():
    card = SyntheticCard("gfx906")
    with Watch([card], GuardSettings(), time.monotonic(), lambda: None) as watch:
        for n, card.server_host_bytes in enumerate((MIB, 2 * GIB)):
            watch.server_started(SERVER + n)
            watch.server_loaded()
            with watch.measuring():
                pass
            watch.server_stopping()
    assert watch.findings() == ()
    assert watch.telemetry().peak_memory_bytes == 4 * GIB


def test_a_critical_temperature_raises_the_alarm_once_in_mid_request():
    card, alarms = SyntheticCard(), threading.Semaphore(0)
    with serving([card], on_critical=alarms.release, sample_s=0.01) as watch, watch.measuring():
        card.set(temperatures=at(99))
        assert alarms.acquire(timeout=20)
    assert not alarms.acquire(blocking=False)
    assert [finding.kind for finding in watch.findings()] == ["critical_temperature", "thermal"]


def test_a_hung_driver_holds_up_no_trial_and_is_reported():
    card = SyntheticCard()
    with serving([card]) as watch:
        card.answering.clear()
        for _ in range(500):
            with watch.measuring():
                pass
    card.answering.set()
    assert watch.findings() == ()
    assert "gave no reading" in watch.telemetry().unchecked[0]


def test_a_reader_that_raises_is_reported_and_sampling_goes_on():
    card = SyntheticCard()
    with serving([card]) as watch:
        card.script = lambda _: 1 / 0
        with watch.measuring():
            card.script = None
            card.set(slowdowns=(THERMAL,))
    assert [finding.kind for finding in watch.findings()] == ["thermal"]
    assert "ZeroDivisionError" in watch.telemetry().unchecked[0]


def test_on_the_cpu_a_peak_that_no_sample_saw_is_kept():
    code = "import time; len(b'x' * (80 << 20)); print(); time.sleep(60)"
    with python(code) as server, serving([CpuReader("lab")], server.pid) as watch:
        pass
    assert 80 * MIB < watch.telemetry().peak_memory_bytes < 130 * MIB


@pytest.mark.alone
def test_a_real_busy_process_gets_a_cpu_attempt_rejected():
    core = min(os.sched_getaffinity(0))
    spin = f"import os; os.sched_setaffinity(0, [{core}]); print()\nwhile True: pass"
    with (
        python("import time; print(); time.sleep(60)") as server,
        python(spin),
        serving([CpuReader("lab", cores=[core])], server.pid) as watch,
        watch.measuring(),
    ):
        time.sleep(0.7)
    (finding,) = watch.findings()
    assert finding.kind == "foreign_process"
    assert "the busiest: " in finding.message


def test_energy_comes_from_the_counter_else_from_power_and_is_never_made_up():
    counted = summarise([trace(*({"energy_j": 5000 + 100 * n} for n in range(5)))], [])
    assert (counted.energy_j, counted.mean_power_w) == (400, 200)
    assert summarise([trace({}, {}, {})], []).energy_j == 150
    assert summarise([trace(*[{"power_w": None}] * 3)], []).energy_j is None


@pytest.mark.parametrize(("requests", "known"), [(1, True), (16, False)])
def test_energy_is_unknown_where_the_counters_steps_outweigh_the_requests(requests, known):
    whole = trace(*({"energy_j": 5000 + 3 * n} for n in range(48)), step_s=0.02)
    samples = tuple(
        replace(each, phase=replace(each.phase, window=n * requests // 48))
        for n, each in enumerate(whole.measured)
    )
    assert (summarise([replace(whole, samples=samples)], []).energy_j is not None) == known


def test_a_long_trace_is_thinned_but_keeps_its_hottest_moment():
    telemetry = summarise([trace(*[{}] * 701, {"temperatures": at(88)}, *[{}] * 700)], [])
    assert len(telemetry.trace) <= 240
    assert max(point.temperature_c for point in telemetry.trace) == 88
