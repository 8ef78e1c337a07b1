"""Did the device slow down while it was measured? Is it about to shut down for heat, or gone?"""

from collections import Counter

from agents.devices.reader import Reading, Slowdown, SlowdownKind, Temperature
from agents.guards.findings import Finding, FindingKind, Judgement
from agents.guards.sampler import History
from agents.protocol.host_settings import GuardSettings

_FAULTS: dict[SlowdownKind, FindingKind] = {"thermal": "thermal", "hardware": "hardware_slowdown"}
# Further below its limit than this, a sensor disproves its own flag.
_NEAR_C = 10
# Firmware that slows down for a sensor holds it about this close to its limit.
_HELD_WITHIN_C = 2
# For a sensor that states no limit: few cards slow down below this.
_USUAL_SLOWDOWN_C = 90
# Longer than a change of clocks takes.
_FLICKER_S = 0.1
# This far past the point of slowing down, slowing down is no longer holding the heat.
_PAST_SLOWDOWN_C = 5
# For a sensor that states no limit: no chip is rated to run above this.
_ANY_CHIP_C = 110


def judge_throttle(history: History) -> Judgement:
    evidence = _counter_rises(history) + _flags(history)
    findings = tuple(
        Finding.of(fault, history.device, "; ".join(texts))
        for kind, fault in _FAULTS.items()
        if (texts := [text for each, text in evidence if each == kind])
    )
    readings = [sample.reading for sample in history.measured]
    if not readings or any(reading.reports_throttling for reading in readings):
        return Judgement(findings=findings)
    if any(each.slowdown_c for reading in readings for each in reading.temperatures):
        why = "judged by temperature alone, as the device gives no throttle reasons"
    else:
        why = "the device gives no throttle reasons and no temperature limit"
    return Judgement(findings=findings, unchecked=(f"throttle: {why}",))


def faults(reading: Reading) -> list[Slowdown]:
    """The slowdowns that spoil a measurement and can be believed."""
    flagged = [
        each
        for each in reading.slowdowns or ()
        if each.kind in _FAULTS and _is_believed(each, reading)
    ]
    # Whatever the flags say: they show one instant, and some firmware never sets them.
    return flagged + [
        Slowdown(kind="thermal", reason=f"{each.sensor} at its limit of {each.slowdown_c:g} °C")
        for each in reading.temperatures
        if each.slowdown_c is not None and each.celsius >= each.slowdown_c
    ]


def _is_believed(slowdown: Slowdown, reading: Reading) -> bool:
    sensor = next((each for each in reading.temperatures if each.sensor == slowdown.sensor), None)
    if slowdown.sticks:
        limit_c = sensor and sensor.slowdown_c
        return bool(sensor and limit_c and sensor.celsius >= limit_c - _HELD_WITHIN_C)
    return not sensor or sensor.celsius >= (sensor.slowdown_c or _USUAL_SLOWDOWN_C) - _NEAR_C


def _flags(history: History) -> list[tuple[SlowdownKind, str]]:
    evidence: dict[Slowdown, str] = {}
    since: dict[Slowdown, float] = {}
    for sample in history.measured:
        since = {each: since.get(each, sample.at_s) for each in faults(sample.reading)}
        for each, first_s in since.items():
            if each not in evidence and (not each.flickers or sample.at_s - first_s >= _FLICKER_S):
                evidence[each] = f"{each.reason} at {first_s:.1f} s{_state(sample.reading)}"
    return [(each.kind, text) for each, text in evidence.items()]


def _counter_rises(history: History) -> list[tuple[SlowdownKind, str]]:
    rises: Counter[tuple[SlowdownKind, str, str]] = Counter()
    for first, second in history.spans:
        before = {each.reason: each.total for each in first.reading.slowdown_counters}
        for each in second.reading.slowdown_counters:
            # One that fell was reset, and says nothing.
            if each.total > before.get(each.reason, each.total):
                rises[each.kind, each.reason, each.unit] += each.total - before[each.reason]
    return [
        (kind, f"{reason} for {rise / 1e6:g} ms" if unit == "ns" else f"{reason} {rise}×")
        for (kind, reason, unit), rise in rises.items()
    ]


def _state(reading: Reading) -> str:
    parts = []
    if reading.temperature_c is not None:
        parts.append(f"{reading.temperature_c:.0f} °C")
    if reading.clock_mhz:
        parts.append(f"{reading.clock_mhz:.0f} MHz")
    if reading.raw_throttle_word:
        parts.append(f"throttle word {reading.raw_throttle_word:#x}")
    return f" ({', '.join(parts)})" if parts else ""


def too_hot(reading: Reading, settings: GuardSettings) -> str | None:
    for each in reading.temperatures:
        limit_c = min(critical_c(each), settings.critical_temperature_c or float("inf"))
        if each.celsius >= limit_c:
            return f"{each.sensor} at {each.celsius:.0f} °C, against a limit of {limit_c:.0f} °C"
    return None


def critical_c(temperature: Temperature) -> float:
    slowdown_c, shutdown_c = temperature.slowdown_c, temperature.shutdown_c
    if slowdown_c is None:
        return _ANY_CHIP_C if shutdown_c is None else shutdown_c - _PAST_SLOWDOWN_C
    if shutdown_c is None or shutdown_c <= slowdown_c:
        return slowdown_c + _PAST_SLOWDOWN_C
    return (slowdown_c + shutdown_c) / 2


def judge_critical(history: History, settings: GuardSettings) -> Judgement:
    readings = [sample.reading for sample in history.samples]
    findings = []
    if lost := next((reading.lost for reading in readings if reading.lost), None):
        findings.append(Finding.of("device_lost", history.device, lost))
    if heat := next((text for each in readings if (text := too_hot(each, settings))), None):
        findings.append(Finding.of("critical_temperature", history.device, heat))
    blind = not any(reading.temperatures for reading in readings)
    return Judgement(
        findings=tuple(findings),
        unchecked=("critical temperature: the device gives no temperature",) if blind else (),
    )
