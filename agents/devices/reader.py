"""The protocol behind which every vendor's reader stands."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

from agents.devices.device import Device
from agents.devices.reading import Reading

Vendor = Literal["nvidia", "amd", "intel", "cpu"]

# A sleeping card takes up to a second to wake for its first reading.
_PATIENCE_S = 3.0


@dataclass(frozen=True)
class Traits:
    """What pinning and the guards need to know, beyond what is stored with results."""

    vendor: Vendor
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
