"""Every view tells a record's present state. The speeds are synthetic."""

import json

import pytest
from fastapi.testclient import TestClient

from orchestrator.store import records
from orchestrator.store.database import Store
from orchestrator.web.app import site
from tests.orchestrator.results.studies.replay import Replay
from tests.orchestrator.scheduler.test_records import retract, speeds
from tests.orchestrator.store.test_views import rows
from tests.support.lab import result_of, verdicts

CLAIMS = ("takes the record", "holds the record", "takes the empty lane")


def withdraw(record_id, state):
    with Store.open().write() as tx:
        leave = records.retract if state == "retracted" else records.mark_stale
        leave(tx, records.find(tx, record_id).record, "a bad cable")


@pytest.mark.parametrize("state", ["retracted", "stale"])
def test_no_view_gives_a_withdrawn_record_its_lane(any_database, lab, command, tmp_path, state):
    won = lab.run(speeds(plain=1000, fast=1200))
    defended = lab.run(speeds(slow=900))
    [record] = lab.records()
    assert "takes the record" in command("show", won.id)

    withdraw(record.record_id, state)

    live = TestClient(site("Lab", None))
    command("export", "site", folder := tmp_path / "site")
    views = [command("history", record.lane), command("history", record.lane, "--json")]
    views += [command("leaderboard"), command("leaderboard", "--format", "markdown")]
    pages = ["index.html", f"lanes/{record.lane}.html", f"api/lanes/{record.lane}.json"]
    for report, config in ((won, "fast"), (defended, "record:fast")):
        result = result_of(lab.report(report.id), config)
        assert (result.verdict, result.record_id) == (state, record.record_id)
        [row] = rows(
            "SELECT verdict, reason, record_id, record_state FROM results_view "
            f"WHERE experiment = '{report.id}' AND config = '{config}'"
        )
        assert row == {name: getattr(result, name) for name in row}
        views += [command(*words, report.id) for words in (["show"], ["report", "-o", "-"])]
        pages += [f"experiments/{report.id}.html", f"api/experiments/{report.id}.json"]
    views += [live.get(f"/{page}").text for page in pages]
    views += [(folder / page).read_text() for page in pages]
    for view in (" ".join(view.split()) for view in views):
        assert "a bad cable" in view
        assert [claim for claim in CLAIMS if claim in view] == []
    assert f"lanes/{record.lane}.html" in (folder / "index.html").read_text()
    assert f"{record.record_id} ({state})" in command("export", "systemd", record.record_id)
    assert "No record fits" in command("leaderboard", "--device", "absent")


@pytest.fixture
def replay(lab):
    def speed(_):
        return float(made.trials[-1][1].config.env["STAND_IN_TPS"])

    return (made := Replay(lab, speed))


@pytest.fixture
def beaten(lab, replay):
    """`first` holds a lane, `second` takes it, and then defends it."""
    reports = [
        replay.run(speeds(**tps)) for tps in ({"first": 1000}, {"second": 1500}, {"third": 900})
    ]
    return reports, lab.records()[0]


def runners_up(command):
    [record] = json.loads(command("leaderboard", "--runners-up", "--json"))
    return {other["config"]: other["verdict"] for other in record["runners_up"]}


@pytest.mark.parametrize("state", ["retracted", "stale"])
def test_a_withdrawn_config_is_no_runner_up_until_it_is_measured_again(
    any_database, replay, command, beaten, state
):
    withdraw(beaten[1].record_id, state)
    assert runners_up(command) == {"third": "slower"}
    replay.run(speeds(second=1500) + "promotion: off")
    assert runners_up(command) == {"second": "faster", "third": "slower"}


def test_a_beaten_record_says_so_until_it_holds_its_lane_again(lab, beaten):
    (first, *_), holder = beaten
    report = lab.report(first.id)
    assert (verdicts(report), report.results[0].record_state) == ({"first": "record"}, "superseded")
    assert "(first): since beaten by second." in report.conclusion
    retract(holder.record_id)
    assert lab.report(first.id) == first


def test_a_new_record_of_the_same_config_does_not_redeem_the_retracted_one(lab):
    before = lab.run(speeds(only=1000))
    retract(lab.records()[0].record_id)
    assert verdicts(lab.run(speeds(only=1000))) == {"only": "record"}
    assert verdicts(lab.report(before.id)) == {"only": "retracted"}
