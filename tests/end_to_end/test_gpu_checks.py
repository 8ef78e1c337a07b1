"""The script for users with a card, kept working by running it on the CPU."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from agents.guards.sampler import History
from agents.guards.summary import summarise
from tests.support.vendor_tools import read_rocm_smi


def test_the_checks_run_and_report_what_a_cpu_can_and_can_not_show(real_lab):
    models = [
        "--model",
        real_lab.folder / "target.gguf",
        "--draft",
        real_lab.folder / "drafter.gguf",
    ]
    capture = real_lab.folder / "capture.json"
    options = ["--bin", real_lab.bin, *models, "--device", "cpu", "--tokens", "16"]
    # On one core, a server's threads sleep. Otherwise they spin while other tests hold a core.
    one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
    done = subprocess.run(
        [*one_core, sys.executable, "-m", "tests.gpu_checks", *options, "--capture", capture],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )

    assert "SKIP reader_agrees" in done.stdout, done.stderr
    assert "PASS plain_and_speculative_trials_run" in done.stdout
    assert "PASS memory_floor_is_just_under" in done.stdout
    assert "SKIP a_model_larger_than" in done.stdout
    assert "PASS huge_context_is_refused" in done.stdout
    # This host's settings tolerate any load, and the check must notice.
    assert "FAIL second_process_gets_the_attempt_rejected" in done.stdout
    assert "baseline_against_itself_sets_no_record: noise ['" in done.stdout
    assert "PASS output_check_passes_rounding_and_catches_other_weights" in done.stdout
    assert done.returncode == 1
    first = json.loads(capture.read_text())[0]
    replayed = summarise(TypeAdapter(list[History]).validate_python(first["histories"]), ())
    assert replayed.peak_memory_bytes == first["telemetry"]["peak_memory_bytes"] > 0


def test_a_real_rocm_smi_report_is_read(shared_data):
    text = (shared_data / "telemetry/amd/mi50-rocm-smi.json").read_text()
    expected = {"total_mib": 32752, "used_mib": 10.35, "temperature_c": 38}
    assert read_rocm_smi(text, "0000:63:00.0") == pytest.approx(expected, abs=0.01)
