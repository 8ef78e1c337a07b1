from agents.devices.reader import ProcessUse
from agents.guards.exclusivity import judge_exclusivity
from agents.guards.findings import Judgement
from agents.guards.summary import summarise
from agents.protocol.host_settings import GuardSettings
from tests.agents.guards.synthetic_traces import SERVER, kinds, trace
from tests.support.synthetic_cards import GIB, INTRUDER, MIB

OURS = ProcessUse(pid=SERVER, memory_bytes=4 * GIB, computes=True)
UNDER_THE_HOSTS_PID = OURS.model_copy(update={"pid": 77})
XORG = ProcessUse(pid=5, name="Xorg", memory_bytes=300 * MIB, busy_s=0)


def using(*uses, hidden=0):
    used = hidden + sum(use.memory_bytes for use in uses)
    return {"processes": uses, "memory_used_bytes": used}


def judge(history, **settings):
    return judge_exclusivity(history, GuardSettings(**settings))


def test_a_desktop_is_no_foreign_process():
    assert judge(trace(using(OURS, XORG), using(OURS, XORG, hidden=200 * MIB))) == Judgement()


def test_an_intruder_in_one_sample_is_named():
    (finding,) = judge(trace({}, using(OURS, INTRUDER), {})).findings
    assert "intruder (pid 4100000) with 2,048 MiB at 1.5 s" in finding.message


def test_an_ignored_process_is_let_be_but_not_unnoticed():
    judgement = judge(trace(using(OURS, INTRUDER)), ignore_processes=["intruder"])
    assert kinds(judgement) == []
    assert "intruder" in judgement.unchecked[0]


def test_a_small_process_that_keeps_the_card_busy_is_foreign():
    def after(busy_s):
        return trace(using(OURS, XORG), using(OURS, XORG.model_copy(update={"busy_s": busy_s})))

    assert kinds(judge(after(0.02))) == []
    assert "40% busy, most of all Xorg" in judge(after(0.2)).findings[0].message


def test_another_users_process_shows_by_its_memory_if_that_lasts():
    hidden = using(OURS, hidden=3 * GIB)
    assert kinds(judge(trace({}, hidden, {}))) == []
    assert kinds(judge(trace({}, hidden, hidden))) == ["foreign_process"]


def test_the_server_under_its_hosts_pid_is_not_its_own_intruder():
    contained = using(XORG, UNDER_THE_HOSTS_PID)
    history = trace(contained, contained, before=using(XORG), loaded=contained)
    assert judge(history) == Judgement()
    assert summarise([history], []).peak_memory_bytes == 4 * GIB


def test_a_bigger_intruder_is_found_though_pids_do_not_match():
    big = INTRUDER.model_copy(update={"memory_bytes": 9 * GIB})
    history = trace(using(UNDER_THE_HOSTS_PID, big), loaded=using(UNDER_THE_HOSTS_PID))
    assert "intruder" in judge(history).findings[0].message


def test_with_no_process_list_memory_is_the_cards_rise_and_the_guard_is_blind():
    running = using(hidden=5 * GIB + 100 * MIB)
    history = trace(running, running, before=using(hidden=100 * MIB), loaded=running)
    assert kinds(judge(history)) == []
    assert "does not show" in judge(history).unchecked[0]
    assert summarise([history], []).peak_memory_bytes == 5 * GIB


def test_a_server_that_took_no_memory_here_ran_on_another_card():
    assert kinds(judge(trace(using(), using(), loaded=using()))) == ["wrong_card"]
