"""What a trial is run on."""

import socket
from dataclasses import dataclass, field

from agents.devices.cpu import CpuReader
from agents.devices.reader import DeviceReader
from agents.guards.readiness import Readiness
from agents.protocol.devices import Device
from agents.protocol.host_settings import HostSettings


@dataclass(frozen=True)
class Hardware:
    host: HostSettings
    readers: tuple[DeviceReader, ...]
    """Cards of one model; a config takes as many as it asks for, from the front."""
    readiness: Readiness
    cpu: DeviceReader = field(default_factory=lambda: CpuReader(socket.gethostname()))

    @property
    def devices(self) -> tuple[Device, ...]:
        return tuple(reader.device for reader in self.readers)

    @property
    def cards_host(self) -> DeviceReader | None:
        """The CPU, unless it is the device itself."""
        return None if self.devices[0].backend == "cpu" else self.cpu
