"""A slice of `benchmarks/chaos.py`."""

import random

import pytest

from tests.orchestrator.cluster.chaos import chaos_in

# Restarts of Ray and long partitions can take a minute each; the benchmark has those.
SLICE = [
    "SIGKILL of a server",
    "a skewed clock",
    "SIGKILL of an agent",
    "a database restart",
    "SIGKILL of the scheduler",
    "a full disk",
    "a deleted cache",
    "a rebuilt `bin` folder",
]


@pytest.mark.provided
def test_nothing_is_lost_counted_twice_or_left_behind_under_faults(tmp_path):
    choose = random.Random(1).choice
    with chaos_in(tmp_path) as (chaos, undisturbed):
        for kind in SLICE:
            chaos.inject(kind, choose)
        # The last choice is the worst: no room for the journal either.
        chaos.inject("a full disk under the database", lambda choices: choices[-1])
        assert "PANIC" in chaos.postgres.log()
        # With Ray's defaults, this one breaks the connection or leaves the call unanswered.
        chaos.partitions_s, before = [18], chaos.broken_calls()
        chaos.inject("a partition", choose)
        assert chaos.broken_calls() == before
        assert chaos.breaches(undisturbed) == []
    assert sorted(undisturbed.values()).count("record") == 2
