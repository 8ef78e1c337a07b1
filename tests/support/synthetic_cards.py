"""A synthetic card behind the device protocol. None of its numbers was measured.

card = SyntheticCard("gfx906")          # healthy: shows the server's memory while one runs
card.set(slowdowns=(THERMAL,))          # any field of Reading, from now on
card.others = (INTRUDER,)               # other processes on the card
card.script = lambda card: ...          # called before each reading
card.answering.clear()                  # the driver hangs until .set()
"""

import threading
import time

from agents.devices.reader import CpuLoad, ProcessUse, Reading, Slowdown, Temperature, Traits
from agents.protocol.devices import Device

MIB = 1 << 20
GIB = 1 << 30

THERMAL = Slowdown(kind="thermal", reason="synthetic thermal slowdown")
POWER_CAP = Slowdown(kind="power", reason="synthetic power cap")
INTRUDER = ProcessUse(pid=4_100_000, name="intruder", memory_bytes=2 * GIB, computes=True)

_KINDS = {
    "sm_89": ("nvidia", "cuda", "Synthetic L4", 24),
    "gfx906": ("amd", "hip", "Synthetic MI50", 32),
    "bmg-g31": ("intel", "sycl", "Synthetic B70", 32),
}


def at(celsius):
    """For `card.set(temperatures=at(95))`. It slows down at 90 °C; 95 °C is critical."""
    return (Temperature(sensor="gpu", celsius=celsius, slowdown_c=90, shutdown_c=100),)


class SyntheticCard:
    def __init__(self, arch="sm_89", *, host="synthetic", index=0, vram_bytes=None):
        vendor, backend, model, vram_gib = _KINDS[arch]
        self.device = Device(
            id=f"synthetic-{host}-{arch}-{index}",
            host=host,
            model=model,
            backend=backend,
            arch=arch,
            vram_bytes=vram_bytes or vram_gib * GIB,
            driver="synthetic",
            pci_address=f"0000:{index + 1:02x}:00.0",
        )
        self.traits = Traits(vendor=vendor, selector=str(index), can_spill=vendor != "nvidia")
        self.server_bytes = 4 * GIB
        self.server_host_bytes = 8 * MIB
        self.others = ()
        self.script = None
        self.answering = threading.Event()
        self.answering.set()
        self._fields = {}

    def set(self, **fields):
        self._fields = self._fields | fields

    def heal(self):
        self._fields, self.others = {}, ()

    def read(self, server_pids=()):
        self.answering.wait()
        if self.script:
            self.script(self)
        processes = tuple(self.others)
        if server_pids:
            server = ProcessUse(
                pid=min(server_pids),
                name="llama-server",
                memory_bytes=self.server_bytes,
                host_memory_bytes=self.server_host_bytes,
                computes=True,
            )
            processes += (server,)
        used = sum(use.memory_bytes or 0 for use in processes)
        healthy = {
            "temperatures": at(40),
            "clock_mhz": 1700,
            "power_w": 150 if server_pids else 20,
            "memory_used_bytes": used,
            "memory_free_bytes": max(0, self.device.vram_bytes - used),
            "slowdowns": (),
            "processes": processes,
        }
        return Reading(**healthy | self._fields)


class SyntheticCpu:
    """A card's host under a steady load. `waiting` is the server's share of time without a core."""

    traits = Traits(vendor="cpu", shares_ram=True)
    device = Device(id="cpu-s", host="synthetic", model="Synthetic CPU", backend="cpu", arch="s")

    def __init__(self, cores=16, foreign_cores=0, waiting=0, page_ins_per_s=0, ram_bytes=64 * GIB):
        self._cores, self._ram_bytes = cores, ram_bytes
        self._rates = foreign_cores, waiting, page_ins_per_s

    def read(self, server_pids=()):
        foreign_s, waited_s, page_ins = (rate * time.monotonic() for rate in self._rates)
        return Reading(
            load=CpuLoad(cores=self._cores, busy_s=foreign_s, steal_s=0, own_s=0),
            memory_free_bytes=self._ram_bytes,
            processes=tuple(
                ProcessUse(pid=pid, busy_s=0, waited_s=waited_s, page_ins=int(page_ins))
                for pid in server_pids
            ),
        )
