"""Finds the devices of this host."""

from dataclasses import dataclass
from pathlib import Path

from agents.devices.amd import amd_readers
from agents.devices.cpu import CpuReader
from agents.devices.drm import DrmCard, drm_cards
from agents.devices.intel import intel_readers
from agents.devices.nvidia import nvidia_readers
from agents.devices.reader import DeviceReader
from agents.protocol.devices import Device

_INTEL, _NVIDIA = 0x8086, 0x10DE


@dataclass(frozen=True)
class Discovery:
    readers: tuple[DeviceReader, ...]
    """Every GPU, then always the CPU."""
    problems: tuple[str, ...]
    """Each names its fix."""

    @property
    def devices(self) -> tuple[Device, ...]:
        return tuple(reader.device for reader in self.readers)


def discover(host_name: str, root: Path = Path("/")) -> Discovery:
    """`root` is where sys, proc and dev are."""
    cards = drm_cards(root)
    usable = [card for card in cards if card.accessible]
    nvidia, problems = nvidia_readers(host_name, root)
    amd = amd_readers(host_name, [card for card in usable if card.driver == "amdgpu"], root)
    intel = intel_readers(host_name, [card for card in usable if card.vendor_id == _INTEL], root)
    if not nvidia and not problems:
        problems += [_no_nvml(card) for card in cards if card.vendor_id == _NVIDIA]
    problems += [
        f"The {card.driver} card at {card.pci_address} is left out: this user can't open "
        f'{card.render_node}. Join the group "render" and log in again; in a container, pass it.'
        for card in cards
        if card.driver in ("amdgpu", "xe") and not card.accessible
    ]
    problems += [
        f"ROCm does not see {reader.device.model} at {reader.device.pci_address}, so only Vulkan "
        "builds can use it. Check that /dev/kfd exists and that this user can open it."
        for reader in amd
        if reader.traits.selector is None
    ]
    return Discovery((*nvidia, *amd, *intel, CpuReader(host_name, root)), tuple(problems))


def _no_nvml(card: DrmCard) -> str:
    return (
        f"The NVIDIA card at {card.pci_address} (driver {card.driver}) is left out: NVML does not "
        "see it. Install NVIDIA's own driver with libnvidia-ml; in a container, pass --gpus."
    )
