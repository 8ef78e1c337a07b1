"""With the stand-in server and synthetic cards: no figure here was measured."""

import threading

import pytest

from agents.protocol.config import Point
from agents.system.progress import Progress
from orchestrator.decide.validity import why_invalid
from tests.support.lab import eventually
from tests.support.one_trial import SHORT, attempt, config_of
from tests.support.synthetic_cards import GIB, INTRUDER, MIB, POWER_CAP, THERMAL, SyntheticCard, at


@pytest.fixture
def card(lab):
    lab.readers = [SyntheticCard("gfx906")]
    return lab.readers[0]


def at_first_request(change):
    return Progress(lambda _: change())


@pytest.mark.parametrize(
    ("fault", "cause", "words"),
    [
        ("segfault", "crash", "signal 11"),
        ("out_of_memory_after_health", "out_of_memory", "CUDA error: out of memory"),
        ("hang", "hang", "sent nothing for 1 s"),
        ("hang_with_keep_alives", "hang", "sent nothing for 1 s"),
        ("error_under_200", "bad_reply", "synthetic decode failure"),
        ("cut_off", "bad_reply", "ended before its last event"),
        ("config_file", "hidden_config", "/etc/llama.cpp/config.ini"),
    ],
)
def test_a_fault_fails_the_attempt_with_its_cause_and_leaves_no_server(lab, fault, cause, words):
    if cause == "hang":
        lab.host("timeouts: {silence_s: 1}")
    result = attempt(lab, env={"STAND_IN_FAULT": fault})
    assert (result.outcome, result.cause) == ("failed", cause)
    assert words in result.reason
    assert "listening on" in result.log
    assert not lab.servers()


def test_a_server_that_never_loads_is_stopped(lab):
    lab.host("timeouts: {load_s: 0.3}")
    result = attempt(lab, env={"STAND_IN_FAULT": "never_loads"})
    assert result.cause == "hang"
    assert "timeouts.load_s" in result.reason
    assert not lab.servers()


def test_a_stop_reaches_a_trial_that_is_stuck_in_a_request(lab):
    progress = Progress()
    threading.Thread(target=lambda: eventually(lab.servers) and progress.stop()).start()
    result = attempt(lab, env={"STAND_IN_FAULT": "hang"}, progress=progress)
    assert result.cause == "stopped"
    assert not lab.servers()


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"STAND_IN_FAULT": "cache_hit"}, "5 prompt tokens came from a cache"),
        ({"STAND_IN_FAULT": "stops_short"}, "stopped after 1 of 16"),
        ({"STAND_IN_FAULT": "slow_clock", "STAND_IN_TPS": "40"}, "the server timed"),
    ],
)
def test_what_a_server_got_wrong_shows_in_the_raw_samples(lab, env, words):
    [measurement] = attempt(lab, env=env).measurements
    assert words in str(why_invalid(SHORT, config_of(lab), {"mixed": measurement.samples}))


def test_a_healthy_card_at_its_power_cap_gives_a_pinned_attempt_with_telemetry(lab, card):
    card.set(slowdowns=(POWER_CAP,))
    result = attempt(lab)
    assert result.outcome == "ok"
    assert "--device ROCm0 --n-gpu-layers 999" in " ".join(result.setting.command)
    assert result.setting.env["ROCR_VISIBLE_DEVICES"] == "0"
    assert result.telemetry.peak_memory_bytes == card.server_bytes
    assert {point.temperature_c for point in result.telemetry.trace} == {40}


def test_a_config_of_two_cards_gets_both(lab):
    lab.readers = [SyntheticCard("sm_89", index=index) for index in range(3)]
    result = attempt(lab, cards=2)
    assert result.outcome == "ok"
    assert result.setting.env["CUDA_VISIBLE_DEVICES"] == "0,1"
    assert "--device CUDA0,CUDA1" in " ".join(result.setting.command)


def test_a_thermal_slowdown_rejects_the_attempt_and_keeps_its_samples(lab, card):
    heat = at_first_request(lambda: card.set(slowdowns=(THERMAL,), temperatures=at(91)))
    result = attempt(lab, progress=heat)
    assert (result.outcome, result.cause) == ("rejected", "throttled")
    assert "synthetic thermal slowdown" in result.reason
    assert len(result.measurements[0].samples) == 2


def test_a_foreign_process_rejects_the_attempt_by_name(lab, card):
    result = attempt(lab, progress=at_first_request(lambda: setattr(card, "others", (INTRUDER,))))
    assert (result.outcome, result.cause) == ("rejected", "shared")
    assert "intruder" in result.reason


def test_a_spill_that_starts_with_the_first_request_is_seen(lab, card):
    def spill():
        card.server_host_bytes = 3 * GIB
        card.server_bytes = card.device.vram_bytes - 50 * MIB

    result = attempt(lab, progress=at_first_request(spill))
    assert (result.outcome, result.cause) == ("rejected", "misplaced")
    assert "spilled" in result.reason


def test_a_gpu_config_that_ran_on_the_cpu_is_rejected_before_any_request(lab, card):
    result = attempt(lab, env={"STAND_IN_FAULT": "runs_on_cpu"})
    assert (result.outcome, result.cause, result.measurements) == ("rejected", "misplaced", ())


def test_a_critical_temperature_stops_the_server_in_mid_request(lab, card):
    endless = Point(name="long", prompts=("Hello",), tokens=400_000)
    overheat = at_first_request(lambda: card.set(temperatures=at(99)))
    result = attempt(lab, points=[endless], flags={"ctx-size": "512"}, progress=overheat)
    assert (result.outcome, result.cause) == ("rejected", "throttled")
    assert "critical temperature" in result.reason


def test_a_context_that_can_not_fit_is_refused_with_the_numbers_and_no_server(lab):
    lab.readers = [SyntheticCard("sm_89", vram_bytes=GIB)]
    result = attempt(lab, flags={"c": "8192000", "np": "1000"})
    assert (result.cause, result.setting.command) == ("does_not_fit", ())
    # 8,192,000 tokens × 2 blocks × (64 + 64) values × 2 bytes.
    assert "KV cache 4,000 MiB" in result.reason
    assert "1,024 MiB free" in result.reason


def test_memory_that_someone_else_holds_is_no_verdict_on_the_config(lab, card):
    card.others = (INTRUDER.model_copy(update={"memory_bytes": card.device.vram_bytes}),)
    result = attempt(lab)
    assert (result.outcome, result.cause) == ("rejected", "shared")
    assert "intruder" in result.reason


def test_a_card_that_is_already_critically_hot_is_given_no_work(lab, card):
    card.set(temperatures=at(99))
    result = attempt(lab)
    assert (result.cause, result.measurements) == ("throttled", ())


def test_requests_that_finished_before_a_crash_are_kept(lab):
    def kill_before_the_second(activity):
        if activity.done == 1:
            lab.servers()[0].kill()

    result = attempt(lab, progress=Progress(kill_before_the_second))
    assert (result.cause, len(result.measurements[0].samples)) == ("crash", 1)
