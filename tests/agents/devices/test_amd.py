import errno
import json
import os
import shutil
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.devices.amd_kfd import kfd_nodes
from agents.devices.amd_metrics import Metrics, parse_metrics
from agents.devices.diagnosis import diagnose
from agents.devices.discovery import discover
from agents.guards.throttle import faults
from tests.agents.devices.synthetic_host import add_card, add_process, link, vega_20_metrics, write

KFD = "sys/class/kfd/kfd"


def captured(root, folder):
    link(root, "sys/class/drm", folder)
    return discover("lab", root).readers[0]


def degrees(reading):
    return [(each.sensor, each.celsius, each.slowdown_c) for each in reading.temperatures]


def junction(celsius, limit_c):
    values = {"label": "junction", "input": celsius * 1000, "crit": limit_c * 1000}
    return {f"hwmon/hwmon0/temp2_{name}": value for name, value in values.items()}


def add_mi50(root, number=0, unique_id=0x111111111111111, files=None):
    """Synthetic: no sysfs tree of an MI50 has been captured."""
    bus = 0x63 + number
    node = f"simd_count 240\ngfx_target_version 90006\nlocation_id {bus << 8}\ndomain 0"
    write(
        root / KFD / f"topology/nodes/{number + 1}",
        {"properties": f"{node}\nunique_id {unique_id}", "gpu_id": 500 + number},
    )
    files = {"unique_id": f"{unique_id:016x}", "gpu_metrics": vega_20_metrics(), **(files or {})}
    return add_card(root, number, "amdgpu", "1002:66A1", f"0000:{bus:x}:00.0", files)


def test_vega_56_reads_to_its_values_with_throttling_unknown(captures, tmp_path):
    reader = captured(tmp_path, captures / "amd/vega56-sysfs")
    device, reading = reader.device, reader.read()
    assert (device.id, device.model) == ("amd-lab-0000:0b:00.0", "AMD Radeon RX Vega [687f]")
    assert (device.vram_bytes, device.power_limit_w) == (8573157376, 260)
    assert (reading.memory_used_bytes, reading.host_memory_bytes) == (16613376, 12337152)
    assert degrees(reading) == [("edge", 38, 85), ("junction", 38, 105), ("mem", 39, 95)]
    assert (reading.power_w, reading.clock_mhz, reading.busy_percent) == (8, 26, 0)
    assert reading.slowdowns is None


def test_a_cool_rx_7600s_with_its_hotspot_bit_set_is_not_throttled(captures, tmp_path):
    reader = captured(tmp_path, captures / "amd/rx7600s-sysfs")
    reading = reader.read()
    assert degrees(reading) == [("edge", 53, 100), ("junction", 54, 100), ("mem", 60, 105)]
    assert (reading.power_w, reader.device.power_limit_w, reading.clock_mhz) == (1, 95, 0)
    assert reader.device.vram_bytes is reading.memory_used_bytes is None
    assert reading.raw_throttle_word == 0x1000000000
    assert faults(reading) == []


@pytest.mark.parametrize(("celsius", "throttled"), [(100, False), (107, False), (109, True)])
def test_a_synthetic_rx_7900s_stuck_hotspot_bit_counts_only_at_the_limit(
    tmp_path, celsius, throttled
):
    metrics = struct.pack("<HBB108xQ", 120, 1, 3, 1 << 36)
    files = {"gpu_metrics": metrics, **junction(celsius, limit_c=110)}
    add_card(tmp_path, 0, "amdgpu", "1002:744C", "0000:03:00.0", files)
    assert bool(faults(discover("lab", tmp_path).readers[0].read())) == throttled


@pytest.mark.parametrize(("celsius", "throttled"), [(99, False), (101, True)])
def test_a_sensor_at_its_limit_counts_though_the_throttle_word_is_0(tmp_path, celsius, throttled):
    add_mi50(tmp_path, files=junction(celsius, limit_c=100))
    reading = discover("lab", tmp_path).readers[0].read()
    assert reading.raw_throttle_word == 0
    assert [each.kind for each in faults(reading)] == ["thermal"] * throttled


@pytest.mark.parametrize(
    ("name", "celsius", "others"),
    [
        ("rx6900xt-v1.3.bin", [56, 59, 54], (3, 36, 500, 1000)),
        ("rx7800xt-v1.3.bin", [24, 31, 48], (24, 32, 2011, 456)),
        ("mangohud-dgpu-v1.3.bin", [36, 49, 36], (64, 33, 2165, 1000)),
    ],
)
def test_gpu_metrics_read_to_their_values(captures, name, celsius, others):
    found = parse_metrics((captures / "amd/gpu_metrics" / name).read_bytes(), vega_20=False)
    assert [each.celsius for each in found.temperatures] == celsius
    assert (found.busy_percent, found.power_w, found.clock_mhz, found.memory_clock_mhz) == others
    assert found.slowdowns == ()


@pytest.mark.parametrize("name", ["mangohud-apu-v2.2.bin", "strixpoint-v3.0.bin"])
def test_an_apus_metrics_are_unknown_and_its_memory_is_ram(captures, tmp_path, name):
    blob = (captures / "amd/gpu_metrics" / name).read_bytes()
    assert parse_metrics(blob, vega_20=False) == Metrics()
    sizes = {"vram_total": 500, "vram_used": 100, "gtt_total": 9000, "gtt_used": 0}
    files = {f"mem_info_{key}": size for key, size in sizes.items()} | {"gpu_metrics": blob}
    add_card(tmp_path, 0, "amdgpu", "1002:1586", "0000:03:00.0", files)
    write(tmp_path, {"proc/meminfo": "MemAvailable: 4 kB"})
    assert discover("lab", tmp_path).readers[0].read().memory_free_bytes == 400 + 4096


