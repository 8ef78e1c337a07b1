"""Did the model go to the pinned cards? Judged from the server's log at `-lv 4`."""

import re
from collections.abc import Sequence

from agents.devices.device import Device
from agents.devices.pinning import Pin
from agents.guards.findings import Finding
from agents.guards.load_log import ALL_CARDS, read_loads

_USING = re.compile(r"using device (\S+) \((.*)\) \(([^()]*)\) - \d+ MiB free")
_PCI_ADDRESS = re.compile(r"[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")


def check_offload(
    log: str, pin: Pin, devices: Sequence[Device], wanted_layers: int | None
) -> Finding | None:
    """`wanted_layers` is None for all. Only the target is judged: a drafter may stay behind."""
    if evidence := _other_card(log, pin, devices):
        return Finding.of("wrong_card", devices[0], evidence)
    if pin.names and wanted_layers != 0 and (evidence := _shortfall(log, pin, wanted_layers)):
        return Finding.of("not_offloaded", devices[0], evidence)
    return None


def _other_card(log: str, pin: Pin, devices: Sequence[Device]) -> str | None:
    addresses = {device.pci_address for device in devices}
    for name, description, identity in _USING.findall(log):
        if name.startswith(ALL_CARDS):
            continue
        if name not in pin.names:
            return f"it used {name} ({description})"
        address = identity.lower()
        if _PCI_ADDRESS.fullmatch(address) and None not in addresses and address not in addresses:
            return (
                f"it used {description} at {address}, not {', '.join(sorted(map(str, addresses)))}"
            )
    return None


def _shortfall(log: str, pin: Pin, wanted_layers: int | None) -> str | None:
    target = next(iter(read_loads(log)), None)
    if target is None:
        return "the server's log shows no layer offloaded"
    wanted = target.layers if wanted_layers is None else min(wanted_layers, target.layers)
    if target.offloaded < wanted:
        return f"{target.offloaded} of {target.layers} layers were offloaded, not {wanted}"
    # The count is printed even when there is no card to offload to.
    if not any(each.is_on(pin) for each in target.weights):
        places = ", ".join(each.place for each in target.weights)
        return f"all weights are in host memory ({places})"
    return None
