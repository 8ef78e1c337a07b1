"""Intel cards on the xe driver. Nothing of oneAPI is needed."""

import ctypes
import fcntl
import os
import struct
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from agents.devices.drm import (
    DrmCard,
    closed_to_us,
    driver_version,
    read_temperatures,
    thermometers,
)
from agents.devices.fdinfo import CardUsers
from agents.devices.reader import Discovery, ProcessUse, Reading, Slowdown, Traits
from agents.protocol.devices import Device
from agents.system.resources import Ram
from agents.system.sysfs import list_folder, read_int, read_scaled

# These go into lanes. Changing a name, or giving one to a card that had none, would part that
# card from its records: so the table is closed.
_NAMES = {0xE20B: "Arc B580", 0xE20C: "Arc B570", 0xE211: "Arc Pro B60", 0xE223: "Arc Pro B70"}
_ARCHES = ((range(0xE202, 0xE217), "bmg-g21"), (range(0xE220, 0xE224), "bmg-g31"))
_THERMAL_WORDS = ("thermal", "prochot", "ratl")
_DEVICE_QUERY = 0xC0286440
_MEMORY_REGIONS = 1
# extensions, query, size, data, reserved
_QUERY = struct.Struct("<QIIQ16x")
# class, instance, page size, total, used
_REGION = struct.Struct("<HHIQQ64x")
_VRAM_CLASS = 1
_VENDOR_ID = 0x8086
# DG1, Alchemist and Ponte Vecchio. Every later discrete card is on the xe driver.
_DISCRETE_ON_I915 = ("0b6", "0bd", "490", "4f8", "569", "56a", "56b", "56c")
_USUAL_INTEGRATED_ADDRESS = "0000:00:02."


def find(host_name: str, cards: Sequence[DrmCard], root: Path) -> Discovery:
    own = [card for card in cards if card.accessible and card.vendor_id == _VENDOR_ID]
    # Level Zero's order, in which cards on i915 count too. It drops an integrated GPU that is too
    # old for it before it applies the mask, which moves no card as long as those come last.
    ranked = enumerate(sorted(own, key=_is_integrated))
    readers = (
        IntelReader(host_name, card, rank, root) for rank, card in ranked if card.driver == "xe"
    )
    return Discovery(tuple(readers), closed_to_us(cards, "xe"))


def _is_integrated(card: DrmCard) -> bool:
    if card.driver != "xe":
        return not f"{card.device_id:04x}".startswith(_DISCRETE_ON_I915)
    if vram := query_vram(card.render_node):
        return vram.total_bytes == 0
    return card.pci_address.startswith(_USUAL_INTEGRATED_ADDRESS)


class IntelReader:
    def __init__(self, host_name: str, card: DrmCard, rank: int, root: Path) -> None:
        self._card = card
        hwmon, frequency = card.hwmon, card.folder / "tile0/gt0/freq0"
        self._clock_file = str(frequency / "act_freq")
        self._reasons = [
            (f"{frequency}/throttle/{name}", _slowdown(name.removeprefix("reason_")))
            for name in sorted(list_folder(frequency / "throttle"))
            if name.startswith("reason_")
        ]
        self._thermometers = thermometers(hwmon)
        # On some cards the whole card's counter stays at 0, and only the package's runs.
        whole_card = bool(read_int(hwmon / "energy1_input"))
        self._energy_file = str(hwmon / ("energy1_input" if whole_card else "energy2_input"))
        vram = query_vram(card.render_node)
        shares_ram = vram is not None and vram.total_bytes == 0
        self._ram = Ram(root) if shares_ram else None
        self._users = CardUsers(root, card.pci_address, shares_ram=shares_ram)
        self.traits = Traits(
            "intel",
            str(rank),
            shares_ram=shares_ram,
            energy_scope="the whole card" if whole_card else "the package only",
        )
        number = card.device_id
        limit_uw = read_int(hwmon / "power1_cap") or read_int(hwmon / "power1_max")
        self.device = Device(
            # The card has no serial number that can be read, so its id follows the slot.
            id=f"intel-{host_name}-{card.pci_address}",
            host=host_name,
            model=f"Intel {_NAMES.get(number, f'GPU [{number:04x}]')}",
            backend="sycl",
            arch=next((arch for ids, arch in _ARCHES if number in ids), f"xe-{number:04x}"),
            vram_bytes=vram.total_bytes or None if vram else None,
            driver=driver_version(root, card.driver),
            pci_address=card.pci_address,
            power_limit_w=limit_uw / 1e6 if limit_uw else None,
            max_clock_mhz=read_int(frequency / "rp0_freq") or None,
        )

    def read(self, server_pids: Collection[int] = ()) -> Reading:
        temperatures = read_temperatures(self._thermometers)
        if not temperatures and (lost := self._card.lost()):
            return Reading(lost=lost)
        flags = [(read_int(path), slowdown) for path, slowdown in self._reasons]
        thermal_flags = [flag for flag, slowdown in flags if slowdown.kind == "thermal"]
        known = any(thermal_flags) or (bool(thermal_flags) and None not in thermal_flags)
        processes = self._users.read(server_pids)
        used, free = self._memory_bytes(processes)
        return Reading(
            temperatures=temperatures,
            clock_mhz=read_int(self._clock_file),
            energy_j=read_scaled(self._energy_file, 1e6) or None,
            memory_used_bytes=used,
            memory_free_bytes=free,
            slowdowns=tuple(slowdown for flag, slowdown in flags if flag) if known else None,
            processes=processes,
        )

    def _memory_bytes(self, processes: tuple[ProcessUse, ...]) -> tuple[int | None, int | None]:
        """Used and free. Where the kernel won't tell, used is what the visible processes have."""
        if self._ram:
            return None, self._ram.available_bytes()
        vram = query_vram(self._card.render_node)
        used = (vram and vram.used_bytes) or sum(u.memory_bytes or 0 for u in processes) or None
        return used, max(0, vram.total_bytes - (used or 0)) if vram else None


def _slowdown(reason: str) -> Slowdown:
    thermal = any(word in reason for word in _THERMAL_WORDS)
    return Slowdown(kind="thermal" if thermal else "power", reason=f"throttle reason {reason}")


@dataclass(frozen=True)
class Vram:
    total_bytes: int
    """0 for an integrated GPU."""
    used_bytes: int | None
    """Some kernels tell only those with CAP_PERFMON."""


def query_vram(render_node: Path | None) -> Vram | None:
    if render_node is None:
        return None
    try:
        descriptor = os.open(render_node, os.O_RDWR)
        try:
            size = _query(descriptor, 0, 0)
            reply = ctypes.create_string_buffer(size)
            _query(descriptor, size, ctypes.addressof(reply))
        finally:
            os.close(descriptor)
        (count,) = struct.unpack_from("<I", reply.raw)
        regions = [_REGION.unpack_from(reply.raw, 8 + n * _REGION.size) for n in range(count)]
    except (OSError, struct.error):
        return None
    vram = [(total, used) for kind, _, _, total, used in regions if kind == _VRAM_CLASS]
    return Vram(sum(total for total, _ in vram), sum(used for _, used in vram) or None)


def _query(descriptor: int, size: int, address: int) -> int:
    """Returns the size of the reply."""
    argument = bytearray(_QUERY.pack(0, _MEMORY_REGIONS, size, address))
    fcntl.ioctl(descriptor, _DEVICE_QUERY, argument)
    return int(_QUERY.unpack(argument)[2])
