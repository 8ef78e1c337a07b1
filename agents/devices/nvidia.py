"""NVIDIA cards, through NVML."""

import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import pynvml

from agents.devices.drm import DrmCard, plausible
from agents.devices.processes import peak_and_swapped_bytes, process_name
from agents.devices.reader import (
    Discovery,
    ProcessUse,
    Reading,
    Slowdown,
    SlowdownCounter,
    Temperature,
    Traits,
)
from agents.protocol.devices import Device
from agents.system.resources import Ram
from agents.system.sysfs import read_text

# NVML's longest sample period. An older gap is one in which nobody asked.
_LONGEST_PERIOD_S = 1.0
_REASONS = {
    0x04: Slowdown(kind="power", reason="power cap"),
    0x08: Slowdown(kind="hardware", reason="hardware slowdown", flickers=True),
    # No sensor can overrule these: most cards hide the memory temperature that causes them.
    0x20: Slowdown(kind="thermal", reason="software thermal slowdown"),
    0x40: Slowdown(kind="thermal", reason="hardware thermal slowdown"),
    0x80: Slowdown(kind="hardware", reason="external power brake"),
}
# Field ids, as numbers since older bindings lack their names.
_COUNTERS = {269: _REASONS[0x20], 270: _REASONS[0x40], 271: _REASONS[0x80], 74: _REASONS[0x04]}
_MEMORY_TEMPERATURE, _SHUTDOWN_MARGIN, _SLOWDOWN_MARGIN = 82, 193, 194
# By `valueType`.
_VALUE_MEMBERS = ("dVal", "uiVal", "ulVal", "ullVal", "sllVal", "siVal", "usVal")
_LOST = {15: "it has fallen off the bus", 16: "it needs a reset"}
_VENDOR_ID = 0x10DE
_MOUNTED_DRIVER = "usr/local/nvidia/lib64"
_NO_LIBRARY, _NO_DRIVER, _MISMATCH = 12, 9, 18


class Activity:
    def __init__(self, samples_since: Callable[[int], Any]) -> None:
        self._samples_since = samples_since
        self._last_us = time.time_ns() // 1000
        self._busy_s: dict[int, float] = {}

    def busy_s(self, pids: Collection[int]) -> dict[int, float]:
        """Counters for these processes. All others are forgotten."""
        self._busy_s = {pid: self._busy_s.get(pid, 0.0) for pid in pids}
        # A process that did no work has no sample.
        samples = (self._samples_since(self._last_us) or ()) if pids else ()
        latest_us = dict.fromkeys(pids, self._last_us)
        for each in sorted(samples, key=lambda each: each.timeStamp):
            if each.pid in pids and each.timeStamp > latest_us[each.pid] and each.smUtil <= 100:
                period_s = min((each.timeStamp - latest_us[each.pid]) / 1e6, _LONGEST_PERIOD_S)
                self._busy_s[each.pid] += each.smUtil / 100 * period_s
                latest_us[each.pid] = each.timeStamp
        self._last_us = max([self._last_us, *(each.timeStamp for each in samples)])
        return self._busy_s


def find(host_name: str, cards: Sequence[DrmCard], root: Path) -> Discovery:
    readers, problems = _readers(host_name, root)
    if not readers and not problems and (root / _MOUNTED_DRIVER / "libnvidia-ml.so.1").exists():
        problems = [
            f"NVIDIA's driver is mounted in /{_MOUNTED_DRIVER}, as on GKE, and NVML does not "
            "start. Put that folder on LD_LIBRARY_PATH before starting Paddock."
        ]
    elif not readers and not problems:
        problems = [_no_nvml(card) for card in cards if card.vendor_id == _VENDOR_ID]
    return Discovery(tuple(readers), tuple(problems))


def _no_nvml(card: DrmCard) -> str:
    return (
        f"The NVIDIA card at {card.pci_address} (driver {card.driver}) is left out: NVML does not "
        "see it. Install NVIDIA's own driver with libnvidia-ml; in a container, pass --gpus."
    )


