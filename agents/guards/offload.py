"""Did the model go to the pinned cards? Judged from the server's log at `-lv 4`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.devices.pinning import Pin
from agents.guards.findings import Finding
from agents.guards.sampler import Placement
from agents.protocol.devices import Device

_OFFLOADED = re.compile(r"offloaded (\d+)/(\d+) layers to GPU")
# Some builds name no kind for the weights.
_BUFFER = re.compile(
    r"(?:(\S+) (model|KV|RS|compute)|tensors: +(\S+)) buffer size = +(\d{1,12}(?:\.\d+)?) MiB"
)
# With `--split-mode tensor`, one device stands for all of the cards.
ALL_CARDS = "Meta"
# As does one buffer with `--split-mode graph`.
_SPLIT = "_Split"
# A build may skip a few of a file's tensors. More than that were left on the host.
_NEARLY_ALL = 0.95
_USING = re.compile(r"using device (\S+)(?: \((.*)\) \(([^()]*)\))? - \d+ MiB free")
_PCI_ADDRESS = re.compile(r"[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")


@dataclass(frozen=True)
class Buffer:
    place: str
    kind: str
    size_bytes: int

    def is_on(self, pin: Pin) -> bool:
        return self.spans_cards or self.place.startswith(pin.names)

    @property
    def spans_cards(self) -> bool:
        return self.place.startswith(ALL_CARDS) or self.place.endswith(_SPLIT)


@dataclass(frozen=True)
class Load:
    offloaded: int
    layers: int
    weights: tuple[Buffer, ...]
    context: tuple[Buffer, ...]
    """Its first context's only: a later one may stand in for that, or be added to it."""


def read_loads(log: str) -> list[Load]:
    """The target's comes first. A dry run, which allocates nothing, is left out."""
    parts, loads = _OFFLOADED.split(log)[1:], []
    for offloaded, layers, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        buffers = [
            Buffer(place or of_weights, kind or "model", round(float(size) * (1 << 20)))
            for place, kind, of_weights, size in _BUFFER.findall(rest)
            if float(size) > 0
        ]
        context: list[Buffer] = []
        for each in buffers:
            # A context's last buffer in each place is its compute buffer.
            ended = any(b.kind == "compute" and b.place == each.place for b in context)
            if each.kind != "model" and not ended:
                context.append(each)
        if weights := tuple(each for each in buffers if each.kind == "model"):
            loads.append(Load(int(offloaded), int(layers), weights, tuple(context)))
    return loads


def read_placement(log: str, pin: Pin, devices: Sequence[Device], weights_bytes: int) -> Placement:
    """`weights_bytes` is how much of the target is expected on the cards."""
    loads = read_loads(log)
    buffers = [each for load in loads for each in (*load.weights, *load.context)]
    return Placement(
        card_bytes={
            device.id: sum(each.size_bytes for each in buffers if each.place == name)
            for name, device in zip(pin.names, devices, strict=False)
        },
        on_host=any(load.offloaded < load.layers for load in loads)
        or any(each.kind in ("KV", "RS") and not each.is_on(pin) for each in buffers)
        or any(_falls_short(load, pin, weights_bytes) for load in loads[:1]),
    )


def _falls_short(load: Load, pin: Pin, weights_bytes: int) -> bool:
    """The host's own buffer is no guide: a mapped one spans what lies between its tensors."""
    if any(each.spans_cards for each in load.weights):
        return False
    on_cards = sum(each.size_bytes for each in load.weights if each.is_on(pin))
    return on_cards < _NEARLY_ALL * weights_bytes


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
        if name.startswith((ALL_CARDS, "CPU")):
            continue
        if name not in pin.names:
            return f"it used {name} ({description})" if description else f"it used {name}"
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
