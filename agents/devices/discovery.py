"""Finds the devices of this host."""

from dataclasses import dataclass

from agents.devices.cpu import CpuReader
from agents.devices.reader import DeviceReader


@dataclass(frozen=True)
class Discovery:
    readers: tuple[DeviceReader, ...]
    """Every GPU, then always the CPU."""
    problems: tuple[str, ...]


def discover(host_name: str) -> Discovery:
    return Discovery((CpuReader(host_name),), ())
