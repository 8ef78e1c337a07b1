"""`--fail-on`. Every speed is synthetic."""

import json

import pytest
from typer.testing import CliRunner

from agents.system.errors import InputError
from orchestrator import api
from orchestrator.api import submission
from orchestrator.cli import following
from orchestrator.cli.main import app
from orchestrator.model.gate import conditions_in
from orchestrator.results.gate import fit_to_judge
from orchestrator.store import contests, history
from orchestrator.store.database import Store
from tests.orchestrator.results.studies.replay import Replay
from tests.support import stand_in_server
from tests.support.lab import verdicts

TWO = "configs: {plain: {}, mine: {flags: {threads: 2}}}\n"


def why(report, conditions):
    return api.why_it_fails(report.id, conditions_in([conditions]))


def replayed(lab, spec, **speeds):
    return Replay(lab, lambda asked: speeds[asked.config.removeprefix("record:")]).run(spec)


@pytest.fixture
def sides(lab):
    head = stand_in_server.install(lab.folder / "head")
    with (head / "llama-server").open("a") as server:
        server.write("\n# Another build.\n")
    return (
        f"builds: {{base: {{bin: {lab.bin}}}, head: {{bin: {head}}}}}\n"
        "compare: {base: base, head: head}\nconfigs: {s: {}}\npromotion: off\n"
    )


@pytest.fixture
def paddock(lab, monkeypatch):
    """In this process, with replies that are dictated."""

    def invoke(replay, *arguments):
        monkeypatch.setattr(lab, "submit", lambda experiment_id: experiment_id)
        monkeypatch.setattr(following, "see_through", replay.run)
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return invoke


@pytest.mark.parametrize("rounds", ["rounds: 6\n", ""])
def test_one_slow_case_fails_although_the_others_make_up_for_it(lab, sides, rounds):
    def speed(asked):
        return 100 if asked.config == "s/base" else 36 if asked.point.tokens == 9 else 170

    workloads = "workloads: {w: {suite: mixed, limit: 1, sweep: {tokens: [8, 9, 10]}}}"
    report = Replay(lab, speed).run(sides + rounds + workloads)

    assert report.studies.comparison.overall.speed.gain.value > 0
    assert "s/head at w/tokens=9 on" in why(report, "slower")
    assert "is slower than s/base: \N{MINUS SIGN}64." in why(report, "slower")


def test_a_head_as_fast_passes_unless_one_round_is_all_there_is(lab, sides):
    replay = Replay(lab, lambda asked: 100)
    assert why(replay.run(sides + "rounds: 6"), "slower") is None
    assert "too seldom to tell" in why(replay.run(sides + "rounds: 1"), "slower")


def test_a_case_that_only_the_head_has_to_leave_out_fails(lab, sides):
    replay = Replay(lab, lambda asked: 100)
    workloads = "workloads: {w: {suite: mixed, limit: 1, tokens: 8}}"
    report = replay.run(f"{sides}rounds: 2\n{workloads}")
    with Store.open().write() as tx:
        [contest] = contests.of_experiment(tx, report.id)
        head = history.load(tx, contest.id).config("s/head")
        head.prepared = head.prepared.model_copy(update={"left_out": {"w": "It does not fit."}})

    assert why(report, "slower").endswith("s/head gave no measurement. At w: It does not fit.")


def test_slower_means_than_the_specs_baseline_and_not_than_anothers_record(lab):
    replayed(lab, "configs: {best: {flags: {threads: 8}}}", best=300)

    report = replayed(lab, TWO, best=300, plain=100, mine=150)
    assert verdicts(report)["mine"] == "slower" and why(report, "slower") is None
    assert why(report, "slower,no-record") == "--fail-on no-record: no config took a record."

    report = replayed(lab, TWO, best=300, plain=100, mine=36)
    assert "is slower than plain" in why(report, "slower")


def test_a_record_counts_if_it_is_new_and_not_the_baselines_by_default(lab):
    assert why(replayed(lab, TWO, plain=100, mine=90), "no-record")
    assert why(replayed(lab, TWO, plain=100, mine=150), "no-record,slower,alarm") is None
    assert why(replayed(lab, TWO, plain=100, mine=150), "no-record")


