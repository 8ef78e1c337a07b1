"""Temperatures from a hwmon folder, each with its own limits."""

from pathlib import Path

from agents.devices.reader import Temperature
from agents.system.sysfs import read_scaled, read_text

# Drivers give 0, 255 or 511 for a sensor that is asleep or absent.
_HOTTEST_PLAUSIBLE_C = 150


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
