"""The cores and the RAM that a new process could have, within our cgroups of either version."""

import math
from pathlib import Path

from agents.system.sysfs import read_int, read_pairs, read_text, size_bytes

# Limit, usage and the prefix in memory.stat, for cgroup v2 and v1.
_V2 = ("memory.max", "memory.current", "")
_V1 = ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_")


def own_groups(root: Path, controller: str) -> list[Path]:
    """Ours and every one above it."""
    groups = []
    for line in (read_text(root / "proc/self/cgroup") or "").splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own, mount = Path(name.lstrip("/")), root / "sys/fs/cgroup" / controllers
            groups += [mount / level for level in (own, *own.parents)]
    return groups


def quota_cores(group: Path) -> int | None:
    """None if the group's CPU time is unlimited."""
    quota, _, period = (read_text(group / "cpu.max") or "").partition(" ")
    if not quota:
        quota = read_text(group / "cpu.cfs_quota_us") or ""
        period = read_text(group / "cpu.cfs_period_us") or ""
    return math.ceil(int(quota) / int(period)) if quota.isdecimal() and period.isdecimal() else None


class Ram:
    def __init__(self, root: Path) -> None:
        self._meminfo = str(root / "proc/meminfo")
        self._zfs = str(root / "proc/spl/kstat/zfs/arcstats")
        total = size_bytes(read_pairs(self._meminfo, ":").get("MemTotal"))
        self.total_bytes = total or 0
        self._limited = [
            (folder, files)
            for folder in own_groups(root, "memory")
            for files in (_V2, _V1)
            if (limit := read_int(folder / files[0])) and (total is None or limit < total)
        ]

    def allowed_bytes(self) -> int:
        """All of it, or as much as this process's control groups may use."""
        limits = (read_int(folder / files[0]) for folder, files in self._limited)
        return min(filter(None, limits), default=self.total_bytes)

    def available_bytes(self) -> int | None:
        _, _, rest = (read_text(self._meminfo, 256) or "").partition("MemAvailable:")
        available = size_bytes(rest.partition("\n")[0].strip())
        amounts = [None if available is None else available + self._zfs_cache_bytes()]
        for folder, (limit_file, usage_file, prefix) in self._limited:
            limit, usage = read_int(f"{folder}/{limit_file}"), read_int(f"{folder}/{usage_file}")
            if limit is not None and usage is not None:
                # Usage counts the page cache, which gives way: often it is the model itself.
                stat = read_pairs(f"{folder}/memory.stat", " ")
                cache = sum(int(stat.get(f"{prefix}{k}_file", 0)) for k in ("active", "inactive"))
                amounts.append(max(0, limit - usage + cache))
        return min((amount for amount in amounts if amount is not None), default=None)

    def _zfs_cache_bytes(self) -> int:
        """It gives way like the page cache, but the kernel does not count it as available."""
        rows = read_pairs(self._zfs, " ")
        size, least = (
            size_bytes(rows.get(key, "").rpartition(" ")[2]) for key in ("size", "c_min")
        )
        return max(0, size - least) if size and least else 0
