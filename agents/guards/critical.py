"""Is the device about to shut down for heat, or gone already? Judged at all times."""

from agents.devices.reader import Reading, Temperature
from agents.guards.findings import Finding, Judgement
from agents.guards.sampler import History
from agents.protocol.host_settings import GuardSettings

# This far past the point of slowing down, slowing down is no longer holding the heat.
_PAST_SLOWDOWN_C = 5
# For a sensor that states no limit: no chip is rated to run above this.
_ANY_CHIP_C = 110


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
