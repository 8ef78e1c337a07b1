"""What `status` and `logs` say of a state is true now. Every speed is synthetic."""

import pytest

from agents.system.errors import InputError
from agents.system.progress import Activity
from orchestrator import api
from orchestrator.render.terminal import live
from orchestrator.results.status import JobStatus
from orchestrator.store import contests, history
from orchestrator.store.database import Store
from orchestrator.store.tables import RulingRow, now
from tests.orchestrator.scheduler.test_faults import After, interrupt, with_dips
from tests.support.synthetic_cards import SyntheticCard


def test_after_ctrl_c_it_is_paused_and_this_machine_is_not_away(lab, command):
    experiment_id = lab.submit("rounds: 2")
    with pytest.raises(KeyboardInterrupt):
        lab.drive(experiment_id, After(1, interrupt))

    status = api.current_status()
    assert [(e.state, e.paused) for e in status.experiments] == [("running", True)]
    assert [host.state for host in status.hosts] == ["idle"]
    assert f"`paddock resume {experiment_id}` runs it" in status.experiments[0].waiting
    for listed in (command("status"), command("show").splitlines()[0]):
        assert "paused" in listed and "running" not in listed


def test_resume_is_not_advised_without_the_card_and_does_not_fail_the_experiment(lab):
    lab.readers = [SyntheticCard("gfx906")]
    experiment_id = lab.submit("rounds: 1\ndevices: gfx906")
    lab.readers = None

    with pytest.raises(InputError, match="No device here matches gfx906"):
        lab.drive(experiment_id)

    [waiting] = api.current_status().experiments
    assert waiting.state == "queued"
    assert "it needs gfx906" in waiting.waiting and "resume" not in waiting.waiting


def test_a_rerun_does_not_say_that_a_figure_stands_which_a_later_one_replaced(lab):
    report = lab.run(with_dips(lab, 1, 1, 0.6, 0.6))

    first, second, third = (a for a in report.attempts if (a.config, a.round) == ("other", 2))
    assert [a.state for a in (first, second, third)] == ["superseded", "superseded", "ok"]
    assert "stands" not in second.reason and third.id in second.reason


def test_an_attempt_that_is_superseded_at_one_depth_says_that_it_counts_at_the_others(lab):
    depths = "{prompt_tokens: 8, tokens: 8, depths: [0, 16, 32]}"
    report = lab.run(f"rounds: 1\nworkloads: {{deep: {depths}}}")
    with Store.open().write() as tx:
        run = history.load(tx, contests.of_experiment(tx, report.id)[0].id).runs[0]
        dipped = list(run.measurement_ids.values())[1]
        fields = {"kind": "superseded", "reason": "It dipped.", "is_dip": True}
        tx.add(RulingRow(attempt_id=run.id, measurement_id=dipped, **fields))

    [attempt] = api.get_logs(run.id, None)
    assert attempt.shown_state == "partly superseded"
    assert attempt.reason == "It dipped. It still counts at 2 of its 3 points."


@pytest.mark.parametrize("on_a_cluster", [False, True])
def test_long_work_shows_signs_of_life_in_a_log(monkeypatch, capsys, on_a_cluster):
    clock = [0.0]
    monkeypatch.setattr(live.time, "monotonic", lambda: clock[0])
    display, activity = live.LiveProgress(), Activity(label="Round 1 (race): plain")
    job = JobStatus(
        experiment="x", host="rig", device_ids=(), is_round=True, activity=activity, since=now()
    )
    for clock[0] in range(70):
        display.jobs([job]) if on_a_cluster else display.activity(activity)

    said = [line for line in capsys.readouterr().err.splitlines() if "still going" in line]
    assert len(said) == 3 and "plain: still going after" in said[0]


def test_help_lists_every_command_once_under_a_task(command):
    listed = command("--help")
    assert "Read results:\n  status " in listed and "..." not in listed.partition("Options")[2]
    assert listed.count("\n  export ") == listed.count("\n  import ") == 1
