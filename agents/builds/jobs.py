"""How many compilers may run at once."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# The limit, the usage, and the part of the usage that the kernel would simply reclaim.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


@dataclass(frozen=True)
class Capacity:
    cores: int
    available_bytes: int

    def jobs(self, job_bytes: int, at_most: int | None = None) -> int:
        return max(1, min(self.cores, self.available_bytes // job_bytes, at_most or self.cores))


def capacity(system_root: Path = Path("/")) -> Capacity:
    """What this process may use, under its affinity and the limits of its control groups."""
    groups = list(_control_groups(system_root))
    cores = [len(os.sched_getaffinity(0)), *(n for group in groups for n in _cores(group))]
    room = [psutil.virtual_memory().available, *(n for group in groups for n in _room(group))]
    return Capacity(min(cores), min(room))


def _control_groups(system_root: Path) -> Iterator[Path]:
    """Ours and their ancestors, whose limits bind us too. Both cgroup versions."""
    with suppress(OSError):
        for line in (system_root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            for level in (group, *group.parents):
                yield system_root / "sys/fs/cgroup" / controllers / level


def _room(group: Path) -> Iterator[int]:
    for limit, usage, reclaimable in _MEMORY_FILES:
        # An unlimited group says "max", which is no number.
        with suppress(OSError, ValueError):
            room = int((group / limit).read_text()) - int((group / usage).read_text())
            with suppress(OSError, ValueError):
                counters = (group / "memory.stat").read_text().split()
                room += int(counters[counters.index(reclaimable) + 1])
            yield room


def _cores(group: Path) -> Iterator[int]:
    for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((group / f).read_text() for f in files).split())
            if quota > 0:
                yield math.ceil(quota / period)
