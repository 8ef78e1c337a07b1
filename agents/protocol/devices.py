"""A device as the rest of Paddock knows it, and what it said while an attempt ran."""

from agents.protocol.backends import Backend
from agents.system.frozen import Frozen


class Device(Frozen):
    id: str
    """Stable across reboots and unique across hosts."""
    host: str
    model: str
    """Part of every lane: the same card must give the same text in every release."""
    backend: Backend
    """The backend that a build gets unless it names another."""
    arch: str
    vram_bytes: int | None = None
    driver: str | None = None
    pci_address: str | None = None
    power_limit_w: float | None = None
    max_clock_mhz: int | None = None
    max_memory_clock_mhz: int | None = None
    host_cpu: str | None = None
    """The host's CPU, only in the setting of an attempt on a card that also computed on it."""


class TracePoint(Frozen):
    device_id: str
    at_s: float
    """Since the attempt began, like `Sample.started_s`."""
    temperature_c: float | None = None
    clock_mhz: float | None = None
    power_w: float | None = None
    vram_used_bytes: int | None = None


class Telemetry(Frozen):
    peak_memory_bytes: int | None = None
    """The server's own: VRAM on a card, resident memory on the CPU."""
    peak_temperature_c: float | None = None
    mean_clock_mhz: float | None = None
    mean_power_w: float | None = None
    energy_j: float | None = None
    """Spent while requests were being measured."""
    unchecked: tuple[str, ...] = ()
    """Guards that had no readings, or that the host's settings loosen, each with why."""
    trace: tuple[TracePoint, ...] = ()
