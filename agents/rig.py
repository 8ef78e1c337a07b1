"""What a trial is run on."""

from dataclasses import dataclass

from agents.devices.device import Device
from agents.devices.reader import DeviceReader
from agents.guards.readiness import Readiness
from agents.host import HostSettings


@dataclass(frozen=True)
class Rig:
    host: HostSettings
    readers: tuple[DeviceReader, ...]
    """Cards of one model; a config takes as many as it asks for, from the front."""
    readiness: Readiness

    @property
    def devices(self) -> tuple[Device, ...]:
        return tuple(reader.device for reader in self.readers)
