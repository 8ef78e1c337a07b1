"""Which devices a selector such as "gfx906", "cuda", "L4" or a host's name means."""

import re
from collections.abc import Iterable, Sequence

from agents.protocol.backends import BY_GGML_NAME
from agents.protocol.devices import Device


def matches(selector: str, device: Device) -> bool:
    wanted = selector.strip().lower()
    # Whole words of the model's name, so that L4 does not select an L40S.
    word = re.escape(BY_GGML_NAME.get(wanted, wanted))
    in_name = re.search(rf"(?<!\w){word}(?!\w)", device.model.lower())
    return bool(wanted) and (wanted in map(str.lower, exact_names(device)) or in_name is not None)


def exact_names(device: Device) -> list[str]:
    """What it goes by, besides the words of its model's name."""
    in_ggml = [name for name, backend in BY_GGML_NAME.items() if backend == device.backend]
    own = (device.arch, device.backend, *in_ggml, device.host, device.id, device.pci_address)
    return list(dict.fromkeys(filter(None, own)))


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
