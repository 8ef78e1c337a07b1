"""KFD, the kernel's side of ROCm: each card's architecture, its name in ROCm, and its users."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from agents.system.sysfs import list_folder, read_int, read_pairs

_KFD = "sys/class/kfd/kfd"


@dataclass(frozen=True)
class KfdNode:
    pci_address: str
    arch: str | None
    selector: str
    """For ROCR_VISIBLE_DEVICES."""
    vram_file: str
    processes_folder: str

    def vram_bytes_by_pid(self) -> dict[int, int]:
        """Of all users' ROCm processes, under the host's pids."""
        return {
            int(pid): size
            for pid in list_folder(self.processes_folder)
            if pid.isdecimal()
            and (size := read_int(f"{self.processes_folder}/{pid}/{self.vram_file}"))
        }


def kfd_nodes(root: Path) -> list[KfdNode]:
    """The GPUs that we may use, in ROCm's order. The others' properties can't be read."""
    topology = root / _KFD / "topology/nodes"
    gpus = []
    for name in sorted(filter(str.isdecimal, list_folder(topology)), key=int):
        pairs = read_pairs(topology / name / "properties", " ")
        properties = {key: int(value) for key, value in pairs.items() if value.isdecimal()}
        if properties.get("simd_count"):
            gpus.append((read_int(topology / name / "gpu_id"), properties))
    copies = Counter(properties.get("unique_id") for _, properties in gpus)
    nodes = []
    for index, (gpu_id, properties) in enumerate(gpus):
        unique_id, place = properties.get("unique_id"), properties.get("location_id", 0)
        slot = f"{place >> 8:02x}:{place >> 3 & 31:02x}.{place & 7}"
        nodes.append(
            KfdNode(
                pci_address=f"{properties.get('domain', 0):04x}:{slot}",
                arch=_arch(properties.get("gfx_target_version")),
                # An id that two cards have selects neither.
                selector=f"GPU-{unique_id:016x}"
                if unique_id and copies[unique_id] == 1
                else str(index),
                vram_file=f"vram_{gpu_id}",
                processes_folder=str(root / _KFD / "proc"),
            )
        )
    return nodes


def _arch(version: int | None) -> str | None:
    return f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}" if version else None
