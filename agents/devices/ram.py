"""How much RAM a new process could have, within the limits of our cgroups."""

from pathlib import Path

from agents.devices.cgroups import own_groups
from agents.devices.sysfs import read_int, read_pairs, read_text, size_bytes

# Limit, usage and the prefix in memory.stat, for cgroup v2 and v1.
_V2 = ("memory.max", "memory.current", "")
_V1 = ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_")


class Ram:
    def __init__(self, root: Path) -> None:
        self._meminfo = str(root / "proc/meminfo")
        self._zfs = str(root / "proc/spl/kstat/zfs/arcstats")
        total = size_bytes(read_pairs(self._meminfo, ":").get("MemTotal"))
        self._limited = [
            (folder, files)
            for folder in own_groups(root, "memory")
            for files in (_V2, _V1)
            if (limit := read_int(folder / files[0])) and (total is None or limit < total)
        ]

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
