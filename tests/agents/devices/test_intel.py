import csv
import fcntl
from collections import namedtuple

import pytest

from agents.devices.diagnosis import diagnose
from agents.devices.discovery import discover
from agents.devices.pinning import pin
from agents.guards.throttle import faults
from tests.agents.devices.synthetic_host import add_card, add_process, link, xe_ioctl
from tests.agents.devices.test_pinning import build

MIB = 1 << 20
THROTTLE = "tile0/gt0/freq0/throttle"


def test_b580_reads_to_its_values(captures, tmp_path):
    link(tmp_path, "sys/class/drm", captures / "intel/b580-sysfs")
    reader = discover("lab", tmp_path).readers[0]
    device, reading = reader.device, reader.read()
    assert (device.model, device.arch, device.backend) == ("Intel Arc B580", "bmg-g21", "sycl")
    assert (device.power_limit_w, device.max_clock_mhz, device.vram_bytes) == (190, 2850, None)
    degrees = {each.sensor: (each.celsius, each.slowdown_c) for each in reading.temperatures}
    assert (degrees["pkg"], degrees["vram"], degrees["vram_ch_4"][0]) == ((54, 100), (56, 105), 52)
    assert (reading.clock_mhz, reading.energy_j, reading.slowdowns) == (0, 11031.745544, ())
    assert reading.memory_used_bytes is reading.memory_free_bytes is reading.power_w is None


def test_a_card_counter_stuck_at_zero_gives_way_to_the_packages(captures, tmp_path):
    link(tmp_path, "sys/class/drm", captures / "intel/b580-linux6.16-sysfs")
    reader = discover("lab", tmp_path).readers[0]
    reading = reader.read()
    assert [each.celsius for each in reading.temperatures] == [46, 48]
    assert (reading.clock_mhz, reading.energy_j) == (400, 29523.753173)
    assert reader.device.power_limit_w is None
    statuses = {status.guard: status for status in diagnose(reader)}
    assert "package only" in statuses["energy"].detail
    assert not statuses["admission"].works
    assert statuses["admission"].fix


def test_a_synthetic_ioctl_reply_with_a_real_b70s_sizes(captures, tmp_path, monkeypatch):
    (real,) = csv.DictReader((captures / "intel/b70-xpu-smi.csv").read_text().splitlines()[1:])
    total, used = (int(float(real[f"memory.{key}"]) * MIB) for key in ("total", "used"))
    monkeypatch.setattr(fcntl, "ioctl", xe_ioctl((0, 64 << 30, 5), (1, total, used)))
    add_card(tmp_path, 0, "i915", "8086:A780", "0000:00:02.0")
    add_card(tmp_path, 1, "xe", "8086:E223", "0000:03:00.0")
    reader, _ = discover("lab", tmp_path).readers
    assert (reader.device.model, reader.device.arch) == ("Intel Arc Pro B70", "bmg-g31")
    assert reader.device.vram_bytes == 32656 * MIB
    assert reader.read().memory_used_bytes // MIB == 23997


def as_the_runtime_chooses(known, env):
    """Intel's compute runtime: it sorts the GPUs that it knows, and then applies the mask."""
    by_address = env["ZE_ENABLE_PCI_ID_DEVICE_ORDER"] != "0"
    order = sorted(known, key=lambda gpu: (gpu.integrated and not by_address, gpu.address))
    return [gpu.address for n, gpu in enumerate(order) if str(n) == env["ZE_AFFINITY_MASK"]]


Gpu = namedtuple("Gpu", "driver id address integrated")
UHD_630 = Gpu("i915", "3E92", "0000:00:02.0", True)
UHD_770 = Gpu("i915", "A780", "0000:00:02.0", True)
LUNAR_LAKE = Gpu("xe", "64A0", "0000:00:02.0", True)
A380 = Gpu("i915", "56A5", "0000:05:00.0", False)
B70S = [Gpu("xe", "E223", f"0000:0{bus}:00.0", False) for bus in (3, 7)]


@pytest.mark.parametrize(
    ("known", "dropped"),
    [([], [UHD_630]), ([UHD_770], []), ([LUNAR_LAKE], []), ([A380], [UHD_630]), ([], [])],
)
def test_the_mask_names_the_card_whatever_is_beside_it(tmp_path, known, dropped):
    for number, gpu in enumerate([*dropped, *known, *B70S]):
        add_card(tmp_path, number, gpu.driver, f"8086:{gpu.id}", gpu.address)
    *readers, _ = discover("lab", tmp_path).readers

    assert len(readers) == 2 + (LUNAR_LAKE in known)
    for reader in readers:
        env = pin([reader], build("sycl"), None).env
        assert as_the_runtime_chooses([*known, *B70S], env) == [reader.device.pci_address]


def test_a_kernel_that_hides_used_memory_leaves_what_processes_show(tmp_path, monkeypatch):
    monkeypatch.setattr(fcntl, "ioctl", xe_ioctl((1, 100 * MIB, 0)))
    add_card(tmp_path, 0, "xe", "8086:E223", "0000:03:00.0")
    reader = discover("lab", tmp_path).readers[0]
    assert reader.read().memory_used_bytes is None
    info = "drm-driver: xe\ndrm-pdev: 0000:03:00.0\ndrm-client-id: 1\ndrm-resident-vram0: 30 MiB"
    add_process(tmp_path, 7, "llama-server", [info])
    assert reader.read([7]).memory_free_bytes == 70 * MIB


@pytest.mark.parametrize(
    ("reason", "faulty"), [("pl1", False), ("vr_tdc", False), ("ratl", True), ("soc_thermal", True)]
)
def test_only_a_thermal_reason_is_a_fault(tmp_path, reason, faulty):
    flags = {"status": 1, "reason_thermal": 0, f"reason_{reason}": 1}
    files = {f"{THROTTLE}/{name}": value for name, value in flags.items()}
    add_card(tmp_path, 0, "xe", "8086:E223", "0000:03:00.0", files)
    assert bool(faults(discover("lab", tmp_path).readers[0].read())) == faulty


def test_an_unreadable_thermal_flag_is_unknown_not_clear(tmp_path):
    files = {f"{THROTTLE}/reason_thermal": "", f"{THROTTLE}/reason_pl1": 0}
    add_card(tmp_path, 0, "xe", "8086:E223", "0000:03:00.0", files)
    assert discover("lab", tmp_path).readers[0].read().slowdowns is None
