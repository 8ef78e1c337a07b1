"""Which devices a spec's `devices` and `only` mean."""

from collections.abc import Iterable, Sequence

from agents.devices.device import Device
from agents.devices.selectors import matches


def allowed(only: Sequence[str], device: Device) -> bool:
    return not only or any(matches(selector, device) for selector in only)


def select(selectors: Sequence[str], devices: Sequence[Device]) -> list[Device]:
    """A selector means the CPU only where it fits no GPU: "AMD" or a host's name can fit both."""
    if not selectors:
        return _gpus_first(devices)
    chosen = {
        device.id
        for selector in selectors
        for device in _gpus_first(d for d in devices if matches(selector, d))
    }
    return [device for device in devices if device.id in chosen]


def _gpus_first(devices: Iterable[Device]) -> list[Device]:
    listed = list(devices)
    return [device for device in listed if device.backend != "cpu"] or listed
