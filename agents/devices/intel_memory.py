"""An xe card's VRAM, which only an ioctl tells."""

import ctypes
import fcntl
import os
import struct
from dataclasses import dataclass
from pathlib import Path

_DEVICE_QUERY = 0xC0286440
_MEMORY_REGIONS = 1
# extensions, query, size, data, reserved
_QUERY = struct.Struct("<QIIQ16x")
# class, instance, page size, total, used
_REGION = struct.Struct("<HHIQQ64x")
_VRAM_CLASS = 1


@dataclass(frozen=True)
class Vram:
    total_bytes: int
    """0 for an integrated GPU."""
    used_bytes: int | None
    """Some kernels tell only those with CAP_PERFMON."""


def query_vram(render_node: Path | None) -> Vram | None:
    if render_node is None:
        return None
    try:
        descriptor = os.open(render_node, os.O_RDWR)
        try:
            size = _query(descriptor, 0, 0)
            reply = ctypes.create_string_buffer(size)
            _query(descriptor, size, ctypes.addressof(reply))
        finally:
            os.close(descriptor)
        (count,) = struct.unpack_from("<I", reply.raw)
        regions = [_REGION.unpack_from(reply.raw, 8 + n * _REGION.size) for n in range(count)]
    except (OSError, struct.error):
        return None
    vram = [(total, used) for kind, _, _, total, used in regions if kind == _VRAM_CLASS]
    return Vram(sum(total for total, _ in vram), sum(used for _, used in vram) or None)


def _query(descriptor: int, size: int, address: int) -> int:
    """Returns the size of the reply."""
    argument = bytearray(_QUERY.pack(0, _MEMORY_REGIONS, size, address))
    fcntl.ioctl(descriptor, _DEVICE_QUERY, argument)
    return int(_QUERY.unpack(argument)[2])
