"""The benchmark still runs, on real llama-server. No figure is judged."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

from benchmarks import steady_load, workbench


def test_both_conditions_are_measured(real_lab, capsys, monkeypatch):
    def run_here(command):
        sections = json.loads(Path(command[-1]).read_text())
        real_lab.run("\n".join(f"{key}: {json.dumps(value)}" for key, value in sections.items()))
        return nullcontext()

    # Starting Ray three times is most of the cost, and test_whole_runs.py covers that way.
    monkeypatch.setattr(workbench, "on_a_terminal", run_here)
    inputs = ["--bin", real_lab.bin, "--model", real_lab.folder / "target.gguf"]
    steady_load.main([*map(str, (*inputs, "--prompts", 1, "--pairs", 1, "--rounds", 1))])
    printed = capsys.readouterr().out
    assert printed.count(" attempts count") == 4
    assert "gain none" not in printed


@pytest.mark.parametrize(
    ("quiet", "loaded", "met"),
    [(0.4, 0.37, True), (0.4, None, True), (0.4, 0.26, False), (None, None, False)],
)
def test_a_guard_that_rejects_everything_misses_the_target_too(quiet, loaded, met):
    assert steady_load.is_met(quiet, loaded) == met
