"""AMD cards, through amdgpu's sysfs. Nothing of ROCm is needed."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from agents.devices.amd_kfd import KfdNode, kfd_nodes
from agents.devices.amd_metrics import is_integrated, parse_metrics
from agents.devices.drm import (
    DrmCard,
    closed_to_us,
    driver_version,
    read_temperatures,
    thermometers,
)
from agents.devices.fdinfo import CardUsers
from agents.devices.processes import process_name
from agents.devices.reader import Discovery, ProcessUse, Reading, Traits
from agents.protocol.devices import Device
from agents.system.resources import Ram
from agents.system.sysfs import read_bytes, read_int, read_scaled, read_text

_VEGA_20 = (0x66A0, 0x66A1, 0x66A2, 0x66A3, 0x66A4, 0x66A7, 0x66AF)
# These go into lanes. Changing a name, or giving one to a card that had none, would part that
# card from its records: so the table is closed, and the host's own pci.ids is not asked.
_NAMES = {
    0x66A1: "Instinct MI50/MI60",
    0x66AF: "Radeon VII",
    0x687F: "Radeon RX Vega",
    0x738C: "Instinct MI100",
    0x73BF: "Radeon RX 6800/6900",
    0x740F: "Instinct MI210",
    0x744C: "Radeon RX 7900",
    0x747E: "Radeon RX 7700/7800",
    0x7480: "Radeon RX 7600",
    0x74A1: "Instinct MI300X",
}


def find(host_name: str, cards: Sequence[DrmCard], root: Path) -> Discovery:
    own = [card for card in cards if card.accessible and card.driver == "amdgpu"]
    for card in own:
        card.wake()  # Its limits are read once, and stored with every result.
    readers = _readers(host_name, own, root)
    unseen = (
        f"ROCm does not see {reader.device.model} at {reader.device.pci_address}, so only Vulkan "
        "builds can use it. Check that /dev/kfd exists and that this user can open it."
        for reader in readers
        if reader.traits.selector is None
    )
    return Discovery(tuple(readers), (*closed_to_us(cards, "amdgpu"), *unseen))


def _readers(host_name: str, cards: Sequence[DrmCard], root: Path) -> list["AmdReader"]:
    nodes = {node.pci_address: node for node in kfd_nodes(root)}
    serials = [(read_text(card.folder / "unique_id") or "").lstrip("0") for card in cards]
    copies = Counter(serials)
    return [
        AmdReader(
            f"amd-{serial:0>16}"
            if serial and copies[serial] == 1
            else f"amd-{host_name}-{card.pci_address}",
            host_name,
            card,
            nodes.get(card.pci_address),
            root,
        )
        for card, serial in zip(cards, serials, strict=True)
    ]


class AmdReader:
    def __init__(
        self, device_id: str, host_name: str, card: DrmCard, node: KfdNode | None, root: Path
    ) -> None:
        self._card, self._node = card, node
        self._folder, self._hwmon = str(card.folder), str(card.hwmon)
        self._proc = str(root / "proc")
        self._thermometers = thermometers(card.hwmon)
        shares_ram = is_integrated(read_bytes(card.folder / "gpu_metrics"))
        self._ram = Ram(root) if shares_ram else None
        self._users = CardUsers(root, card.pci_address, shares_ram=shares_ram)
        self._vram_bytes = read_int(card.folder / "mem_info_vram_total") or None
        self.traits = Traits("amd", node.selector if node else None, shares_ram=shares_ram)
        known_arch = "gfx906" if card.device_id in _VEGA_20 else None
        arch = (node.arch if node else None) or known_arch
        self.device = Device(
            id=device_id,
            host=host_name,
            model=_model(card),
            # HIP compiles for one architecture, and only KFD tells which.
            backend="hip" if arch else "vulkan",
            arch=arch or f"amd-{card.device_id:04x}",
            vram_bytes=None if shares_ram else self._vram_bytes,
            driver=driver_version(root, card.driver),
            pci_address=card.pci_address,
            power_limit_w=read_scaled(card.hwmon / "power1_cap", 1e6) or None,
            max_clock_mhz=_top_level_mhz(card.folder / "pp_dpm_sclk"),
            max_memory_clock_mhz=_top_level_mhz(card.folder / "pp_dpm_mclk"),
        )

    def read(self, server_pids: Collection[int] = ()) -> Reading:
        folder, hwmon = self._folder, self._hwmon
        self._card.wake()
        blob = read_bytes(f"{folder}/gpu_metrics")
        metrics = parse_metrics(blob, vega_20=self._card.device_id in _VEGA_20)
        temperatures = read_temperatures(self._thermometers) or metrics.temperatures
        if not temperatures and (lost := self._card.lost()):
            return Reading(lost=lost)
        used = read_int(f"{folder}/mem_info_vram_used")
        host = read_int(f"{folder}/mem_info_gtt_used")
        free = None if used is None or self._vram_bytes is None else self._vram_bytes - used
        if self._ram:
            free, used, host = self._shared_free_bytes(self._ram, free, host), None, None
        return Reading(
            temperatures=temperatures,
            clock_mhz=_either(read_scaled(f"{hwmon}/freq1_input", 1e6), metrics.clock_mhz),
            memory_clock_mhz=_either(
                read_scaled(f"{hwmon}/freq2_input", 1e6), metrics.memory_clock_mhz
            ),
            busy_percent=_either(read_int(f"{folder}/gpu_busy_percent"), metrics.busy_percent),
            # Which of the two files works depends on the firmware.
            power_w=read_scaled(f"{hwmon}/power1_average", 1e6)
            or read_scaled(f"{hwmon}/power1_input", 1e6)
            or metrics.power_w
            or None,
            memory_used_bytes=used,
            memory_free_bytes=free,
            host_memory_bytes=host,
            slowdowns=metrics.slowdowns,
            raw_throttle_word=metrics.throttle_word,
            processes=self._processes(server_pids),
        )

    def _shared_free_bytes(
        self, ram: Ram, vram_free: int | None, gtt_used: int | None
    ) -> int | None:
        """An APU's VRAM is a small carve-out, beyond which it takes RAM up to the GTT's size."""
        gtt_total, available = read_int(f"{self._folder}/mem_info_gtt_total"), ram.available_bytes()
        if vram_free is None or gtt_used is None or gtt_total is None or available is None:
            return None
        return vram_free + min(gtt_total - gtt_used, available)

    def _processes(self, server_pids: Collection[int]) -> tuple[ProcessUse, ...]:
        uses = {use.pid: use for use in self._users.read(server_pids)}
        rocm = self._node.vram_bytes_by_pid() if self._node else {}
        for pid, size in rocm.items():
            name = process_name(pid, self._proc)
            if name is None and any(each in uses and each not in rocm for each in server_pids):
                # In a container KFD gives the host's pids, and this may be the server once more.
                # If it isn't, its memory still shows as the card's that no process accounts for.
                continue
            use = uses.get(pid) or ProcessUse(pid=pid, name=name)
            # Both count the same memory.
            memory_bytes = max(size, use.memory_bytes or 0)
            uses[pid] = use.model_copy(update={"memory_bytes": memory_bytes, "computes": True})
        return tuple(uses.values())


def _model(card: DrmCard) -> str:
    # Unlike cards share a device id, and differ in its revision.
    revision = (read_text(card.folder / "revision") or "").removeprefix("0x")
    identity = f"{card.device_id:04x}:{revision}" if revision else f"{card.device_id:04x}"
    return f"AMD {_NAMES.get(card.device_id, 'GPU')} [{identity}]"


def _top_level_mhz(path: Path) -> int | None:
    levels = re.findall(r"(\d+)\s*mhz", (read_text(path) or "").lower())
    return max(map(int, levels), default=None)


def _either(first: float | None, second: float | None) -> float | None:
    return second if first is None else first
