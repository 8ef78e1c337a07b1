"""Who uses an AMD or Intel card, from /proc/PID/fdinfo. Other users' processes are hidden."""

import os
import time
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from agents.devices.processes import list_pids, peak_and_swapped_bytes, process_name
from agents.devices.reader import ProcessUse
from agents.system.sysfs import list_folder, read_pairs, size_bytes

# A desktop has some ten thousand open files, too many to look through at every reading. Each
# reading looks through this many of the young processes', and as many of the others', in turn.
_FILES_PER_READING = 60
# A program that wants the card opens it within this time of starting.
_YOUNG_S = 20.0


@dataclass(frozen=True)
class Client:
    pci_address: str
    id: str
    vram_bytes: int | None
    host_bytes: int | None
    evicted_bytes: int | None
    engine_ns: int | None
    cycles: tuple[tuple[int, int], ...]
    """For each kind of engine: this client's, and as many as there could have been."""


def read_client(path: str | Path) -> Client | None:
    info = read_pairs(path, ":")
    if not {"drm-driver", "drm-pdev", "drm-client-id"} <= info.keys():
        return None
    gtt = _first_size(info, "drm-resident-gtt", "drm-memory-gtt")
    system = _first_size(info, "drm-resident-system", "drm-resident-cpu", "drm-memory-cpu")
    engines_ns = (_number(info, f"drm-engine-{engine}") for engine in ("gfx", "compute"))
    vram = _first_size(
        info, "drm-resident-vram", "drm-memory-vram", "drm-resident-vram0", "drm-total-vram0"
    )
    evicted = _first_size(info, "amd-evicted-vram")
    if (requested := _first_size(info, "amd-requested-vram")) and vram is not None:
        # Vulkan asks for VRAM or else GTT, and a buffer that got GTT does not count as evicted.
        evicted = max(evicted or 0, min(requested - vram, gtt or 0))
    return Client(
        pci_address=info["drm-pdev"].lower(),
        id=info["drm-client-id"],
        vram_bytes=vram,
        host_bytes=_known_sum((gtt, system)),
        evicted_bytes=evicted,
        engine_ns=_known_sum(engines_ns),
        cycles=tuple(
            (own, total * (_number(info, f"drm-engine-capacity-{engine}") or 1))
            for engine in ("rcs", "ccs")
            if (own := _number(info, f"drm-cycles-{engine}")) is not None
            and (total := _number(info, f"drm-total-cycles-{engine}")) is not None
        ),
    )


class CardUsers:
    def __init__(self, root: Path, pci_address: str, *, shares_ram: bool) -> None:
        self._proc = str(root / "proc")
        self._pci_address = pci_address
        self._shares_ram = shares_ram
        self._first_seen: dict[int, float] | None = None
        self._young: deque[int] = deque()
        self._all: deque[int] = deque()
        self._descriptors: dict[int, list[str]] = {}
        self._worked: dict[str, tuple[float, Client, float]] = {}

    def read(self, server_pids: Collection[int]) -> tuple[ProcessUse, ...]:
        self._look_around()
        for pid in server_pids:
            self._look_through(pid)
        counted: set[str] = set()
        uses = []
        # The server first: a descriptor that two processes share counts for one of them.
        for pid in sorted(self._descriptors, key=lambda pid: pid not in server_pids):
            found = (read_client(f"{self._proc}/{pid}/fdinfo/{n}") for n in self._descriptors[pid])
            clients = {
                each.id: each
                for each in found
                if each and each.pci_address == self._pci_address and each.id not in counted
            }
            counted |= clients.keys()
            if clients:
                uses.append(self._use(pid, list(clients.values())))
            else:
                del self._descriptors[pid]
        self._worked = {key: value for key, value in self._worked.items() if key in counted}
        return tuple(uses)

    def _use(self, pid: int, clients: list[Client]) -> ProcessUse:
        vram = _known_sum(client.vram_bytes for client in clients)
        host = _known_sum(client.host_bytes for client in clients)
        evicted = _known_sum(client.evicted_bytes for client in clients)
        if self._shares_ram:
            vram, host = _known_sum((vram, host)), None
            _, evicted = peak_and_swapped_bytes(pid, self._proc)
        busy = [seconds for client in clients if (seconds := self._busy_s(client)) is not None]
        return ProcessUse(
            pid=pid,
            name=process_name(pid, self._proc),
            memory_bytes=vram,
            host_memory_bytes=host,
            evicted_bytes=evicted,
            busy_s=sum(busy) if busy else None,
        )

    def _busy_s(self, client: Client) -> float | None:
        if not client.cycles:
            return None if client.engine_ns is None else client.engine_ns / 1e9
        # Cycles come without their frequency, so each interval's share is applied to its length.
        now = time.monotonic()
        then, earlier, busy_s = self._worked.get(client.id, (now, client, 0.0))
        shares = [
            (own - own_before) / (total - total_before)
            for (own, total), (own_before, total_before) in zip(
                client.cycles, earlier.cycles, strict=False
            )
            if total > total_before and own >= own_before
        ]
        busy_s += max(shares, default=0) * (now - then)
        self._worked[client.id] = now, client, busy_s
        return busy_s

    def _look_around(self) -> None:
        now, pids, known = time.monotonic(), list_pids(self._proc), self._first_seen
        if known is None:
            self._first_seen = dict.fromkeys(pids, now - _YOUNG_S)
            for pid in pids:
                self._look_through(pid)
            return
        self._first_seen = seen = {pid: known.get(pid, now) for pid in pids}
        self._young = self._young or deque(pid for pid in pids if now - seen[pid] < _YOUNG_S)
        self._all = self._all or deque(pids)
        for queue in (self._young, self._all):
            budget = _FILES_PER_READING
            while queue and budget > 0:
                budget -= self._look_through(queue.pop())

    def _look_through(self, pid: int) -> int:
        """Returns how many files that took."""
        folder = f"{self._proc}/{pid}/fd"
        names = list_folder(folder)
        if cards := [name for name in names if _is_card(f"{folder}/{name}")]:
            self._descriptors[pid] = cards
        return len(names) + 1


def _is_card(link: str) -> bool:
    try:
        return os.readlink(link).startswith("/dev/dri/")  # noqa: PTH115
    except OSError:
        return False


def _first_size(info: Mapping[str, str], *keys: str) -> int | None:
    return next((size_bytes(info[key]) for key in keys if key in info), None)


def _number(info: Mapping[str, str], key: str) -> int | None:
    return size_bytes(info.get(key, "").removesuffix(" ns"))


def _known_sum(values: Iterable[int | None]) -> int | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
