"""Builds the sys, proc and dev of a host in a folder. What is not linked in is synthetic."""

import ctypes
import struct


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else f"{content}\n".encode())


def link(root, name, target):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).symlink_to(target)


def add_card(root, number, driver, pci_id, address, files=None):
    folder = root / f"sys/class/drm/card{number}/device"
    event = f"DRIVER={driver}\nPCI_ID={pci_id}\nPCI_SLOT_NAME={address}"
    write(folder, {"uevent": event, f"drm/renderD{128 + number}/dev": "", **(files or {})})
    write(root, {f"dev/dri/renderD{128 + number}": ""})
    return folder


def add_process(root, pid, name, fdinfo=(), other_files=0):
    write(root / f"proc/{pid}", {"comm": name})
    for number, text in enumerate(fdinfo):
        link(root, f"proc/{pid}/fd/{number}", "/dev/dri/renderD128")
        write(root / f"proc/{pid}/fdinfo", {str(number): text})
    for number in range(other_files):
        link(root, f"proc/{pid}/fd/{100 + number}", "/dev/null")


def vega_20_metrics(throttle_status=0, hotspot_c=38):
    """gpu_metrics 1.0, laid out as in the kernel's header."""
    head = struct.pack("<HBB4xQ", 80, 1, 0, 0)
    sensors = struct.pack("<6H3HHI", 36, hotspot_c, 35, 0, 0, 0, 97, 0, 0, 26, 0xFFFFFFFF)
    clocks = struct.pack("<14H", *[0xFFFF] * 7, 1725, 971, 1000, 0, 0, 0, 0)
    return head + sensors + clocks + struct.pack("<IHBB4x", throttle_status, 0, 16, 160)


def xe_ioctl(*regions):
    """Answers the query for memory regions, each given as its class, total and used bytes."""
    reply = struct.pack("<I4x", len(regions)) + b"".join(
        struct.pack("<HHIQQQQ48x", kind, 0, 4096, total, used, 0, 0)
        for kind, total, used in regions
    )

    def ioctl(_, request, argument):
        extensions, query, size, address, *_ = struct.unpack("<QIIQQQ", argument)
        if (request, extensions, query) != (0xC0286440, 0, 1) or size not in (0, len(reply)):
            raise OSError(22, "Invalid argument")
        if size:
            ctypes.memmove(address, reply, size)
        struct.pack_into("<I", argument, 12, len(reply))

    return ioctl
