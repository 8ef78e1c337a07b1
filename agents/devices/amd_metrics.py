"""amdgpu's binary `gpu_metrics`, versions 1.0 to 1.3: the only place that tells of throttling."""

import struct
from dataclasses import dataclass

from agents.devices.drm import plausible
from agents.devices.reader import Slowdown, SlowdownKind, Temperature

_SIZES = {0: 80, 1: 96, 2: 104, 3: 120}

# RDNA 3 and 4 set the hotspot's bit nearly always, even while idle.
_STUCK_BIT = 1 << 36

# A mask, what it means, and the hwmon sensor that can confirm it.
_Bits = tuple[tuple[int, SlowdownKind, str, str | None], ...]
# `throttle_status` differs from chip to chip.
_VEGA_20: _Bits = (
    (1 << 1, "thermal", "edge temperature limit", "edge"),
    (1 << 2, "thermal", "hotspot temperature limit", "junction"),
    (1 << 3, "thermal", "memory temperature limit", "mem"),
    (0x07F0, "thermal", "regulator or board temperature limit", None),
    (0xF800, "power", "power or current limit", None),
)
_ANY_CHIP: _Bits = (
    (1 << 34, "thermal", "memory temperature limit", "mem"),
    (1 << 35, "thermal", "edge temperature limit", "edge"),
    (_STUCK_BIT, "thermal", "hotspot temperature limit", "junction"),
    (0x0023 << 32, "thermal", "chip temperature limit", None),
    (0xFFC0 << 32, "thermal", "regulator or board temperature limit", None),
    (0x0300_0000_00FF_00FF, "power", "power or current limit", None),
)


@dataclass(frozen=True)
class Metrics:
    temperatures: tuple[Temperature, ...] = ()
    busy_percent: int | None = None
    power_w: int | None = None
    clock_mhz: int | None = None
    memory_clock_mhz: int | None = None
    throttle_word: int | None = None
    slowdowns: tuple[Slowdown, ...] | None = None


def is_integrated(blob: bytes | None) -> bool:
    """Formats 2 and 3 are the APUs'."""
    return blob is not None and blob[2:3] in (b"\x02", b"\x03")


def parse_metrics(blob: bytes | None, *, vega_20: bool) -> Metrics:
    """Of any other version, all is unknown."""
    if not blob or len(blob) < 4 or blob[2] != 1 or blob[3] not in _SIZES:
        return Metrics()
    revision = blob[3]
    if len(blob) < _SIZES[revision]:
        return Metrics()
    first_temperature, busy, power = (16, 28, 34) if revision == 0 else (4, 16, 22)
    word = _field(blob, "Q", 112) if revision == 3 else None
    bits: _Bits | None = _ANY_CHIP
    if word is None:
        word, bits = _field(blob, "I", 68), _VEGA_20 if vega_20 else None
    return Metrics(
        temperatures=tuple(
            Temperature(sensor=sensor, celsius=celsius)
            for n, sensor in enumerate(("edge", "junction", "mem"))
            if (celsius := plausible(_field(blob, "H", first_temperature + 2 * n)))
        ),
        busy_percent=_field(blob, "H", busy),
        power_w=_field(blob, "H", power),
        clock_mhz=_field(blob, "H", 54),
        memory_clock_mhz=_field(blob, "H", 58),
        throttle_word=word,
        slowdowns=None
        if word is None or bits is None
        else tuple(
            Slowdown(kind=kind, reason=reason, sensor=sensor, sticks=mask == _STUCK_BIT)
            for mask, kind, reason, sensor in bits
            if word & mask
        ),
    )


def _field(blob: bytes, code: str, offset: int) -> int | None:
    value: int = struct.unpack_from(f"<{code}", blob, offset)[0]
    return None if value == (1 << 8 * struct.calcsize(f"<{code}")) - 1 else value
