"""The benchmarks of whole runs still run, on real llama-server and Ray. No figure is judged."""

import math
import re
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from benchmarks import answer, disturbance, overhead, startup, sweep
from benchmarks.server_lives import Life
from benchmarks.workbench import now
from orchestrator.decide.intervals import Mean


@pytest.fixture
def printed(real_lab, capsys):
    def run(benchmark, *arguments):
        models = ["--model", real_lab.folder / "target.gguf"]
        models += ["--draft", real_lab.folder / "drafter.gguf"]
        benchmark.main([*map(str, ("--bin", real_lab.bin, *models, "--prompts", 1, *arguments))])
        assert not real_lab.servers()
        return capsys.readouterr().out

    return run


def test_the_shell_loop_repeats_a_sweep_and_every_gap_is_seen(printed):
    text = printed(sweep, "--rounds", 2, "--pairs", 1, "--tokens", 600)

    starts = int(re.search(r"(\d+) starts", text)[1])
    assert 7 <= sum(map(int, re.findall(r"ms of (\d+)", text))) < starts


def test_a_server_that_checks_output_is_no_part_of_the_sweeps_gaps():
    booted_s = time.time() - now()
    phases = [(0, "race"), (0, "race"), (1, "race"), (2, "check"), (3, "race")]
    attempts = [
        SimpleNamespace(
            started_at=datetime.fromtimestamp(booted_s + 10 * n, UTC),
            round=number,
            phase=phase,
            rerun_of=None,
        )
        for n, (number, phase) in enumerate(phases)
    ]
    spans = [(1, 9), (11, 17), (21, 29), (31, 34), (35, 39), (41, 49)]
    run = SimpleNamespace(report=SimpleNamespace(attempts=attempts))

    assert sweep.gaps_s(run, [Life(0, *span) for span in spans]) == ([2], [4])


def test_the_bare_script_gets_the_tokens_that_paddock_got(printed):
    assert "2 pairs; 2 gave the same tokens" in printed(disturbance, "--minutes", 0)


def test_start_up_is_timed_beside_bare_ray(printed):
    assert len(re.findall(r" \d+\.\d\d s\n", printed(startup, "--pairs", 1, "--tokens", 200))) == 2


def test_overhead_counts_rays_processes_and_no_server(printed):
    brief = ["--pairs", 1, "--trials", 1, "--idle-s", 0.2, "--tokens", 900, "--prompts", 4]
    text = printed(overhead, "--only", "embedded", *brief)

    assert text.count("raylet") == text.count("gcs_server") == 2
    assert "ray::Agent" in text and "llama-server" not in text


@pytest.mark.parametrize(
    ("middle", "reach", "word"),
    [(0.001, 0.002, "met"), (0.001, 0.02, "not settled"), (-0.02, 0.002, "missed")],
)
def test_disturbance_is_settled_only_by_the_whole_interval(middle, reach, word):
    # With 101 values, the 95% interval reaches about a fifth of their deviation.
    assert disturbance.judged(Mean(middle, 101, 5 * reach, 100)) == word


def test_the_grid_keeps_the_baseline_until_a_gain_is_proven():
    speeds = {"faster": [15, 14, 16, 15, 15], answer.BASELINE: [10] * 5, "slower": [5] * 5}
    table = {name: list(map(math.log, row)) for name, row in speeds.items()}

    assert answer.answer_of(table, 2) == answer.BASELINE
    assert answer.answer_of(table, 5) == "faster"
