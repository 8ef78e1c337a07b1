from itertools import accumulate

import pytest

from agents.devices.reader import CpuLoad, ProcessUse
from agents.guards.cpu_load import judge_cpu_load
from agents.guards.findings import Judgement
from agents.protocol.host_settings import GuardSettings
from tests.agents.guards.synthetic_traces import SERVER, kinds, trace


def judge(foreign_cores, *, cores=2, steal=False, step_s=0.5, waiting=0, ray=0, **settings):
    """The server takes one and a half cores, we take 0.3, and others as given for each step.

    `waiting` is the server's share of time without a core, and `ray` is in cores.
    """
    readings = [
        {
            "load": CpuLoad(
                cores=cores,
                busy_s=((1.8 + ray) * n + (0 if steal else foreign)) * step_s,
                steal_s=foreign * step_s if steal else 0,
                own_s=0.3 * n * step_s,
                companions_s=ray * n * step_s,
            ),
            "processes": (
                ProcessUse(pid=SERVER, busy_s=1.5 * n * step_s, waited_s=waiting * n * step_s),
            ),
        }
        for n, foreign in enumerate(accumulate(foreign_cores, initial=0))
    ]
    return judge_cpu_load(trace(*readings, step_s=step_s), GuardSettings(**settings), "cc1plus")


def test_the_server_ourselves_and_an_idle_desktop_are_no_foreign_load():
    assert judge([0.1] * 8) == Judgement()


def test_other_load_is_found_with_who_it_was():
    (finding,) = judge([0.9] * 4).findings
    assert "0.90 of 2 cores for 2.0 s" in finding.message
    assert "cc1plus" in finding.message


def test_the_tolerance_grows_with_the_cores():
    assert judge([0.9] * 4, cores=32) == Judgement()


def test_a_burst_does_not_vanish_in_a_long_trials_mean():
    assert kinds(judge([0] * 50 + [1] * 4 + [0] * 50)) == ["foreign_process"]


def test_steal_is_foreign_load():
    assert "hypervisor" in judge([0.6] * 4, steal=True).findings[0].message


def test_a_small_steady_load_counts_once_the_server_has_to_wait_for_it():
    assert judge([0.15] * 4, waiting=0.01) == Judgement()
    (finding,) = judge([0.15] * 4, waiting=0.17).findings
    assert "0.15 of 2 cores for 2.0 s, and so the server waited for a core 15%" in finding.message


def test_threads_that_wait_for_each_other_are_the_configs_own_doing():
    assert judge([0.02] * 8, waiting=2) == Judgement()


@pytest.mark.parametrize(("cores", "found"), [(0.09, []), (0.25, ["foreign_process"])])
def test_paddocks_other_processes_are_let_be_while_they_do_little(cores, found):
    assert kinds(judge([0.02] * 8, ray=cores, waiting=cores + 0.02)) == found


def test_requests_too_short_to_judge_are_judged_by_the_time_around_them():
    def reading(n):
        load = CpuLoad(cores=2, busy_s=0.1 * n, steal_s=0, own_s=0)
        return {"load": load, "processes": (ProcessUse(pid=SERVER, busy_s=0, waited_s=0),)}

    history = trace(reading(1), loaded=reading(0), step_s=0.1)
    judgement = judge_cpu_load(history, GuardSettings())
    assert (history.spans, kinds(judgement)) == ([], ["foreign_process"])


@pytest.mark.parametrize(
    ("options", "note"),
    [({"step_s": 0.002}, "too short"), ({"foreign_cpu_cores": 64}, "loosened")],
)
def test_what_is_not_judged_is_said(options, note):
    judgement = judge([2] * 4, waiting=1, **options)
    assert kinds(judgement) == []
    assert note in judgement.unchecked[0]
