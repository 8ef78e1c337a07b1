"""Which guards can work on a device, from what it says right now."""

import os

from agents.devices.reader import DeviceReader, Reading, Traits, read_in_time
from agents.system.frozen import Frozen

_NO_TEMPERATURE = {
    "cpu": "Load the coretemp or k10temp module. A virtual machine has no sensors to load.",
    "intel": "Use a newer kernel: xe gives no temperatures in Linux 6.12.",
}
_NO_THROTTLE_REASONS = {
    "cpu": "Only Intel CPUs count their throttling, and not in a virtual machine.",
    "amd": "Throttling is read from gpu_metrics 1.3, or 1.0 on Vega 20; this card has neither.",
}
_NO_ENERGY = {"cpu": "Make /sys/class/powercap/intel-rapl:*/energy_uj readable, where it exists."}
_DRIVER = "Update the driver, and see whether the vendor's own tool shows it to this user."


class GuardStatus(Frozen):
    guard: str
    works: bool
    detail: str
    fix: str | None = None


def diagnose(reader: DeviceReader) -> tuple[GuardStatus, ...]:
    reading, traits = read_in_time(reader), reader.traits
    if reading.lost or reading == Reading():
        detail = reading.lost or "the device does not answer"
        fix = "See dmesg; the host probably needs a reboot."
        return (GuardStatus(guard="all", works=False, detail=detail, fix=fix),)
    checks = (_throttle, _temperature, _foreign_process, _spill, _admission, _energy)
    return tuple(check(reading, traits) for check in checks)


def _throttle(reading: Reading, traits: Traits) -> GuardStatus:
    if reading.reports_throttling:
        detail = "by the device's own reasons"
        if any(each.kind == "thermal" for each in reading.slowdown_counters):
            detail = "by counters, which also catch what happens between samples"
        return GuardStatus(guard="throttle", works=True, detail=detail)
    limited = any(each.slowdown_c for each in reading.temperatures)
    return GuardStatus(
        guard="throttle",
        works=limited,
        detail="by temperature alone" if limited else "no throttle reasons, no temperature limit",
        fix=_NO_THROTTLE_REASONS.get(traits.vendor, _DRIVER),
    )


def _temperature(reading: Reading, traits: Traits) -> GuardStatus:
    shown = ", ".join(f"{each.sensor} {each.celsius:.0f} °C" for each in reading.temperatures[:4])
    return GuardStatus(
        guard="critical temperature and cool-down",
        works=bool(shown),
        detail=shown or "no temperature can be read",
        fix=None if shown else _NO_TEMPERATURE.get(traits.vendor, _DRIVER),
    )


def _foreign_process(reading: Reading, traits: Traits) -> GuardStatus:
    fix = None
    if traits.vendor == "cpu":
        works = reading.load is not None
        detail = "by other processes' CPU time, and steal" if works else "/proc/stat gives no load"
        fix = None if works else "Run outside this sandbox, or mount a real /proc."
    elif reading.processes is None:
        works, detail, fix = False, "the driver does not list the card's processes", _DRIVER
    elif reading.unlisted_busy_percent is not None:
        works, detail = True, "Linux programs by name, Windows' by their load before a trial"
    elif traits.vendor == "nvidia" or os.geteuid() == 0:
        works, detail = True, "by the card's list of processes"
    elif reading.memory_used_bytes is None:
        works, detail = True, "this user's processes only"
        fix = "To notice other users, give the agent CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH."
    else:
        works, detail = True, "this user's processes by name, other users' by the memory they take"
    return GuardStatus(guard="foreign process", works=works, detail=detail, fix=fix)


def _spill(reading: Reading, traits: Traits) -> GuardStatus:
    if not traits.can_spill:
        detail = "not needed: an allocation that does not fit fails"
    elif traits.shares_ram:
        detail = "by the server's use of swap, and its reads from disk"
    else:
        detail = "by the server's VRAM against its load log, its host memory, and evictions"
    return GuardStatus(guard="spill", works=True, detail=detail)


def _admission(reading: Reading, traits: Traits) -> GuardStatus:
    if reading.memory_free_bytes is None:
        detail = "free memory is unknown, so every config is tried"
        return GuardStatus(guard="admission", works=False, detail=detail, fix=_DRIVER)
    kind = "RAM" if traits.shares_ram else "VRAM"
    detail = f"{reading.memory_free_bytes >> 20:,} MiB of {kind} are free"
    return GuardStatus(guard="admission", works=True, detail=detail)


def _energy(reading: Reading, traits: Traits) -> GuardStatus:
    if reading.energy_j is None and reading.power_w is None:
        fix = _NO_ENERGY.get(traits.vendor, _DRIVER)
        return GuardStatus(guard="energy", works=False, detail="no power or energy", fix=fix)
    source = "sampled power" if reading.energy_j is None else "an energy counter"
    return GuardStatus(guard="energy", works=True, detail=f"{source}, of {traits.energy_scope}")
