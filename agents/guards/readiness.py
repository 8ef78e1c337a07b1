"""Before a trial: waits until its devices are free, and either cool or as hot as they get."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from statistics import median

from agents.devices.processes import busiest, others_running, take_census
from agents.devices.reader import CpuLoad, DeviceReader, Reading, read_in_time
from agents.guards.cpu_load import name_busiest, not_ours_s, tolerated_cores
from agents.guards.exclusivity import who_holds
from agents.guards.findings import Finding
from agents.guards.throttle import faults
from agents.protocol.host_settings import GuardSettings
from agents.system.errors import PaddockError
from agents.system.progress import Activity, Progress

# The first look is soon, as the last server's memory may be only just being freed.
_FIRST_PAUSE_S = 0.02
_LONGEST_PAUSE_S = 1.0
# The shortest time over which the kernel's ticks give a usable load.
_LOAD_WINDOW_S = 0.25
# Before a rerun, a card comes this many times closer to idle, and has this many times as long.
_THOROUGH = 3
# A card that has not lost a degree for this share of the limit is as cool as the room allows.
_PLATEAU_SHARE = 1 / 3
# Both in cool-downs, so that a host that limits those limits this too.
_LONGEST = 5
_PLATEAU = 1 / 3
# At its limit a card's temperature stands still, while its clocks go on sinking.
_SLOWER, _RECENT = 1.02, 5


class Readiness:
    """Kept for as long as the agent lives: it learns each card's idle temperature."""

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self._idle_c: dict[str, float] = {}
        self._last_load: tuple[float, CpuLoad] | None = None

    def wait(
        self,
        readers: Sequence[DeviceReader],
        progress: Progress,
        *,
        thorough: bool,
        cool: bool = True,
    ) -> None:
        """Past a limit the trial goes ahead, for the guards to judge. A lost card raises."""
        for reader in readers:
            reading = _read(reader)
            if reader.traits.vendor == "cpu":
                reading = self._await_quiet(reader, reading, progress, thorough)
            else:
                reading = self._await_free(reader, reading, progress)
            if cool:
                self._await_cool(reader, reading, progress, thorough)

    def wait_for_host(
        self, cpu: DeviceReader, progress: Progress, *, thorough: bool, computes: bool
    ) -> None:
        """Before a trial on cards. `computes`: whether it leaves work to the CPU."""
        self._await_quiet(cpu, _read(cpu), progress, thorough, computes)

    def _await_free(self, reader: DeviceReader, reading: Reading, progress: Progress) -> Reading:
        deadline, pause_s = time.monotonic() + self._settings.holder_wait_s, _FIRST_PAUSE_S
        label = ""
        while time.monotonic() < deadline:
            if not (who := who_holds(reading, self._settings)):
                break
            # Its memory changes all the time, and a label must not.
            if who.partition(" with ")[0] not in label:
                label = f"Waiting for {reader.device.model}, held by {who}"
            progress.report(Activity(label=label))
            progress.sleep(pause_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
            reading = _read(reader)
        return reading

    def _await_quiet(
        self,
        reader: DeviceReader,
        reading: Reading,
        progress: Progress,
        thorough: bool,
        computes: bool = True,
    ) -> Reading:
        if reading.load is None:
            return reading
        limit = tolerated_cores(reading.load.cores, self._settings, computes=computes)
        busy = self._busy_since_last_look(reading.load, limit)
        if limit >= reading.load.cores or not (thorough or (busy and others_running() != 0)):
            return reading
        deadline, pause_s = time.monotonic() + self._settings.busy_cpu_wait_s, _LOAD_WINDOW_S
        census = take_census()
        while time.monotonic() < deadline:
            progress.sleep(pause_s)
            reading = _read(reader)
            if reading.load is None or not self._busy_since_last_look(reading.load, limit):
                break
            before, census = census, take_census()
            who = name_busiest(busiest(before, census, ())[:1]) or "work that this user can't see"
            progress.report(Activity(label=f"Waiting for the CPU, busy with {who}"))
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
        return reading

    def _busy_since_last_look(self, load: CpuLoad, limit: float) -> bool:
        """Between trials this costs no time: the last trial itself was the window."""
        last, now = self._last_load, time.monotonic()
        self._last_load = now, load
        if last is None:
            return True
        then, before = last
        return not_ours_s(before, load) - (load.reaped_s - before.reaped_s) > limit * (now - then)

    def _await_cool(
        self, reader: DeviceReader, reading: Reading, progress: Progress, thorough: bool
    ) -> None:
        device, factor = reader.device, _THOROUGH if thorough else 1
        limit_s = self._settings.cool_down_s * factor
        started = last_fall = time.monotonic()
        coolest_c, pause_s = float("inf"), _FIRST_PAUSE_S
        while (celsius := reading.temperature_c) is not None:
            idle_c = self._idle_c[device.id] = min(celsius, self._idle_c.get(device.id, celsius))
            target_c = idle_c + self._settings.cool_within_c / factor
            hot = any(each.kind == "thermal" for each in faults(reading))
            now = time.monotonic()
            if (celsius <= target_c and not hot) or now - started >= limit_s:
                return
            if celsius <= coolest_c - 1:
                coolest_c, last_fall = celsius, now
            elif now - last_fall > limit_s * _PLATEAU_SHARE and not hot:
                self._idle_c[device.id] = celsius
                return
            progress.report(Activity(label=f"Letting {device.model} cool down"))
            progress.sleep(pause_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
            reading = _read(reader)


def _read(reader: DeviceReader) -> Reading:
    reading = read_in_time(reader)
    if reading.lost:
        raise PaddockError(Finding.of("device_lost", reader.device, reading.lost).message)
    return reading


def soak(
    readers: Sequence[DeviceReader],
    settings: GuardSettings,
    work: Callable[[], object],
    *,
    thorough: bool,
) -> None:
    """It ends once the device gets neither hotter nor slower.

    One that has been soaked thoroughly only has to make up for a load, and is ready once it
    throttles.
    """
    began = last_change = time.monotonic()
    hottest_c, slowest_s = float("-inf"), 0.0
    durations_s: deque[float] = deque(maxlen=_RECENT)
    while (now := time.monotonic()) - began < _LONGEST * settings.cool_down_s:
        readings = [read_in_time(reader) for reader in readers]
        throttles = any(fault.kind == "thermal" for each in readings for fault in faults(each))
        if throttles and not thorough:
            return
        if (celsius := max(reading.temperature_c or 0.0 for reading in readings)) >= hottest_c + 1:
            hottest_c, last_change = celsius, now
        if len(durations_s) == _RECENT and (usual_s := median(durations_s)) > slowest_s * _SLOWER:
            slowest_s, last_change = usual_s, now
        if now - last_change > _PLATEAU * settings.cool_down_s:
            return
        work()
        durations_s.append(time.monotonic() - now)