def test_a_head_that_can_not_run_fails_with_status_3_and_whole_json(lab, sides, monkeypatch):
    (lab.folder / "head" / "llama-server").write_text("#!/bin/sh\nexit 1\n")
    monkeypatch.setattr(following, "_drive", lab.drive)
    arguments = ["run", str(lab.spec(sides + "rounds: 2")), "--json", "--fail-on", "slower"]

    done = CliRunner().invoke(app, arguments, catch_exceptions=False)

    assert (done.exit_code, json.loads(done.stdout)["state"]) == (3, "done")
    assert done.stderr.splitlines()[-1].startswith("--fail-on slower: s/head gave no measurement.")
    assert "s/head gave no measurement" in why(lab.report(), "alarm")


@pytest.mark.parametrize(("kl", "status"), [(0.0, 0), (0.5, 3)])
def test_alarm_has_the_output_checked_even_where_no_gain_is_claimed(
    lab, sides, paddock, kl, status
):
    def offset(config):
        return kl * config.build.source.path.endswith("head")

    replay = Replay(lab, lambda asked: 100, offset=offset)
    assert "was not checked" in why(replay.run(sides + "rounds: 2"), "alarm")

    done = paddock(replay, "run", lab.spec(sides + "rounds: 2"), "--fail-on", "alarm")

    assert done.exit_code == status
    assert ("s/head has a correctness alarm" in done.stderr) == bool(status)


def test_a_condition_that_is_unknown_or_could_never_pass_is_refused_first(lab, sides, command):
    with pytest.raises(InputError, match='takes slower, alarm, no-record, and not "faster"'):
        command("resume", "--fail-on", "slower,faster")
    with pytest.raises(InputError, match="`promotion` is off"):
        command("run", lab.spec(sides), "--fail-on", "no-record")
    assert not api.current_status().experiments


@pytest.mark.parametrize(("holder", "head", "fails"), [(0.5, 0, False), (0.009, 0.018, True)])
def test_a_heads_output_is_held_against_its_base_whoever_has_the_record(
    lab, sides, holder, head, fails
):
    def offset(config):
        return holder if config.flags else head * config.build.source.path.endswith("head")

    replay = Replay(lab, lambda asked: 100, offset=offset)
    replay.run("configs: {t: {flags: {threads: 8}}}\nrounds: 2")
    conditions = conditions_in(["alarm"])
    spec = lab.spec(sides + "rounds: 2")
    lab.submit = lambda _: submission.submit(spec, change=lambda p: fit_to_judge(p, conditions))
    assert bool(why(replay.run(""), "alarm")) == fails


def test_a_large_loss_that_added_rounds_leave_unproven_still_fails_and_is_not_called_noise(
    lab, sides
):
    heads = [40, 75, 80, 55, 60]
    replay = Replay(lab, lambda asked: heads[asked.round % 5] if "head" in asked.config else 100)
    first = replay.run(sides + "rounds: 3")
    assert why(first, "slower") is None
    report = replay.finish(api.resume(first.id, 2))

    assert "probably slower" in why(report, "slower")
    assert "probably real" in report.conclusion
    assert report.advice[0].text.startswith("Stay with base") and report.advice[0].command


@pytest.mark.parametrize(("temperatures", "is_proven"), [([0], True), ([0, 1], False)])
def test_cases_and_their_pool_share_one_chance_of_a_false_alarm(
    lab, sides, temperatures, is_proven
):
    losses = (0.5, 3, 0.5, 3, 0.5, 3)  # p = 0.027 in each case, and so in their pool.
    replay = Replay(lab, lambda a: 100 - losses[a.round] * a.config.endswith("head"), noise=0)
    workload = f"{{suite: mixed, tokens: 8, limit: 1, sweep: {{temperature: {temperatures}}}}}"
    report = replay.run(f"{sides}rounds: 6\nworkloads: {{mixed: {workload}}}")
    assert bool(why(report, "slower")) == is_proven
    assert ("probably real, but not proven" in report.conclusion) != is_proven


@pytest.mark.parametrize(("least", "fails"), [(2, False), (17, True)])
def test_a_large_loss_in_one_case_of_many_fails_though_it_is_not_proven(lab, least, fails):
    def speed(asked):
        is_hit = asked.config == "mine" and asked.point.temperature == 0
        return 100.0 - is_hit * least * (1, 1.25, 1.55)[asked.round]

    workload = "{suite: mixed, tokens: 8, limit: 1, sweep: {temperature: [0, 0.2, 0.4, 0.6, 0.8]}}"
    spec = f"{TWO}rounds: 3\npromotion: off\nworkloads: {{mixed: {workload}}}"
    report = Replay(lab, speed, noise=0).run(spec)
    assert "slower" not in {result.verdict for result in report.results}
    assert ("is probably slower than plain" in (why(report, "slower") or "")) == fails
