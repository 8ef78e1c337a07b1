"""`plan` and `run` refuse the same things, and say each once."""

import json

import pytest
from typer.testing import CliRunner

from agents.system.errors import InputError
from orchestrator.cli.main import app
from orchestrator.results.past_runs import PastRuns
from orchestrator.results.preview import preview
from orchestrator.scheduler.observer import Observer
from orchestrator.spec.load import load_spec
from tests.support.synthetic_cards import SyntheticCard
from tests.support.tiny_models import write_tiny_model

DEPTHS = """
rounds: 1
promotion: off
configs: {a: {sweep: {threads: [1, 2]}}, small: {flags: --ctx-size 1024}}
workloads: {deep: {depths: [0, 1024, 8192, 16384], prompt_tokens: 200, tokens: 8, per_round: 1}}
"""
WRONG_DRAFTER = """
rounds: 1
promotion: off
configs: {plain: {}, drafts: {draft: drafter, sweep: {threads: [1, 2]}}}
workloads: {w: {suite: mixed, limit: 1, sweep: {tokens: [4, 8]}}}
"""


class Told(Observer):
    def __init__(self):
        self.said = []

    def refused(self, config, reason):
        self.said.append(f"{config} will be refused. {reason}")

    def left_out(self, sentence):
        self.said.append(sentence)


def plan_of(command, lab, body):
    return json.loads(command("plan", lab.spec(body), "--json"))


def test_the_depths_that_fit_are_measured_and_the_rest_is_said_once(lab, command):
    planned, told = plan_of(command, lab, DEPTHS), Told()
    report = lab.run(DEPTHS, told)

    assert {(r.config, r.depth) for r in report.results if r.value} == {
        *((f"a/threads={n}", depth) for n in (1, 2) for depth in (0, 1024)),
        ("small", 0),
    }
    assert all(result.value for result in report.results)
    trained, asked = told.said
    assert trained.startswith(
        "a/threads=1, a/threads=2 and small can't run at deep/depth=8192 and deep/depth=16384. "
        "The model was trained for 8,192 tokens"
    )
    assert asked.startswith("small can't run at deep/depth=1024. Its ctx-size gives 1,024 tokens")
    assert planned["refusals"] == told.said and set(told.said) <= set(report.notes)


def test_a_refusal_that_configs_share_is_said_once_by_plan_run_and_show(lab, command):
    write_tiny_model(lab.folder / "drafter.gguf", extra_tokens=129)
    planned, told = plan_of(command, lab, WRONG_DRAFTER), Told()
    report = lab.run(WRONG_DRAFTER, told)

    [said] = told.said
    assert said.startswith("drafts/threads=1 and drafts/threads=2 will be refused. The drafter's")
    assert planned["refusals"] == [said]
    assert planned["trials"] == sum(each.phase == "race" for each in report.attempts) == 1
    assert " ".join(command("show", report.id).split()).count("allows a difference of 128") == 1


def test_plan_refuses_the_flags_that_run_would(real_lab, command):
    body = """
    rounds: 1
    promotion: off
    configs:
      typo: {flags: {flash-atn: on}}
      word: {flags: {batch-size: 1k}}
      kind: {flags: {spec-type: guess}}
    """
    planned, told = plan_of(command, real_lab, body + "  fine: {flags: --no-mmap}\n"), Told()
    real_lab.run(body, told)
    assert len(told.said) == 3 and planned["refusals"] == told.said


def test_plan_fails_if_nothing_would_be_measured(lab):
    spec = lab.spec("workloads: {deep: {depths: [8192, 16384]}}")
    done = CliRunner().invoke(app, ["plan", str(spec)])
    assert done.exit_code == 1 and "no config can run" in done.stdout
    assert " ".join(done.stdout.split()).count("trained for 8,192") == 1


def test_plan_names_a_model_that_is_cut_off(lab, command):
    drafter = lab.folder / "drafter.gguf"
    drafter.write_bytes(drafter.read_bytes()[:-64])
    [said] = plan_of(command, lab, WRONG_DRAFTER)["refusals"]
    assert "drafter.gguf is cut off" in said


def test_plan_refuses_more_cards_than_the_host_has(lab):
    lab.readers = [SyntheticCard("gfx906")]
    loaded = load_spec(lab.spec("configs: {one: {}, two: {cards: 2}}"))
    [said] = preview(loaded, [[lab.readers[0].device]], PastRuns(None)).refusals
    assert said.startswith("two will be refused. It asks for 2 cards")


def test_plan_refuses_a_bin_folder_without_a_server(lab, command):
    (lab.bin / "llama-server").unlink()
    with pytest.raises(InputError, match=r"builds\.main.*There is no llama-server in"):
        command("plan", lab.spec(""))


@pytest.mark.parametrize(
    ("flags", "trials"), [("-t 1", 2), ("-t 2", 4), ("-t 2 -ctk q8_0", 2)], ids=str
)
def test_the_estimate_counts_a_holder_that_would_be_run_again(lab, command, flags, trials):
    lab.run("rounds: 1\nconfigs: {old: {flags: -t 1}}")
    assert [record.config for record in lab.records()] == ["old"]
    body = f"rounds: 2\npromotion: off\nconfigs: {{new: {{flags: {flags}}}}}"
    planned = plan_of(command, lab, body)
    timed = {(a.round, a.config) for a in lab.run(body).attempts if a.phase == "race"}
    assert planned["trials"] == len(timed) == trials


def test_a_build_without_vulkan_is_said_to_be_that_and_only_once(real_lab, command):
    builds = f"builds: {{main: {{bin: {real_lab.bin}, backend: vulkan}}}}"
    report = real_lab.run(builds + "\nconfigs: {a: {}, b: {flags: -t 1}}")
    shown = " ".join(command("show", report.id).split())
    assert "a and b could not run" in shown and "stands in" not in shown
    assert shown.count("has no Vulkan backend") == 1 and "lavapipe" not in shown


def test_a_config_that_runs_stands_in_for_a_refused_baseline(lab):
    report = lab.run("rounds: 1\npromotion: off\nconfigs: {a: {cards: 2}, b: {}}")
    assert any("The baseline a does not run" in note for note in report.notes)
