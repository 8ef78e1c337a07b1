"""Finds the devices of this host, through the `find` of each vendor's reader."""

from importlib import import_module
from pathlib import Path

from agents.devices.cpu import CpuReader
from agents.devices.drm import drm_cards
from agents.devices.reader import Discovery
from agents.protocol.backends import BACKENDS, GPU_BACKENDS


def discover(host_name: str, root: Path = Path("/")) -> Discovery:
    """Every GPU, then always the CPU. `root` is where sys, proc and dev are."""
    cards = drm_cards(root)
    found: list[Discovery] = [
        import_module(f"agents.devices.{vendor}").find(host_name, cards, root)
        for vendor in dict.fromkeys(BACKENDS[name].vendor for name in GPU_BACKENDS)
        if vendor
    ]
    readers = [reader for own in found for reader in own.readers]
    problems = tuple(problem for own in found for problem in own.problems)
    return Discovery((*readers, CpuReader(host_name, root)), problems)