def _readers(host_name: str, root: Path) -> tuple[list["NvidiaReader"], list[str]]:
    """The readers, and what kept any card from having one."""
    try:
        pynvml.nvmlInit()
        count = pynvml.nvmlDeviceGetCount()
    except pynvml.NVMLError as error:
        if error.value in (_NO_LIBRARY, _NO_DRIVER):
            return [], []
        if error.value == _MISMATCH:
            return [], [
                "NVIDIA's library and kernel module have different versions, as they do after a "
                "driver update. Reboot this host."
            ]
        return [], [f"NVML did not start: {error}. See whether nvidia-smi works for this user."]
    readers, problems = [], []
    for index in range(count):
        try:
            readers.append(NvidiaReader(host_name, pynvml.nvmlDeviceGetHandleByIndex(index), root))
        except pynvml.NVMLError as error:
            problems.append(
                f"NVIDIA card {index} can't be used: {error}. See nvidia-smi and dmesg."
            )
    return readers, problems


class NvidiaReader:
    def __init__(self, host_name: str, handle: object, root: Path) -> None:
        self._handle = handle
        self._proc = str(root / "proc")
        self._lost: str | None = None
        uuid = pynvml.nvmlDeviceGetUUID(handle)
        major, minor = pynvml.nvmlDeviceGetCudaComputeCapability(handle)
        memory, pci = self._memory(), self._get("PciInfo")
        shares_ram = memory is None and self._memory_unsupported()
        self._ram = Ram(root) if shares_ram else None
        self._slowdown_c, self._shutdown_c = self._limits_c()
        self._activity = Activity(lambda since_us: self._get("ProcessUtilization", since_us))
        # Under WSL2 Windows owns the card: it lists no process's memory, and lets CUDA spill.
        self._in_wsl = "microsoft" in (read_text(root / "proc/sys/kernel/osrelease") or "").lower()
        # Elsewhere CUDA spills only as managed memory, and the variable for that is reserved.
        can_spill = shares_ram or self._in_wsl
        self.traits = Traits("nvidia", uuid, shares_ram=shares_ram, can_spill=can_spill)
        self.device = Device(
            id=uuid,
            host=host_name,
            model=pynvml.nvmlDeviceGetName(handle),
            backend="cuda",
            arch=f"sm_{major}{minor}",
            vram_bytes=memory.total if memory else None,
            driver=pynvml.nvmlSystemGetDriverVersion(),
            # NVML's domain has eight digits, and everyone else's four.
            pci_address=pci.busId.lower()[-12:] if pci else None,
            power_limit_w=_from_milli(self._get("EnforcedPowerLimit")),
            max_clock_mhz=self._get("MaxClockInfo", pynvml.NVML_CLOCK_SM),
            max_memory_clock_mhz=self._get("MaxClockInfo", pynvml.NVML_CLOCK_MEM),
        )

    def read(self, server_pids: Collection[int] = ()) -> Reading:
        energy_j = _from_milli(self._get("TotalEnergyConsumption"))
        return self.glance(server_pids).model_copy(update={"energy_j": energy_j})

    def glance(self, server_pids: Collection[int] = ()) -> Reading:
        self._lost = None
        reasons = self._get("CurrentClocksEventReasons")
        if reasons is None:
            reasons = self._get("CurrentClocksThrottleReasons")
        fields = self._fields(*_COUNTERS, _MEMORY_TEMPERATURE)
        memory, load = self._memory(), self._get("UtilizationRates")
        free = self._ram.available_bytes() if self._ram else memory and memory.free
        processes, desktop = self._processes(server_pids)
        clock_mhz, unlisted_busy = self._get("ClockInfo", pynvml.NVML_CLOCK_SM), None
        if self._in_wsl and not server_pids and load and clock_mhz and self.device.max_clock_mhz:
            # At idle clocks, even drawing a desktop keeps the card busy.
            unlisted_busy = load.gpu * clock_mhz / self.device.max_clock_mhz
        return Reading(
            temperatures=self._temperatures(fields.get(_MEMORY_TEMPERATURE)),
            clock_mhz=clock_mhz,
            memory_clock_mhz=self._get("ClockInfo", pynvml.NVML_CLOCK_MEM),
            busy_percent=load.gpu if load else None,
            power_w=_from_milli(self._get("PowerUsage")),
            memory_used_bytes=memory.used if memory else None,
            memory_free_bytes=free,
            slowdowns=None
            if reasons is None
            else tuple(each for bit, each in _REASONS.items() if reasons & bit),
            slowdown_counters=tuple(
                SlowdownCounter(kind=each.kind, reason=each.reason, total=fields[field], unit="ns")
                for field, each in _COUNTERS.items()
                if field in fields
            ),
            raw_throttle_word=reasons,
            processes=processes,
            # Whoever sees the desktop is not in a container, and NVML hides no user's processes.
            processes_complete=desktop or self._in_wsl,
            unlisted_busy_percent=unlisted_busy,
            lost=self._lost,
        )

    def _get(self, what: str, *arguments: object) -> Any:
        """None if this card, driver or user can't have it."""
        try:
            return getattr(pynvml, f"nvmlDeviceGet{what}")(self._handle, *arguments)
        except pynvml.NVMLError as error:
            self._lost = _LOST.get(error.value, self._lost)
            return None

    def _fields(self, *ids: int) -> dict[int, int]:
        return {
            entry.fieldId: int(getattr(entry.value, _VALUE_MEMBERS[entry.valueType]))
            for entry in self._get("FieldValues", list(ids)) or ()
            if entry.nvmlReturn == 0 and entry.valueType < len(_VALUE_MEMBERS)
        }

    def _memory(self) -> Any:
        # The first version counts what the driver reserves as used.
        return self._get("MemoryInfo", pynvml.nvmlMemory_v2) or self._get("MemoryInfo")

    def _memory_unsupported(self) -> bool:
        """So says a card that has no memory of its own, such as GB10."""
        try:
            pynvml.nvmlDeviceGetMemoryInfo(self._handle)
        except pynvml.NVMLError as error:
            return bool(error.value == pynvml.NVML_ERROR_NOT_SUPPORTED)
        return False

    def _celsius(self) -> float | None:
        sensor = pynvml.NVML_TEMPERATURE_GPU
        return plausible(self._get("TemperatureV", sensor) or self._get("Temperature", sensor))

    def _temperatures(self, memory_c: int | None) -> tuple[Temperature, ...]:
        found = []
        if celsius := self._celsius():
            found.append(
                Temperature(
                    sensor="gpu",
                    celsius=celsius,
                    slowdown_c=self._slowdown_c,
                    shutdown_c=self._shutdown_c,
                )
            )
        if celsius := plausible(memory_c):
            found.append(Temperature(sensor="memory", celsius=celsius))
        return tuple(found)

    def _limits_c(self) -> tuple[float | None, float | None]:
        """Newer cards give margins instead: degrees left, and the margin at which they act."""
        celsius, margin = self._celsius(), self._get("MarginTemperature")
        if celsius is None or margin is None:
            slowdown = self._get("TemperatureThreshold", pynvml.NVML_TEMPERATURE_THRESHOLD_SLOWDOWN)
            shutdown = self._get("TemperatureThreshold", pynvml.NVML_TEMPERATURE_THRESHOLD_SHUTDOWN)
            return plausible(slowdown), plausible(shutdown)
        at = self._fields(_SLOWDOWN_MARGIN, _SHUTDOWN_MARGIN)
        zero_c = celsius + margin
        return (
            plausible(zero_c - at.get(_SLOWDOWN_MARGIN, 0)),
            plausible(zero_c - at[_SHUTDOWN_MARGIN]) if _SHUTDOWN_MARGIN in at else None,
        )

    def _processes(
        self, server_pids: Collection[int]
    ) -> tuple[tuple[ProcessUse, ...] | None, bool]:
        """With whether any of them only draws."""
        computing = self._get("ComputeRunningProcesses")
        drawing = self._get("GraphicsRunningProcesses") or []
        if computing is None:
            return None, False
        draws = {each.pid for each in drawing}
        # Asked only about those that draw: one that computes is a holder, busy or not.
        busy_s = self._activity.busy_s(draws.difference(server_pids))
        uses = {}
        for each in (*drawing, *computing):
            name = process_name(each.pid, self._proc)
            swapped = peak_and_swapped_bytes(each.pid, self._proc)[1] if self._ram else None
            uses[each.pid] = ProcessUse(
                pid=each.pid,
                name=name,
                memory_bytes=each.usedGpuMemory,
                evicted_bytes=swapped,
                busy_s=busy_s.get(each.pid),
                # WSL's own display server lives outside our /proc, and may be listed as either.
                computes=each.pid not in draws and not (self._in_wsl and name is None),
            )
        return tuple(uses.values()), bool(draws - {each.pid for each in computing})


def _from_milli(value: int | None) -> float | None:
    return value / 1000 if value else None
