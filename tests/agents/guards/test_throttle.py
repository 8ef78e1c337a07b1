import pytest

from agents.devices.reader import Slowdown, SlowdownCounter
from agents.guards.findings import Judgement
from agents.guards.throttle import judge_critical, judge_throttle
from agents.protocol.host_settings import GuardSettings
from tests.agents.guards.synthetic_traces import kinds, trace
from tests.support.synthetic_cards import POWER_CAP, THERMAL, at

FLICKER = {"slowdowns": (Slowdown(kind="hardware", reason="slowdown", flickers=True),)}


def counter(total, kind="thermal"):
    return {"slowdown_counters": (SlowdownCounter(kind=kind, reason="r", total=total, unit="ns"),)}


def test_a_card_at_its_power_cap_is_healthy():
    capped = [{"slowdowns": (POWER_CAP,)} | counter(n * 10**9, "power") for n in range(3)]
    assert judge_throttle(trace(*capped)) == Judgement()


def test_heat_in_one_sample_is_found_with_its_evidence():
    hot = {"slowdowns": (THERMAL,), "temperatures": at(91), "clock_mhz": 900}
    (finding,) = judge_throttle(trace({}, hot, {})).findings
    assert (finding.kind, finding.transient) == ("thermal", True)
    assert "at 1.5 s (91 °C, 900 MHz)" in finding.message


def test_heat_while_loading_spoils_nothing():
    assert judge_throttle(trace({}, {}, loaded={"slowdowns": (THERMAL,)})) == Judgement()


@pytest.mark.parametrize(("celsius", "expected"), [(54, []), (85, ["thermal"])])
def test_a_sensors_bit_is_believed_only_near_its_limit(celsius, expected):
    bit = Slowdown(kind="thermal", reason="hotspot", sensor="gpu")
    reading = {"slowdowns": (bit,), "temperatures": at(celsius)}
    assert kinds(judge_throttle(trace(reading, reading))) == expected


def test_a_hardware_slowdown_must_outlast_a_change_of_clocks():
    assert kinds(judge_throttle(trace(FLICKER, {}, FLICKER))) == []
    assert kinds(judge_throttle(trace(FLICKER, FLICKER))) == ["hardware_slowdown"]


def test_a_counter_shows_throttling_between_samples():
    (finding,) = judge_throttle(trace(counter(10**9), counter(10**9 + 40_000_000))).findings
    assert "for 40 ms" in finding.message


def test_an_old_total_or_a_reset_counter_is_no_throttling():
    history = trace(counter(900), counter(900), counter(3), loaded=counter(1))
    assert judge_throttle(history) == Judgement()


def test_without_reasons_the_temperature_decides_and_that_is_said():
    judgement = judge_throttle(trace({"slowdowns": None, "temperatures": at(90)}))
    assert kinds(judgement) == ["thermal"]
    assert "temperature alone" in judgement.unchecked[0]


@pytest.mark.parametrize(
    ("celsius", "host_limit", "stops"), [(94, None, False), (95, None, True), (80, 80, True)]
)
def test_a_critical_temperature_counts_even_while_loading(celsius, host_limit, stops):
    history = trace({}, loaded={"temperatures": at(celsius)})
    judgement = judge_critical(history, GuardSettings(critical_temperature_c=host_limit))
    assert kinds(judgement) == ["critical_temperature"] * stops


def test_a_lost_card_is_not_worth_a_rerun():
    (finding,) = judge_critical(trace({}, {"lost": "off the bus"}), GuardSettings()).findings
    assert (finding.kind, finding.transient) == ("device_lost", True)
