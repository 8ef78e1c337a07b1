"""What a real H100 gave, replayed through the reader, the guards and the memory estimate."""

import json
import time
from dataclasses import replace
from pathlib import Path

import pynvml
import pytest
from pydantic import TypeAdapter

from agents.devices.discovery import discover
from agents.devices.pinning import Pin
from agents.devices.reader import Reading
from agents.engine.failures import find_sign
from agents.guards.exclusivity import judge_exclusivity
from agents.guards.findings import Judgement
from agents.guards.offload import check_offload, read_placement
from agents.guards.sampler import History
from agents.guards.spill import judge_spill
from agents.guards.summary import summarise
from agents.guards.throttle import judge_critical, judge_throttle
from agents.guards.watch import Watch
from agents.models.header import read_header
from agents.models.memory import ServingShape, estimate_memory
from agents.protocol.devices import Device
from agents.protocol.host_settings import GuardSettings
from tests.agents.devices.standin_nvml import StandinNvml
from tests.support import shaped_models

CAPTURES = Path(__file__).parents[2] / "captures/h100"
MIB = 1 << 20
PIN = Pin(env={}, names=("CUDA0",))


def attempt(name):
    captured = json.loads((CAPTURES / f"{name}.json").read_text())
    return TypeAdapter(History).validate_python(captured["history"]), "\n".join(captured["log"])


@pytest.fixture
def reader(monkeypatch, tmp_path):
    StandinNvml(CAPTURES / "idle-q.txt", (9, 0), monkeypatch)
    return discover("h", tmp_path).readers[0]


def test_the_stand_in_gives_from_nvidia_smi_what_the_real_library_gave(reader):
    real = json.loads((CAPTURES / "idle-nvml.json").read_text())
    device, expected = Device(**real["device"]), Reading(**real["reading"])
    assert reader.device == device.model_copy(update={"driver": "stand-in"})
    reading = reader.read()
    assert reading.power_w == pytest.approx(expected.power_w, abs=0.01)
    assert reading.memory_free_bytes == pytest.approx(expected.memory_free_bytes, abs=MIB)
    inexact = {"power_w", "memory_free_bytes", "energy_j"}
    assert reading.model_dump(exclude=inexact) == expected.model_dump(exclude=inexact)


def test_the_costly_energy_counter_is_read_only_at_a_requests_two_ends(reader, monkeypatch):
    totals_mj = [5_000, 2_000]
    monkeypatch.setattr(pynvml, "nvmlDeviceGetTotalEnergyConsumption", lambda _: totals_mj.pop())
    with Watch([reader], GuardSettings(sample_s=0.01), time.monotonic(), lambda: None) as watch:
        watch.server_loaded()
        assert len(totals_mj) == 2
        with watch.measuring():
            time.sleep(0.05)
            assert len(totals_mj) == 1
        assert not totals_mj


@pytest.mark.parametrize("name", ["plain", "speculative", "8b"])
def test_every_guard_can_judge_a_healthy_trial_and_finds_nothing(name):
    history, log = attempt(name)
    assert history.measured
    assert judge_throttle(history) == Judgement()
    for judge in (judge_critical, judge_exclusivity, judge_spill):
        assert judge(history, GuardSettings()) == Judgement()
    assert check_offload(log, PIN, [history.device], None) is None


@pytest.mark.parametrize("name", ["plain", "speculative", "8b"])
def test_what_the_log_puts_on_the_card_is_less_than_the_driver_counts(name):
    history, log = attempt(name)
    placement = read_placement(log, PIN, [history.device], weights_bytes=513 * MIB)
    unlogged = summarise([history], ()).peak_memory_bytes - placement.card_bytes[history.device.id]
    assert GuardSettings().headroom_mib * MIB < unlogged < 800 * MIB
    assert not placement.on_host


def test_a_second_server_is_named_and_its_memory_is_not_counted_as_ours():
    shared, alone = attempt("shared")[0], attempt("plain")[0]
    [finding] = judge_exclusivity(shared, GuardSettings()).findings
    assert "llama-server (pid 25853) with 1,306 MiB" in finding.message
    peaks = [summarise([each], ()).peak_memory_bytes for each in (shared, alone)]
    assert peaks == [1410 * MIB] * 2


def test_cudas_log_names_the_card_by_the_address_that_nvml_gives():
    history, log = attempt("plain")
    other = history.device.model_copy(update={"pci_address": "0000:01:00.0"})
    assert check_offload(log, PIN, [other], None).kind == "wrong_card"


def test_a_buffer_larger_than_the_card_is_out_of_memory():
    failure = find_sign(attempt("out-of-memory")[1])
    assert failure.cause == "out_of_memory"
    assert "allocating 135520.16 MiB" in str(failure)


def test_energy_at_the_requests_ends_gives_the_power_that_the_card_reports():
    history = attempt("8b")[0]
    samples = tuple(
        replace(each, reading=each.reading.model_copy(update={"energy_j": None}))
        if each.periodic
        else each
        for each in history.samples
    )
    # The card's own figure is an average over a second, so it settles after the first request.
    settled_w = history.measured[-1].reading.power_w
    power_w = summarise([replace(history, samples=samples)], ()).mean_power_w
    assert power_w == pytest.approx(summarise([history], ()).mean_power_w)
    assert power_w == pytest.approx(settled_w, rel=0.05)


def test_the_floor_refuses_no_server_that_ran(tmp_path, monkeypatch):
    # Vocabularies take seconds to write, and the tensors' shapes say all that matters here.
    monkeypatch.setattr(shaped_models, "add_vocabulary", lambda *_: None)
    headers = {
        name: read_header(shaped_models.write_shaped_model(tmp_path / name, shape, hollow=True))
        for name, shape in shaped_models.SHAPES.items()
    }
    cases = [json.loads(line) for line in (CAPTURES / "memory.jsonl").read_text().splitlines()]
    assert len(cases) == 34
    for case in cases:
        flags = case["flags"]
        shape = ServingShape(
            context_tokens=case["context_tokens"],
            slots=int(flags.get("parallel", 1)),
            gpu_layers=int(flags.get("n-gpu-layers", 999)),
            cache_type_k=flags.get("cache-type-k", "f16"),
            cache_type_v=flags.get("cache-type-v", "f16"),
            ubatch=int(flags.get("ubatch-size", 512)),
        )
        estimate = estimate_memory(headers[case["model"]], headers.get(case["draft"]), shape)
        used_bytes = case["used_mib"] * MIB
        assert estimate.floor.total_bytes + GuardSettings().headroom_mib * MIB < used_bytes, case
