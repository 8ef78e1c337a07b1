"""Before a sustained trial: works the device until it is as hot as it gets."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from statistics import median

from agents.devices.reader import DeviceReader, read_in_time
from agents.guards.throttle import faults
from agents.protocol.host_settings import GuardSettings

# Both in cool-downs, so that a host that limits those limits this too.
_LONGEST = 5
_PLATEAU = 1 / 3
# At its limit a card's temperature stands still, while its clocks go on sinking.
_SLOWER, _RECENT = 1.02, 5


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
