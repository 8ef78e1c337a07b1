"""What a vendor's own tool says about a card, for the GPU checks."""

import json
import shutil
import subprocess


class Unavailable(Exception):
    pass


def vendor_view(device):
    """Some of total_mib, used_mib and temperature_c."""
    if device.backend == "cuda":
        query = "--query-gpu=memory.total,memory.used,temperature.gpu"
        text = _ask("nvidia-smi", f"--id={device.id}", query, "--format=csv,noheader,nounits")
        values = zip(("total_mib", "used_mib", "temperature_c"), text.split(","), strict=True)
        return {name: float(value) for name, value in values if "N/A" not in value}
    if device.backend == "hip":
        text = _ask("rocm-smi", "--showbus", "--showtemp", "--showmeminfo", "vram", "--json")
        return read_rocm_smi(text, device.pci_address)
    if device.backend == "sycl":
        described = json.loads(_ask("xpu-smi", "discovery", "-d", device.pci_address, "-j"))
        return {"total_mib": int(described["memory_physical_size_byte"]) / 2**20}
    raise Unavailable("a CPU has no vendor's tool")


def read_rocm_smi(text, pci_address):
    [card] = [c for c in json.loads(text).values() if c.get("PCI Bus", "").lower() == pci_address]
    sensors = [value for key, value in card.items() if key.startswith("Temperature")]
    return {
        "total_mib": int(card["VRAM Total Memory (B)"]) / 2**20,
        "used_mib": int(card["VRAM Total Used Memory (B)"]) / 2**20,
        "temperature_c": max(float(value) for value in sensors if value != "N/A"),
    }


def _ask(tool, *arguments):
    if not shutil.which(tool):
        raise Unavailable(f"{tool} is not installed")
    done = subprocess.run([tool, *arguments], capture_output=True, text=True, timeout=60)
    if done.returncode:
        raise Unavailable(f"{tool} failed: {done.stderr or done.stdout}")
    return done.stdout
