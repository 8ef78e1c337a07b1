"""The cards under /sys/class/drm, whatever their driver, and their temperatures in hwmon."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agents.devices.reader import Temperature
from agents.system.sysfs import list_folder, read_bytes, read_pairs, read_scaled, read_text

# Drivers give 0, 255 or 511 for a sensor that is asleep or absent.
_HOTTEST_PLAUSIBLE_C = 150


@dataclass(frozen=True)
class DrmCard:
    folder: Path
    """The PCI device's."""
    driver: str
    vendor_id: int
    device_id: int
    pci_address: str
    render_node: Path | None

    @property
    def hwmon(self) -> Path:
        return next((self.folder / "hwmon").glob("hwmon*"), self.folder / "hwmon")

    @property
    def accessible(self) -> bool:
        """A container's sysfs shows the cards that were not passed to it too."""
        return self.render_node is None or os.access(self.render_node, os.R_OK | os.W_OK)

    def wake(self) -> None:
        """Opening an idle card wakes it for some seconds. Asleep, amdgpu refuses every sensor."""
        status = read_text(f"{self.folder}/power/runtime_status")
        if self.render_node and status in ("suspended", "suspending"):
            with suppress(OSError):
                os.close(os.open(self.render_node, os.O_RDWR))

    def lost(self) -> str | None:
        """Asked only when the sensors are silent: it wakes a sleeping card."""
        if not (self.folder / "uevent").exists():
            return f"{self.pci_address} is gone from the PCI bus"
        if read_bytes(self.folder / "config", 2) == b"\xff\xff":
            return f"{self.pci_address} no longer answers on the PCI bus"
        return None


def drm_cards(root: Path) -> list[DrmCard]:
    """In the order of their PCI addresses."""
    drm, cards = root / "sys/class/drm", []
    for name in list_folder(drm):
        if not re.fullmatch(r"card\d+", name):
            continue
        # Resolved, since a card's number may go to another after a reset.
        folder = (drm / name / "device").resolve()
        event = read_pairs(folder / "uevent", "=")
        if not {"DRIVER", "PCI_ID", "PCI_SLOT_NAME"} <= event.keys():
            continue
        vendor_id, device_id = (int(part, 16) for part in event["PCI_ID"].split(":"))
        render = next((n for n in list_folder(folder / "drm") if n.startswith("renderD")), None)
        node = root / "dev/dri" / render if render else None
        address = event["PCI_SLOT_NAME"].lower()
        cards.append(DrmCard(folder, event["DRIVER"], vendor_id, device_id, address, node))
    return sorted(cards, key=lambda card: card.pci_address)


def driver_version(root: Path, driver: str) -> str:
    """A driver in the kernel's tree has no version but the kernel's."""
    version = read_text(root / "sys/module" / driver / "version")
    return f"{driver} {version or read_text(root / 'proc/sys/kernel/osrelease') or ''}".strip()


def closed_to_us(cards: Sequence[DrmCard], driver: str) -> tuple[str, ...]:
    return tuple(
        f"The {card.driver} card at {card.pci_address} is left out: this user can't open "
        f'{card.render_node}. Join the group "render" and log in again; in a container, pass it.'
        for card in cards
        if card.driver == driver and not card.accessible
    )


def plausible(celsius: float | None) -> float | None:
    return celsius if celsius is not None and 0 < celsius < _HOTTEST_PLAUSIBLE_C else None


class Thermometer:
    def __init__(self, input_file: Path) -> None:
        self._stem = str(input_file).removesuffix("_input")
        self.sensor = read_text(f"{self._stem}_label") or Path(self._stem).name
        self._slowdown_c: float | None = None
        self._shutdown_c: float | None = None

    def read(self) -> Temperature | None:
        celsius = self._celsius("input")
        if celsius is None:
            return None
        # Not read once and for all: a suspended card refuses its limits too.
        if self._slowdown_c is None:
            self._slowdown_c = self._celsius("crit")
            self._shutdown_c = self._celsius("emergency")
        return Temperature(
            sensor=self.sensor,
            celsius=celsius,
            slowdown_c=self._slowdown_c,
            shutdown_c=self._shutdown_c,
        )

    def _celsius(self, suffix: str) -> float | None:
        return plausible(read_scaled(f"{self._stem}_{suffix}", 1000))


def thermometers(folder: Path) -> list[Thermometer]:
    return [Thermometer(path) for path in sorted(folder.glob("temp*_input"))]


def read_temperatures(sensors: list[Thermometer]) -> tuple[Temperature, ...]:
    return tuple(found for sensor in sensors if (found := sensor.read()))
