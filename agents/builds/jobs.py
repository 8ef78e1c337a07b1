"""How many compilers may run at once."""

import os
from dataclasses import dataclass
from pathlib import Path

from agents.devices.cgroups import own_groups, quota_cores
from agents.devices.ram import Ram


@dataclass(frozen=True)
class Capacity:
    cores: int
    available_bytes: int

    def jobs(self, job_bytes: int, at_most: int | None = None) -> int:
        return max(1, min(self.cores, self.available_bytes // job_bytes, at_most or self.cores))


def capacity(system_root: Path = Path("/")) -> Capacity:
    """What this process may use, under its affinity and the limits of its control groups."""
    quotas = filter(None, map(quota_cores, own_groups(system_root, "cpu")))
    cores = min([len(os.sched_getaffinity(0)), *quotas])
    return Capacity(cores, Ram(system_root).available_bytes() or 0)
