"""`paddock recheck`, with the stand-in server: every speed is synthetic."""

import json

import pytest

from agents.system.errors import InputError
from orchestrator.api import submission
from orchestrator.cli import following
from tests.agents.builds.tiny_project import commit, git, repository, saying, write
from tests.orchestrator.results.studies.replay import Replay
from tests.orchestrator.scheduler.test_records import retract, speeds
from tests.support.synthetic_cards import SyntheticCard

# Stands for a driver: a file outside the config that scales one config's speed.
DRIVER = """import os, pathlib
factor = pathlib.Path({folder!r}, "speed-of-" + os.environ.get("STAND_IN_TPS", ""))
if factor.exists(): os.environ["STAND_IN_TPS"] = factor.read_text()
"""


@pytest.fixture
def recheck(lab, command, monkeypatch):
    server = lab.bin / "llama-server"
    first, rest = server.read_text().split("\n", 1)
    server.write_text(f"{first}\n{DRIVER.format(folder=str(lab.folder))}{rest}")
    monkeypatch.setattr(following, "_drive", lab.drive)
    return lambda *names: json.loads(command("recheck", *names, "--json"))


def test_a_record_that_is_still_faster_holds_and_keeps_its_figure(any_database, lab, recheck):
    lab.run(speeds(plain=1000, fast=1500))
    [before] = lab.records()
    (lab.folder / "speed-of-1500").write_text("1250")

    [found] = recheck()

    assert (found["outcome"], found["value"]) == ("holds", pytest.approx(1250, rel=0.05))
    [after] = lab.records()
    assert (after.record_id, after.value) == (before.record_id, before.value)
    assert "it measured 12" in after.since_in_words.replace(",", "")


@pytest.mark.parametrize(
    ("speed", "outcome", "holder"), [("1000", "unproven", "fast"), ("600", "beaten", "plain")]
)
def test_a_record_that_lost_its_gain_says_so(lab, recheck, speed, outcome, holder):
    lab.run(speeds(plain=1000, fast=1500))
    (lab.folder / "speed-of-1500").write_text(speed)

    assert [found["outcome"] for found in recheck()] == [outcome]
    assert [record.config for record in lab.records()] == [holder]


def test_a_stale_record_competes_again_once_it_can_run(lab, recheck, command):
    drafted = "{draft: drafter, env: {STAND_IN_TPS: 2000}}"
    lab.run(f"rounds: 2\nconfigs: {{plain: {{env: {{STAND_IN_TPS: 1000}}}}, drafted: {drafted}}}")
    [record] = lab.records()
    (lab.folder / "drafter.gguf").rename(lab.folder / "away")

    [found] = recheck()
    assert found["outcome"] == "stale" and "drafter.gguf" in found["reason"]
    assert [held.config for held in lab.records()] == ["plain"]

    (lab.folder / "away").rename(lab.folder / "drafter.gguf")
    assert "Still holding: 1 of 1 record." in command("recheck", record.record_id)
    assert [held.fingerprint for held in lab.records()] == [record.fingerprint]


def test_a_record_whose_model_is_away_is_not_measured_and_stays(lab, recheck):
    lab.run(speeds(plain=1000))
    (lab.folder / "target.gguf").unlink()

    [found] = recheck()

    assert found["outcome"] == "not_measured" and "target.gguf" in found["reason"]
    assert len(lab.records()) == 1


def test_a_record_of_an_absent_card_is_passed_over_and_a_retracted_one_refused(lab, recheck):
    lab.readers = [SyntheticCard("gfx906")]
    lab.run(speeds(plain=1000))

    [found] = recheck()
    assert (found["outcome"], found["experiment"]) == ("not_measured", None)

    retract(found["record"]["record_id"])
    with pytest.raises(InputError, match="was retracted"):
        recheck(found["record"]["record_id"])


def test_a_retracted_opponent_can_not_come_back_through_a_recheck(lab, recheck):
    lab.run(speeds(wrong=1000))
    [wrong] = lab.records()
    lab.run(speeds(fast=1500))
    retract(wrong.record_id)
    (lab.folder / "speed-of-1500").write_text("600")

    assert [found["outcome"] for found in recheck()] == ["holds"]


def test_a_gain_is_unproven_if_what_it_beat_can_not_run(lab, recheck):
    lab.run("rounds: 2\nconfigs: {drafted: {draft: drafter, env: {STAND_IN_TPS: 1000}}}")
    lab.run(speeds(fast=1500))
    (lab.folder / "drafter.gguf").unlink()

    [found] = recheck()

    assert found["outcome"] == "unproven" and "drafter.gguf" in found["reason"]


def test_a_stale_record_that_runs_and_only_ties_is_behind_and_no_longer_stale(lab, recheck):
    lab.run("rounds: 2\nconfigs: {old: {draft: drafter, env: {STAND_IN_TPS: 1000}}}")
    [old] = lab.records()
    (lab.folder / "drafter.gguf").rename(lab.folder / "away")
    assert f"`paddock recheck {old.record_id}`" in lab.run(speeds(new=1000)).conclusion
    (lab.folder / "away").rename(lab.folder / "drafter.gguf")

    [found] = recheck(old.record_id)

    assert (found["outcome"], found["record"]["state"]) == ("behind", "superseded")


@pytest.mark.provided
def test_the_command_rechecks_one_record_after_another_on_real_ray(lab):
    workloads = "{a: {suite: mixed, tokens: 8, limit: 1}, b: {suite: mixed, tokens: 9, limit: 1}}"
    lab.run(f"{speeds(plain=1000)}workloads: {workloads}")
    assert [found["outcome"] for found in lab.json("recheck")] == ["holds", "holds"]


def test_a_record_is_carried_onto_newer_source_and_stays_unless_that_beats_it(
    lab, command, monkeypatch
):
    def speed(asked):
        return {"mine": 100, f"mine@{slow[:9]}": 80, f"mine@{fast[:9]}": 150}[asked.config]

    def recheck(ref):
        [found] = json.loads(command("recheck", "--ref", ref, "--json"))
        return found["outcome"], [change["state"] for change in found["carried"]["changes"]]

    origin = repository(lab.folder / "origin")
    (lab.folder / "two.patch").write_text(git(write(origin, saying("two")), "diff") + "\n")
    git(origin, "checkout", "-q", ".")
    spec = lab.submit("builds: {b: {git: origin, patches: two.patch}}\nconfigs: {mine: {}}")
    slow, fast = commit(origin, {"slow": ""}), commit(origin, {"fast": ""})
    commit(origin, saying("three"))
    replay = Replay(lab, speed)
    monkeypatch.setattr(lab, "submit", lambda experiment_id: experiment_id)
    monkeypatch.setattr(following, "see_through", replay.run)
    monkeypatch.setattr(submission, "cards_at_hand", lambda: replay.groups[0])
    replay.run(spec)

    said = " ".join(command("recheck", "--ref", "master").split())
    assert "two.patch no longer applies: it conflicts in word.c" in said
    assert lab.report().id == spec
    assert recheck(slow) == ("stays", ["applies"])
    assert [record.config for record in lab.records()] == ["mine"]
    assert recheck(fast) == ("beaten", ["applies"])
    [record] = lab.records()
    build = record.recipe.build
    assert (build.source.commit, [patch.name for patch in build.patches]) == (fast, ["two.patch"])


def test_a_record_of_ready_binaries_needs_a_repository_for_a_ref(lab, command):
    Replay(lab, lambda asked: 100).run("rounds: 2\nconfigs: {mine: {}}")
    with pytest.raises(InputError, match=r"comes from binaries in .* --git https"):
        command("recheck", "--ref", "master")
