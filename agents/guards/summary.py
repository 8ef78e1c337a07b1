"""Reduces an attempt's samples to the telemetry that is stored with it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from agents.guards.sampler import History
from agents.protocol.devices import Telemetry, TracePoint

# Enough to draw; peaks and means are taken from all samples.
_MOST_TRACE_POINTS = 240
# Energy counters advance about ten times a second.
_SHORTEST_ENERGY_S = 0.5
# With less of the measured time between readings, the rest would be a guess.
_LEAST_COVERAGE = 0.8


def summarise(histories: Sequence[History], unchecked: Sequence[str]) -> Telemetry:
    """Memory, power and energy are sums over the cards, and unknown if one card's is."""
    powers = [power for history in histories if (power := _mean_power_w(history))]
    power_w = sum(powers) if powers and len(powers) == len(histories) else None
    readings = [sample.reading for history in histories for sample in history.samples]
    clocks = [
        sample.reading.clock_mhz
        for history in histories
        for sample in history.measured
        if sample.periodic and sample.reading.clock_mhz
    ]
    return Telemetry(
        peak_memory_bytes=peak_memory_bytes(histories),
        peak_temperature_c=max(
            (r.temperature_c for r in readings if r.temperature_c), default=None
        ),
        mean_clock_mhz=fmean(clocks) if clocks else None,
        mean_power_w=power_w,
        energy_j=None if power_w is None else power_w * histories[0].measured_s,
        unchecked=tuple(unchecked),
        trace=tuple(point for history in histories for point in _trace(history)),
    )


def peak_memory_bytes(histories: Sequence[History], from_server: int = 0) -> int | None:
    peaks = [peak for history in histories if (peak := _peak_on_card(history, from_server))]
    return sum(peaks) if peaks and len(peaks) == len(histories) else None


def _peak_on_card(history: History, from_server: int) -> int:
    running = [
        s for s in history.samples if s.phase.server is not None and s.phase.server >= from_server
    ]
    # The card's rise may be another's doing, so it counts only if the server was never listed.
    listed = [s for s in running if any(use.memory_bytes for use in history.ours(s))]
    return max((history.server_memory_bytes(s) or 0 for s in listed or running), default=0)


def _mean_power_w(history: History) -> float | None:
    # The counter is off by up to a step in each window, and those errors add up at random.
    windows = len({sample.phase.window for sample in history.measured})
    if history.measured_s < _SHORTEST_ENERGY_S * math.sqrt(windows or 1):
        return None
    joules = seconds = 0.0
    counted = tuple(sample for sample in history.samples if sample.reading.energy_j is not None)
    for first, second in replace(history, samples=counted).spans:
        before, after = first.reading.energy_j, second.reading.energy_j
        if before is not None and after is not None and after >= before:
            joules += after - before
            seconds += second.at_s - first.at_s
    if joules and seconds >= _LEAST_COVERAGE * history.measured_s:
        return joules / seconds
    watts = [s.reading.power_w for s in history.measured if s.periodic and s.reading.power_w]
    return fmean(watts) if watts else None


def _trace(history: History) -> list[TracePoint]:
    step = math.ceil(len(history.samples) / _MOST_TRACE_POINTS) or 1
    groups = [history.samples[n : n + step] for n in range(0, len(history.samples), step)]
    points, previous = [], None
    for group in groups:
        sample = max(group, key=lambda each: each.reading.temperature_c or 0)
        reading, power_w = sample.reading, sample.reading.power_w
        if power_w is None and reading.energy_j is not None:
            if previous is None:
                previous = sample.at_s, reading.energy_j
            elif (seconds := sample.at_s - previous[0]) >= _SHORTEST_ENERGY_S / 2:
                joules = reading.energy_j - previous[1]
                power_w = round(joules / seconds, 2) if joules > 0 else None
                previous = sample.at_s, reading.energy_j
        values = (reading.temperature_c, reading.clock_mhz, power_w, reading.memory_used_bytes)
        if any(value is not None for value in values):
            points.append(
                TracePoint(
                    device_id=history.device.id,
                    at_s=round(sample.at_s, 3),
                    temperature_c=reading.temperature_c,
                    clock_mhz=reading.clock_mhz,
                    power_w=power_w,
                    vram_used_bytes=reading.memory_used_bytes,
                )
            )
    return points
