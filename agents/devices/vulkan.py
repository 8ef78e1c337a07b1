"""Finds cards in Vulkan's raw list, which also holds software renderers and second drivers."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from agents.devices.reader import DeviceReader
from agents.protocol.builds import Build
from agents.system.errors import PaddockError

ListDevices = Callable[[Mapping[str, str]], str]

_VISIBLE = "GGML_VK_VISIBLE_DEVICES"
_FIRST_DEVICE = re.compile(r"^\s*Vulkan0: (.+) \((\d+) MiB, \d+ MiB free\)", re.MULTILINE)
_VENDOR_WORDS = {
    "nvidia": ("nvidia", "tesla", "quadro", "geforce"),
    "amd": ("amd", "radeon", "radv"),
    "intel": ("intel",),
    "cpu": ("llvmpipe", "lavapipe", "swiftshader"),
}
# Vulkan's heap is the card's memory less what the driver keeps.
_MEMORY_TOLERANCE = 0.12
# Ends the probing if a wrapper script overrides the variable.
_MOST_DEVICES = 64


@dataclass(frozen=True)
class _Listed:
    index: int
    description: str
    total_bytes: int


# Kept while this process lives: the list changes with a reboot, or with a new driver.
_found: dict[tuple[str, ...], dict[str, str]] = {}


def vulkan_variables(
    readers: Sequence[DeviceReader], build: Build, list_devices: ListDevices
) -> dict[str, str]:
    key = (build.key, build.bin_folder, *(reader.device.id for reader in readers))
    if key not in _found:
        _found[key] = _find(readers, list_devices)
    return dict(_found[key])


def _find(readers: Sequence[DeviceReader], list_devices: ListDevices) -> dict[str, str]:
    listed = _probe(list_devices, {})
    candidates = [_candidates(reader, listed) for reader in readers]
    for reader, matches in zip(readers, candidates, strict=True):
        if not matches:
            driver = "lavapipe" if reader.traits.vendor == "cpu" else "the card's Vulkan driver"
            seen = ", ".join(each.description for each in listed) or "no device"
            raise PaddockError(
                f"This build's Vulkan backend does not see {reader.device.model}; it sees {seen}. "
                f"Install {driver} (for AMD, Intel and the CPU: mesa-vulkan-drivers)."
            )
    # Twins need no telling apart when all of them are wanted.
    indices = list(dict.fromkeys(each.index for matches in candidates for each in matches))
    if len(indices) == len(readers):
        return {_VISIBLE: ",".join(map(str, indices))}
    first = readers[0]
    if len(readers) == 1 and first.traits.vendor != "nvidia" and first.device.pci_address:
        only_it = {"DRI_PRIME": f"pci-{re.sub('[:.]', '_', first.device.pci_address)}!"}
        if len(matches := _candidates(first, _probe(list_devices, only_it))) == 1:
            return {**only_it, _VISIBLE: str(matches[0].index)}
    raise PaddockError(
        f"Vulkan lists {len(indices)} devices that could be {first.device.model} "
        f"({first.device.id}) and gives no way to tell them apart. Use the {first.device.backend} "
        "backend, or ask for all of these cards."
    )


def _probe(list_devices: ListDevices, env: Mapping[str, str]) -> list[_Listed]:
    listed: list[_Listed] = []
    for index in range(_MOST_DEVICES):
        try:
            match = _FIRST_DEVICE.search(list_devices({**env, _VISIBLE: str(index)}))
        except PaddockError:
            if not listed:
                raise
            break  # Some builds abort on the first index past the end.
        if not match:
            break
        listed.append(_Listed(index, match[1], int(match[2]) << 20))
    return listed


def _candidates(reader: DeviceReader, listed: list[_Listed]) -> list[_Listed]:
    device, words = (
        reader.device,
        (*_VENDOR_WORDS[reader.traits.vendor], reader.device.model.lower()),
    )
    matches = [each for each in listed if any(word in each.description.lower() for word in words)]
    if reader.traits.vendor == "cpu":
        return matches[:1]
    vram = None if reader.traits.shares_ram else device.vram_bytes
    preferences: tuple[Callable[[_Listed], bool], ...] = (
        lambda each: each.description == device.model,
        lambda each: vram is not None and abs(each.total_bytes / vram - 1) < _MEMORY_TOLERANCE,
        # Of two drivers for one AMD card, llama.cpp itself takes this one.
        lambda each: "RADV" in each.description,
    )
    for prefers in preferences:
        matches = [each for each in matches if prefers(each)] or matches
    return matches
