"""What a device says at one moment. Anything that could not be read is None, never 0."""

from typing import Literal

from agents.frozen import Frozen

SlowdownKind = Literal["thermal", "hardware", "power"]
"""Sitting at the power cap is how a card normally runs; the other two spoil a measurement."""


class Temperature(Frozen):
    sensor: str
    celsius: float
    slowdown_c: float | None = None
    shutdown_c: float | None = None


class Slowdown(Frozen):
    """A reason, given by the device, for holding its clocks down right now."""

    kind: SlowdownKind
    reason: str
    sensor: str | None = None
    """The temperature that can confirm it."""
    flickers: bool = False
    """It also shows for an instant when the clocks change."""
    sticks: bool = False
    """Some chips give it all the time, so it says no more than its sensor does."""


class SlowdownCounter(Frozen):
    """Only its rise means anything. It catches what happens between two readings."""

    kind: SlowdownKind
    reason: str
    total: int
    unit: Literal["ns", "events"]


class ProcessUse(Frozen):
    pid: int
    name: str | None = None
    memory_bytes: int | None = None
    """VRAM on a card; on the CPU, the most that was ever resident."""
    host_memory_bytes: int | None = None
    """Host memory that the card uses on this process's behalf."""
    evicted_bytes: int | None = None
    """Belongs on the device, but was pushed out: from VRAM to the host, or from RAM to swap."""
    busy_s: float | None = None
    """A counter of the time that the device has worked for this process."""
    waited_s: float | None = None
    """On the CPU, a counter of the time that its threads have waited for a core."""
    page_ins: int | None = None
    """On the CPU, a counter of its major page faults."""
    computes: bool = False
    """It has a CUDA or ROCm context, and draws nothing."""


class CpuLoad(Frozen):
    """Counters over the cores that we may use."""

    cores: int
    busy_s: float
    steal_s: float
    own_s: float
    """Used by the reading process."""
    reaped_s: float = 0
    """Used by its children that have ended."""
    companions_s: float = 0
    """Used by Paddock's other processes: Ray's, and the command that started them."""


class Reading(Frozen):
    lost: str | None = None
    """Why the card no longer answers at all."""
    temperatures: tuple[Temperature, ...] = ()
    clock_mhz: float | None = None
    memory_clock_mhz: float | None = None
    busy_percent: float | None = None
    power_w: float | None = None
    energy_j: float | None = None
    """A counter."""
    memory_used_bytes: int | None = None
    memory_free_bytes: int | None = None
    host_memory_bytes: int | None = None
    """Host memory that the card uses, for all processes."""
    slowdowns: tuple[Slowdown, ...] | None = None
    slowdown_counters: tuple[SlowdownCounter, ...] = ()
    raw_throttle_word: int | None = None
    processes: tuple[ProcessUse, ...] | None = None
    """On a card, all that can be seen using it. On the CPU, those that were asked about."""
    processes_complete: bool = False
    """Memory that they leave unexplained is no sign of another user."""
    unlisted_busy_percent: float | None = None
    """With no server running, the share of its full speed that goes to users it can't list."""
    load: CpuLoad | None = None

    @property
    def reports_throttling(self) -> bool:
        counted = any(each.kind == "thermal" for each in self.slowdown_counters)
        return counted or self.slowdowns is not None

    @property
    def temperature_c(self) -> float | None:
        """The hottest sensor's."""
        return max((each.celsius for each in self.temperatures), default=None)
