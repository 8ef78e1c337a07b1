import csv
import fcntl

import pytest

from agents.devices.diagnosis import diagnose
from agents.devices.discovery import discover
from agents.guards.throttle import faults
from tests.agents.devices.synthetic_host import add_card, add_process, link, xe_ioctl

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
    assert reader.traits.selector == "1", "Level Zero counts the integrated GPU"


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
