"""Whether a selector such as "gfx906", "cuda", "L4" or a host's name fits a device."""

import re

from agents.devices.device import Device

_BACKEND_NICKNAMES = {"rocm": "hip"}


def matches(selector: str, device: Device) -> bool:
    wanted = selector.strip().lower()
    wanted = _BACKEND_NICKNAMES.get(wanted, wanted)
    exact = (device.arch, device.backend, device.host, device.id, device.pci_address or "")
    # Whole words of the model's name, so that L4 does not select an L40S.
    in_name = re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", device.model.lower())
    return bool(wanted) and (wanted in map(str.lower, exact) or in_name is not None)
