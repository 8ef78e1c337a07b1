"""Refuses a config that clearly can't fit. One that may fit is tried."""

from collections.abc import Mapping, Sequence

from agents.devices.reader import DeviceReader, read_in_time
from agents.guards.findings import mib
from agents.protocol.host_settings import GuardSettings
from agents.system.errors import PaddockError

# A card that shares RAM can't be paged out, and takes the host down if it leaves it nothing.
_SYSTEM_RESERVE_BYTES = 1 << 30


def admit(
    floor: Mapping[str, int],
    used_before_bytes: int | None,
    readers: Sequence[DeviceReader],
    settings: GuardSettings,
    advice: str,
) -> None:
    """`floor` is the bytes of each thing that the config can't do without."""
    floor_bytes = sum(floor.values())
    free_bytes = headroom_bytes = 0
    for reader in readers:
        free = read_in_time(reader).memory_free_bytes
        if free is None:
            return
        free_bytes += free
        headroom_bytes += settings.headroom_mib << 20
        if reader.traits.shares_ram and reader.traits.vendor != "cpu":
            headroom_bytes += _SYSTEM_RESERVE_BYTES
    if used_before_bytes is not None:
        # Headroom stands for what an estimate leaves out, and a measurement leaves out nothing.
        if used_before_bytes <= free_bytes:
            return
        need = f"used {mib(used_before_bytes)} in an earlier trial"
    elif floor_bytes + headroom_bytes <= free_bytes:
        return
    else:
        parts = ", ".join(f"{name} {mib(size)}" for name, size in floor.items() if size)
        parts = parts if len(floor) > 1 else next(iter(floor))
        need = f"needs at least {mib(floor_bytes)} ({parts}), and {mib(headroom_bytes)} of headroom"
    where = " and ".join(reader.device.model for reader in readers)
    raise PaddockError(
        f"This config can't fit: it {need}, but there are {mib(free_bytes)} free on {where}. "
        f"{advice}"
    )
