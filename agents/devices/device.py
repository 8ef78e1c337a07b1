"""A device as the rest of Paddock knows it."""

from typing import Literal

from agents.frozen import Frozen

Backend = Literal["cpu", "cuda", "hip", "sycl", "vulkan"]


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
