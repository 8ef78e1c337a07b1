"""The files are synthetic, in the form that Linux gives them."""

import pytest

from agents.trial.search_facts import performance_cores


@pytest.mark.parametrize(("listed", "cores"), [("0-15\n", 8), ("0-1,10-13\n", 3), ("0\n", 1)])
def test_performance_cores_are_counted_only_on_a_cpu_with_two_kinds(tmp_path, listed, cores):
    assert performance_cores(tmp_path) is None
    (tmp_path / "sys/devices/cpu_core").mkdir(parents=True)
    (tmp_path / "sys/devices/cpu_core/cpus").write_text(listed)
    assert performance_cores(tmp_path) == cores
