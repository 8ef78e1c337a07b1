import pytest

from agents.devices.diagnosis import diagnose
from agents.devices.discovery import discover
from agents.guards.exclusivity import holders, unseen_holder
from agents.guards.throttle import faults, too_hot
from agents.protocol.host_settings import GuardSettings
from tests.agents.devices.standin_nvml import StandinNvml
from tests.agents.devices.synthetic_host import add_card, write

MIB = 1 << 20


@pytest.fixture
def card(captures, monkeypatch, tmp_path):
    def load(name, capability=(8, 9)):
        nvml = StandinNvml(captures / "nvidia" / name, capability, monkeypatch)
        return discover("lab", tmp_path).readers[0], nvml

    return load


@pytest.mark.parametrize(
    ("name", "memory_mib", "degrees", "watts", "clocks"),
    [
        ("h100-idle-q.txt", (81559, 0, 81081), (41, 89), (69.85, 700), (345, 1980)),
        ("h100-load-q.txt", (81559, 19818, 61263), (59, 87), (629.45, 700), (1980, 1980)),
        ("l40s-load-q.txt", (46068, 1235, 44225), (54, 90), (110.24, 350), (2520, 2520)),
        ("rtx4080super-load-q.txt", (16376, 1474, 14470), (45, 96), (84.03, 320), (2805, 3165)),
        ("rtx-4000-sff-ada-v13.xml", (20475, 3534, 16482), (38, 89), (8.81, 70), (210, 3105)),
        ("tesla-t4.xml", (15360, 1032, 13939), (40, 93), (26.78, 70), (585, 1590)),
    ],
)
def test_a_capture_reads_to_its_values(card, name, memory_mib, degrees, watts, clocks):
    reader, _ = card(name)
    device, reading = reader.device, reader.read()
    memory = device.vram_bytes, reading.memory_used_bytes, reading.memory_free_bytes
    assert memory == tuple(size * MIB for size in memory_mib)
    assert (reading.temperatures[0].celsius, reading.temperatures[0].slowdown_c) == degrees
    assert (reading.power_w, device.power_limit_w) == watts
    assert (reading.clock_mhz, device.max_clock_mhz) == clocks
    assert reading.slowdowns == ()
    assert reading.energy_j is None
    assert too_hot(reading, GuardSettings()) is None
    assert all(status.works for status in diagnose(reader))


def test_the_stand_in_has_only_functions_that_a_real_driver_exports(card, captures):
    _, nvml = card("h100-idle-q.txt")
    assert nvml.names <= set((captures / "nvidia/h100-nvml-symbols.txt").read_text().split())


def test_a_loaded_h100_names_its_holders_and_its_limits(card):
    reader, _ = card("h100-load-q.txt", (9, 0))
    reading = reader.read()
    assert (reader.device.model, reader.device.arch) == ("NVIDIA H100 80GB HBM3", "sm_90")
    assert reading.temperatures[0].shutdown_c == 59 + 26 + 8
    sizes = {use.pid: use.memory_bytes // MIB for use in reading.processes}
    assert sizes == {11327: 2566, 11328: 1542, 11345: 15690}
    assert len(holders(reading.processes, GuardSettings())) == 3
    assert unseen_holder(reading, GuardSettings()) is None


def test_of_a_real_desktop_only_the_cuda_program_holds_the_card(card):
    reading = card("rtx-4000-sff-ada-v13.xml")[0].read()
    assert holders(reading.processes, GuardSettings()) == ["a process (pid 4937) with 160 MiB"]
    assert unseen_holder(reading, GuardSettings()) is None


def test_an_old_power_cap_total_is_read_as_power(card):
    counters = card("l40s-load-q.txt")[0].read().slowdown_counters
    assert [(each.kind, each.total) for each in counters if each.total] == [("power", 204642816000)]


def test_gb10_has_ram_for_memory_and_its_idle_power_cap_is_no_fault(card, tmp_path):
    write(tmp_path, {"proc/meminfo": "MemTotal: 9000 kB\nMemAvailable:   4000 kB"})
    reader, _ = card("gb10-idle-q-excerpt.txt", (12, 1))
    device, reading = reader.device, reader.read()
    assert (device.arch, device.pci_address) == ("sm_121", "000f:01:00.0")
    assert device.vram_bytes is device.power_limit_w is reading.memory_used_bytes is None
    assert reading.memory_free_bytes == 4000 * 1024
    assert (reading.temperature_c, reading.power_w, reading.clock_mhz) == (36, 3.86, 208)
    assert [each.kind for each in reading.slowdowns] == ["power"]
    assert faults(reading) == []


def test_a_synthetic_thermal_bit_is_a_fault(card):
    reader, nvml = card("l40s-load-q.txt")
    nvml.values["Clocks Event Reasons/SW Thermal Slowdown"] = "Active"
    assert [each.kind for each in faults(reader.read())] == ["thermal"]


def test_a_card_that_fell_off_the_bus_is_lost_and_reads_no_zeros(card):
    reader, nvml = card("l40s-load-q.txt")
    nvml.error = 15
    assert reader.read().model_dump(exclude_defaults=True) == {"lost": "it has fallen off the bus"}
    assert [status.works for status in diagnose(reader)] == [False]


def test_a_version_mismatch_is_reported_with_its_fix_and_leaves_the_cpu(card, tmp_path):
    card("l40s-load-q.txt")[1].error = 18
    found = discover("lab", tmp_path)
    assert [reader.device.id for reader in found.readers] == ["cpu-lab"]
    assert "Reboot" in found.problems[0]


def test_a_mounted_driver_that_is_off_the_path_is_pointed_out(tmp_path):
    (folder := tmp_path / "usr/local/nvidia/lib64").mkdir(parents=True)
    (folder / "libnvidia-ml.so.1").touch()
    assert "on LD_LIBRARY_PATH" in discover("lab", tmp_path).problems[0]


def test_a_card_without_nvidias_driver_is_reported(tmp_path):
    assert discover("lab", tmp_path).problems == ()
    add_card(tmp_path, 0, "nouveau", "10DE:27B8", "0000:01:00.0")
    assert "libnvidia-ml" in discover("lab", tmp_path).problems[0]
