"""A host's CPU as a device."""

import os
import platform
import time
from collections.abc import Collection
from pathlib import Path

from agents.devices.drm import read_temperatures, thermometers
from agents.devices.processes import (
    TICK_S,
    companions,
    exact_cpu_s,
    peak_and_swapped_bytes,
    read_process,
    take_census,
    waited_s,
)
from agents.devices.reader import CpuLoad, ProcessUse, Reading, SlowdownCounter, Traits
from agents.protocol.devices import Device
from agents.system.resources import Ram, quota_cores
from agents.system.sysfs import read_int, read_pairs, read_scaled, read_text

_CPU_SENSORS = ("coretemp", "k10temp", "zenpower", "cpu_thermal")
# Enough cores to find a busy one's clock, without a cost that grows with the machine.
_MOST_CLOCKS = 8


class CpuReader:
    traits = Traits(vendor="cpu", shares_ram=True, energy_scope="the packages")

    def __init__(
        self, host_name: str, root: Path = Path("/"), cores: Collection[int] | None = None
    ) -> None:
        self._cores = sorted(cores or os.sched_getaffinity(0))
        self._proc = str(root / "proc")
        self._ram = Ram(root)
        self._companions = companions(os.getpid(), take_census(self._proc))
        folders = [root / f"sys/devices/system/cpu/cpu{core}" for core in self._cores]
        self._clock_files = _existing(folders, "cpufreq/scaling_cur_freq")[:_MOST_CLOCKS]
        self._core_throttles = _existing(folders, "thermal_throttle/core_throttle_count")
        # Every core repeats its package's count.
        packages = {read_int(each / "topology/physical_package_id"): each for each in folders}
        self._package_throttles = _existing(
            list(packages.values()), "thermal_throttle/package_throttle_count"
        )
        self._thermometers = [
            sensor
            for folder in sorted((root / "sys/class/hwmon").glob("hwmon*"))
            if read_text(folder / "name") in _CPU_SENSORS
            for sensor in thermometers(folder)
            if not sensor.sensor.startswith("Core ")  # The package's is the hottest core's.
        ]
        self._energy_files = [
            str(folder / "energy_uj")
            for folder in sorted((root / "sys/class/powercap").glob("intel-rapl:*"))
            if (read_text(folder / "name") or "").startswith("package")
            and read_int(folder / "energy_uj") is not None
        ]
        # A container's limit, as `docker run --cpus` sets it. It is in the name, and so in lanes.
        quota = quota_cores(root / "sys/fs/cgroup") or quota_cores(root / "sys/fs/cgroup/cpu")
        usable = min(len(self._cores), quota or len(self._cores))
        max_khz = [read_int(folder / "cpufreq/cpuinfo_max_freq") or 0 for folder in folders]
        self.device = Device(
            id=f"cpu-{host_name}",
            host=host_name,
            model=f"{_name(root)} ({usable} {'core' if usable == 1 else 'cores'})",
            backend="cpu",
            arch=platform.machine(),
            max_clock_mhz=max(max_khz) // 1000 or None,
        )

    def read(self, server_pids: Collection[int] = ()) -> Reading:
        # These two are subtracted from each other, so they are read back to back.
        load = self._load()
        processes = tuple(use for pid in server_pids if (use := self._use(pid)))
        clocks = [mhz for path in self._clock_files if (mhz := read_scaled(path, 1000))]
        energy_uj = _total(self._energy_files)
        throttles = (("core", self._core_throttles), ("package", self._package_throttles))
        return Reading(
            load=load,
            processes=processes,
            temperatures=read_temperatures(self._thermometers),
            clock_mhz=max(clocks, default=None),
            energy_j=None if energy_uj is None else energy_uj / 1e6,
            memory_free_bytes=self._ram.available_bytes(),
            slowdown_counters=tuple(
                SlowdownCounter(
                    kind="thermal", reason=f"{part} throttling", total=total, unit="events"
                )
                for part, files in throttles
                if (total := _total(files)) is not None
            ),
        )

    def _load(self) -> CpuLoad | None:
        text = (read_text(f"{self._proc}/stat", 1 << 17) or "").partition("\nintr")[0]
        rows = dict(line.split(None, 1) for line in text.splitlines() if line.startswith("cpu"))
        # The first row is the sum of the others, and is rounded once rather than once per core.
        names = ["cpu"] if len(rows) == len(self._cores) + 1 else [f"cpu{n}" for n in self._cores]
        ticks = [[int(value) for value in rows[name].split()] for name in names if name in rows]
        if not any(map(any, ticks)):  # Some sandboxes give only zeros.
            return None
        user, nice, system, _, _, irq, softirq, steal, *_ = map(sum, zip(*ticks, strict=True))
        times = os.times()
        return CpuLoad(
            cores=len(self._cores),
            busy_s=(user + nice + system + irq + softirq) * TICK_S,
            steal_s=steal * TICK_S,
            own_s=time.process_time(),
            reaped_s=times.children_user + times.children_system,
            companions_s=exact_cpu_s(self._companions),
        )

    def _use(self, pid: int) -> ProcessUse | None:
        process = read_process(pid, self._proc)
        if process is None:
            return None
        peak, swapped = peak_and_swapped_bytes(pid, self._proc)
        return ProcessUse(
            pid=pid,
            name=process.name,
            memory_bytes=peak,
            evicted_bytes=swapped,
            busy_s=process.cpu_s + process.reaped_s,
            waited_s=waited_s(pid, self._proc),
            page_ins=process.major_faults,
        )


def _existing(folders: list[Path], name: str) -> list[str]:
    return [str(folder / name) for folder in folders if (folder / name).exists()]


def _total(files: list[str]) -> int | None:
    values = [value for path in files if (value := read_int(path)) is not None]
    return sum(values) if files and len(values) == len(files) else None


def _name(root: Path) -> str:
    info = read_pairs(root / "proc/cpuinfo", ":")
    if name := info.get("model name"):
        return " ".join(name.split())
    if part := info.get("CPU part"):  # Arm cores have numbers only.
        return f"Arm {info.get('CPU implementer')}:{part}"
    return platform.machine()
