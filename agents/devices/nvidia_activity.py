"""How long an NVIDIA card has worked for each process, added up from NVML's percentages."""

import time
from collections.abc import Callable, Collection
from typing import Any

# NVML's longest sample period. An older gap is one in which nobody asked.
_LONGEST_PERIOD_S = 1.0


class Activity:
    def __init__(self, samples_since: Callable[[int], Any]) -> None:
        self._samples_since = samples_since
        self._last_us = time.time_ns() // 1000
        self._busy_s: dict[int, float] = {}

    def busy_s(self, pids: Collection[int]) -> dict[int, float]:
        """Counters for these processes. All others are forgotten."""
        self._busy_s = {pid: self._busy_s.get(pid, 0.0) for pid in pids}
        # A process that did no work has no sample.
        samples = (self._samples_since(self._last_us) or ()) if pids else ()
        latest_us = dict.fromkeys(pids, self._last_us)
        for each in sorted(samples, key=lambda each: each.timeStamp):
            if each.pid in pids and each.timeStamp > latest_us[each.pid] and each.smUtil <= 100:
                period_s = min((each.timeStamp - latest_us[each.pid]) / 1e6, _LONGEST_PERIOD_S)
                self._busy_s[each.pid] += each.smUtil / 100 * period_s
                latest_us[each.pid] = each.timeStamp
        self._last_us = max([self._last_us, *(each.timeStamp for each in samples)])
        return self._busy_s
