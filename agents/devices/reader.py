"""What every vendor's reader provides, and what it reads. What is unknown is None, never 0."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

from agents.protocol.devices import Device
from agents.system.frozen import Frozen

SlowdownKind = Literal["thermal", "hardware", "power"]
"""Sitting at the power cap is how a card normally runs; the other two spoil a measurement."""
# A sleeping card takes up to a second to wake for its first reading.
_PATIENCE_S = 3.0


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


@dataclass(frozen=True)
class Traits:
    """What pinning and the guards need to know, beyond what is stored with results."""

    vendor: str
    """As in `BACKENDS`."""
    selector: str | None = None
    """Its name in the variable that the vendor's runtime is pinned with."""
    shares_ram: bool = False
    """It has no memory of its own to speak of."""
    can_spill: bool = True
    """False where an allocation that does not fit fails outright."""
    energy_scope: str = "the whole card"


class DeviceReader(Protocol):
    @property
    def device(self) -> Device: ...

    @property
    def traits(self) -> Traits: ...

    def read(self, server_pids: Collection[int] = ()) -> Reading:
        """Look at `server_pids` closely. A failed sensor doesn't raise, but a driver may hang."""


@runtime_checkable
class Glancing(Protocol):
    """A reader whose energy counter costs more than all else: 4.6 of 6 ms on an H100."""

    def glance(self, server_pids: Collection[int] = ()) -> Reading:
        """A reading without the energy counter, which only a request's two ends need."""


_stuck: WeakKeyDictionary[DeviceReader, threading.Thread] = WeakKeyDictionary()


def read_in_time(reader: DeviceReader, patience_s: float = _PATIENCE_S) -> Reading:
    """A reading in which all is unknown if the driver hangs."""
    if (earlier := _stuck.get(reader)) and earlier.is_alive():
        return Reading()
    answers: list[Reading] = []
    thread = threading.Thread(target=lambda: answers.append(reader.read()), daemon=True)
    thread.start()
    thread.join(patience_s)
    if answers:
        return answers[0]
    _stuck[reader] = thread
    return Reading()


@dataclass(frozen=True)
class Discovery:
    readers: tuple[DeviceReader, ...]
    problems: tuple[str, ...] = ()
    """Each names its fix."""

    @property
    def devices(self) -> tuple[Device, ...]:
        return tuple(reader.device for reader in self.readers)
