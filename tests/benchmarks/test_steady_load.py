"""The benchmark still runs, on real llama-server and Ray. No figure is judged."""

import pytest

from benchmarks import steady_load


def test_both_conditions_are_measured(real_lab, capsys):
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
