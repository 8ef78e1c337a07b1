"""The control groups whose limits bind this process. Both cgroup versions."""

import math
from pathlib import Path

from agents.devices.sysfs import read_text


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