@given(st.sampled_from([b"", b"P\0\1\0", b"x\0\1\3"]), st.binary(max_size=130))
def test_no_blob_gives_an_impossible_temperature(header, rest):
    found = parse_metrics(header + rest, vega_20=True)
    assert all(0 < each.celsius < 150 for each in found.temperatures)


def test_kfd_gives_each_mi210_its_address_arch_and_name(captures, tmp_path):
    link(tmp_path, f"{KFD}/topology", captures / "amd/mi210-kfd")
    assert [(node.pci_address, node.arch, node.selector) for node in kfd_nodes(tmp_path)] == [
        ("0000:63:00.0", "gfx90a", "GPU-0222222222222222"),
        ("0000:43:00.0", "gfx90a", "GPU-3333333333333333"),
    ]


def test_a_synthetic_tree_with_a_real_mi50s_values_reads_as_rocm_smi_did(captures, tmp_path):
    real = json.loads((captures / "amd/mi50-rocm-smi.json").read_text())["card0"]
    files = {
        "revision": "0x02",
        "mem_info_vram_total": real["VRAM Total Memory (B)"],
        "mem_info_vram_used": real["VRAM Total Used Memory (B)"],
        "hwmon/hwmon3/power1_average": "",
        "hwmon/hwmon3/power1_input": 26_000_000,
    }
    add_mi50(tmp_path, unique_id=int(real["Unique ID"], 16), files=files)
    found = discover("lab", tmp_path)
    reader, reading = found.readers[0], found.readers[0].read()
    assert found.problems == ()
    assert reader.device.model == "AMD Instinct MI50/MI60 [66a1:02]"
    assert (reader.device.arch, reader.traits.selector) == ("gfx906", "GPU-0111111111111111")
    assert reading.memory_free_bytes == 34342961152 - 10850304
    assert (reading.temperature_c, reading.power_w, reading.clock_mhz) == (38, 26, 1725)


@pytest.mark.parametrize(("status", "faulty"), [(1 << 2, True), (1 << 5, True), (1 << 13, False)])
def test_vega_20s_synthetic_bits_tell_heat_from_power(tmp_path, status, faulty):
    blob = vega_20_metrics(status, hotspot_c=99)
    add_mi50(tmp_path, files={"gpu_metrics": blob})
    assert bool(faults(discover("lab", tmp_path).readers[0].read())) == faulty
    assert parse_metrics(blob, vega_20=False).slowdowns is None


def test_cards_with_one_serial_number_are_told_apart_by_place(tmp_path):
    add_mi50(tmp_path, 0), add_mi50(tmp_path, 1)
    readers = discover("lab", tmp_path).readers[:2]
    assert [each.traits.selector for each in readers] == ["0", "1"]
    assert len({each.device.id for each in readers}) == 2


def test_rocms_and_drms_counts_of_one_process_are_not_added(tmp_path):
    add_mi50(tmp_path)
    info = "drm-driver: amdgpu\ndrm-pdev: 0000:63:00.0\ndrm-client-id: 1\ndrm-memory-vram: 4 KiB"
    add_process(tmp_path, 7, "llama-server", [info])
    add_process(tmp_path, 8, "roots-trainer")
    write(tmp_path / KFD, {"proc/7/vram_500": 5000, "proc/8/vram_500": 70, "proc/9/vram_501": 1})
    uses = discover("lab", tmp_path).readers[0].read([7]).processes
    assert {use.name: use.memory_bytes for use in uses} == {
        "llama-server": 5000,
        "roots-trainer": 70,
    }


def test_a_card_that_leaves_the_bus_is_lost(tmp_path):
    folder = add_mi50(tmp_path)
    reader = discover("lab", tmp_path).readers[0]
    assert reader.read().lost is None
    write(folder, {"gpu_metrics": b"", "config": b"\xff" * 64})
    assert "no longer answers" in reader.read().lost
    shutil.rmtree(folder)
    assert "gone" in reader.read().lost


def test_a_card_that_cannot_be_opened_is_left_out_with_the_fix(tmp_path):
    add_mi50(tmp_path)
    (tmp_path / "dev/dri/renderD128").unlink()
    found = discover("lab", tmp_path)
    assert len(found.readers) == 1
    assert '"render"' in found.problems[0]


def test_a_sleeping_card_is_woken_and_not_called_broken(captures, tmp_path, monkeypatch):
    """A real RX 7600S's tree. Its sleep is synthetic, after amdgpu's: EBUSY until it is opened."""
    shutil.copytree(captures / "amd/rx7600s-sysfs", tmp_path / "sys/class/drm")
    (card,) = tmp_path.glob("sys/class/drm/card*/device")
    write(card, {"drm/renderD128/dev": "", "power/runtime_status": "active"})
    write(tmp_path, {"dev/dri/renderD128": ""})
    awake = discover("lab", tmp_path).readers[0]
    device, guards = awake.device, diagnose(awake)
    status, real_open = card / "power/runtime_status", os.open

    def as_amdgpu(path, *arguments, **options):
        name = os.fspath(path).rpartition("/")[2]
        if name == "renderD128":
            status.write_text("active")
        sensor = name.startswith(("temp", "freq", "power1", "pp_", "gpu_"))
        if sensor and not name.endswith("_label") and status.read_text() == "suspended":
            raise OSError(errno.EBUSY, "Device or resource busy")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(os, "open", as_amdgpu)
    status.write_text("suspended")
    reader = discover("lab", tmp_path).readers[0]
    assert reader.device == device and device.power_limit_w == 95
    status.write_text("suspended")
    assert diagnose(reader) == guards and guards[0].works and guards[1].works
