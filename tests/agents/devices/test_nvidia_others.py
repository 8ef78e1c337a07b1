"""Users of an NVIDIA card that its list of memory does not show. All changes to the real H100's
idle report are synthetic: there is no capture from WSL2, nor of a busy desktop."""

import time
from pathlib import Path
from types import SimpleNamespace

import pynvml
import pytest

from agents.devices.discovery import discover
from agents.guards.exclusivity import judge_exclusivity, who_holds
from agents.guards.sampler import History, Phase, Placement, Sample
from agents.guards.spill import judge_spill
from agents.protocol.host_settings import GuardSettings
from tests.agents.devices.standin_nvml import StandinNvml
from tests.agents.devices.synthetic_host import write
from tests.agents.guards.synthetic_traces import SERVER, kinds

MIB = 1 << 20
DEFAULTS = GuardSettings()


@pytest.fixture
def nvml(monkeypatch):
    return StandinNvml(Path(__file__).parents[2] / "captures/h100/idle-q.txt", (9, 0), monkeypatch)


@pytest.fixture
def in_wsl(nvml, tmp_path):
    write(tmp_path, {"proc/sys/kernel/osrelease": "6.6.87.2-microsoft-standard-WSL2"})
    nvml.values |= {"FB Memory Usage/Total": "8192", "FB Memory Usage/Used": "2000"}
    return discover("lab", tmp_path).readers[0]


def history(reader, start_server, allocated_mib=0):
    samples = [Sample(0, Phase(), reader.read())]
    start_server()
    placement = Placement({reader.device.id: allocated_mib * MIB}, on_host=False)
    phase = Phase(0, frozenset({SERVER}), loaded=True, window=1, placement=placement)
    samples += [Sample(at_s, phase, reader.read(phase.pids)) for at_s in (1, 2, 3)]
    return History(reader.device, reader.traits, tuple(samples), 2)


@pytest.mark.parametrize("listed", [[], [23]], ids=["nobody", "the display server"])
def test_under_wsl_windows_own_memory_is_no_holder(in_wsl, nvml, monkeypatch, listed):
    uses = [SimpleNamespace(pid=pid, usedGpuMemory=None) for pid in listed]
    monkeypatch.setattr(pynvml, "nvmlDeviceGetComputeRunningProcesses", lambda _: uses)
    nvml.values |= {"Utilization/GPU": "30", "Clocks/SM": "345"}
    assert who_holds(in_wsl.read(), DEFAULTS) is None
    working = {"FB Memory Usage/Used": "7000", "Utilization/GPU": "99", "Clocks/SM": "1980"}
    trial = history(in_wsl, lambda: nvml.values.update(working))
    assert kinds(judge_exclusivity(trial, DEFAULTS)) == []


def test_under_wsl_a_busy_windows_program_is_a_holder(in_wsl, nvml):
    nvml.values |= {"Utilization/GPU": "80", "Clocks/SM": "1980"}
    assert "a Windows program, with 80%" in who_holds(in_wsl.read(), DEFAULTS)
    trial = history(in_wsl, lambda: nvml.values.update({"FB Memory Usage/Used": "7000"}))
    assert kinds(judge_exclusivity(trial, DEFAULTS)) == ["foreign_process"]


@pytest.mark.parametrize(
    ("allocated_mib", "used_mib", "found"),
    [(5600, 8000, []), (5880, 8000, []), (7500, 8000, ["spill"]), (4000, 5000, [])],
    ids=["just fits", "a small context", "spilled", "Windows freed some of its own"],
)
def test_under_wsl_a_full_card_must_hold_what_was_allocated(
    in_wsl, nvml, allocated_mib, used_mib, found
):
    loaded = {"FB Memory Usage/Used": str(used_mib)}
    trial = history(in_wsl, lambda: nvml.values.update(loaded), allocated_mib)
    judgement = judge_spill(trial, DEFAULTS)
    assert (kinds(judgement), judgement.unchecked) == (found, ())


@pytest.mark.parametrize(("percent", "found"), [(3, []), (60, ["foreign_process"])])
def test_a_small_graphics_program_counts_if_it_is_busy(nvml, monkeypatch, tmp_path, percent, found):
    def a_second_later(_, since_us):
        assert since_us > (time.time() - 600) * 1e6
        return [SimpleNamespace(pid=77, timeStamp=since_us + 1_000_000, smUtil=percent)]

    monkeypatch.setattr(pynvml, "nvmlDeviceGetProcessUtilization", a_second_later)
    nvml.processes = [(77, "G", "200 MiB")]
    reader = discover("lab", tmp_path).readers[0]
    trial = history(reader, lambda: nvml.processes.append((SERVER, "C", "4000 MiB")))
    assert kinds(judge_exclusivity(trial, DEFAULTS)) == found
