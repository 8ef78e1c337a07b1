"""Before a sustained trial: works the device until it is as hot as it gets."""

import time
from collections.abc import Callable, Sequence

from agents.devices.reader import DeviceReader, read_in_time
from agents.guards.settings import GuardSettings
from agents.guards.throttle import faults

# Both in cool-downs, so that a host that limits those limits this too.
_LONGEST = 5
_PLATEAU = 1 / 3


def soak(
    readers: Sequence[DeviceReader], settings: GuardSettings, work: Callable[[], object]
) -> None:
    """It ends once the device slows down for heat, or has stopped gaining degrees."""
    began = last_rise = time.monotonic()
    hottest_c = float("-inf")
    while (now := time.monotonic()) - began < _LONGEST * settings.cool_down_s:
        readings = [read_in_time(reader) for reader in readers]
        if any(fault.kind == "thermal" for reading in readings for fault in faults(reading)):
            return
        celsius = max(reading.temperature_c or 0.0 for reading in readings)
        if celsius >= hottest_c + 1:
            hottest_c, last_rise = celsius, now
        elif now - last_rise > _PLATEAU * settings.cool_down_s:
            return
        work()
