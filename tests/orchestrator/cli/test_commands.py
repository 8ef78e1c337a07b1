import os
import pty
import re
import subprocess

import pytest

from agents.system import folders
from orchestrator.api.calls import make_store
from orchestrator.spec.load import load_spec
from tests.agents.builds import tiny_project
from tests.support.lab import PADDOCK
from tests.support.tiny_models import write_tiny_model


def test_init_writes_the_quickstart_and_plan_says_what_it_would_download(lab):
    lab.paddock("init")
    lab.paddock("init", status=2)

    plan = lab.json("plan", "quickstart.yaml")

    assert [part["download"] for part in plan["builds"] + plan["models"]] == [True] * 3
    assert "draft/spec-draft-n-max=2" in [config["name"] for config in plan["configs"]]
    assert plan["trials"] >= 2 * len(plan["configs"])
    assert not folders.home().exists()


def test_init_from_a_command_line_keeps_its_meaning(lab):
    command = """GGML_X=0.10 CUDA_VISIBLE_DEVICES=1 ./stand-in/llama-server -m target.gguf \\
        -md "drafter.gguf" -ngl 99 -fa on --jinja --host 0.0.0.0 --api-key hunter2 --temp 0.6 \\
        --chat-template-kwargs '{"a": "b: #c"}' --alias null"""

    lab.paddock("init", "specs/mine.yaml", "--from", command)

    path = lab.folder / "specs/mine.yaml"
    loaded = load_spec(path)
    current = loaded.plan.configs[0].settle(None)
    assert current.flags == {
        "ngl": "99",
        "fa": "on",
        "jinja": True,
        "chat-template-kwargs": '{"a": "b: #c"}',
        "alias": "null",
    }
    assert (current.env, loaded.plan.points[0].temperature) == ({"GGML_X": "0.10"}, 0.6)
    assert loaded.plan.models[current.draft].path == str(lab.folder / "drafter.gguf")
    assert loaded.spec.builds["main"].bin == str(lab.bin)
    assert "hunter2" not in path.read_text()
    assert "# Left out host" in path.read_text()


def test_plan_works_without_the_cards_the_models_or_the_network(lab):
    spec = lab.spec(
        """
        devices: [gfx906]
        builds: {main: {git: "https://llama.invalid/llama.cpp", pr: 5}}
        models: {target: {path: absent.gguf}}
        """
    )
    shown = lab.paddock("plan", spec).stdout
    assert shown.count("nresolved") == 3
    assert "pull request 5" in shown


def test_plan_lists_the_record_holders_sources(lab):
    lab.run("rounds: 2\nconfigs: {champion: {draft: drafter}}")
    holders = lab.ask("plan", lab.spec("configs: {plain: {}}"))["record_holders"]
    assert [str(lab.bin) in part["source"] for part in holders] == [True, False]
    assert holders[1]["source"].endswith("drafter.gguf")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "absent.yaml"], "absent.yaml: No such file"),
        (["run", "target.gguf"], "target.gguf"),
        (["show"], "There is no experiment yet"),
        (["resume", "nothing"], 'There is no experiment "nothing"'),
        (["retract", "r1", "--reason", "x"], 'There is no record "r1"'),
        (["rerun", "%"], 'There is no attempt "%"'),
        (["inspect", "host.yaml"], "GGUF"),
        (["init", "--from", "llama-server -t 4"], "names no model"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(lab, arguments, words):
    make_store()
    done = lab.paddock(*arguments, status=2)
    assert (words in done.stderr, done.stdout) == (True, "")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("models: {target: {path: absent.gguf}}", "spec.yaml:1: models.target.path: there is no"),
        ("builds: {main: {bin: nowhere}}", "spec.yaml:1: builds.main:"),
        ("devices: gfx000", "No device here matches gfx000"),
    ],
)
def test_what_can_not_run_is_refused_before_it_is_stored(lab, body, words):
    assert words in lab.paddock("run", lab.spec(body), status=2).stderr
    assert lab.ask("status")["experiments"] == []


def test_submit_queues_and_says_so(lab):
    done = lab.paddock("submit", lab.spec("name: later"))
    assert "No scheduler is up" in done.stderr
    [queued] = lab.ask("status")["experiments"]
    assert (queued["id"], queued["state"]) == (done.stdout.strip(), "queued")
    assert lab.ask("cancel", "later")["state"] == lab.ask("show")["state"] == "cancelled"
    assert "already cancelled" in lab.paddock("cancel", "later", status=2).stderr


def test_names_are_shown_as_text_and_fit_a_narrow_terminal(lab, monkeypatch):
    name = "[bold]x[/bold] :smile: a-rather-long-name-for-a-config"
    lab.run(f'name: "a\\e[31mb"\nrounds: 2\nconfigs: {{"{name}": {{}}}}')
    piped = lab.paddock("show").stdout
    assert name in piped
    assert "\x1b" not in piped

    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    subprocess.run([*PADDOCK, "show"], stdout=theirs, check=True)
    lines = re.sub(r"\x1b\[[\d;]*m", "", os.read(ours, 1 << 16).decode()).splitlines()
    assert max(map(len, lines)) <= 80
    assert any(re.search(r"\d+ \(\S+–\S+\).* record", line) for line in lines)


def test_inspect_exits_with_1_for_a_drafter_that_can_not_serve(lab):
    write_tiny_model(lab.folder / "other.gguf", extra_tokens=129)
    good = lab.json("inspect", "target.gguf", "--draft", "drafter.gguf")
    assert (good["architecture"], good["vocabulary_size"], good["problems"]) == ("llama", 380, [])
    bad = lab.paddock("inspect", "target.gguf", "--draft", "other.gguf", status=1)
    assert "509 tokens" in bad.stdout


def test_devices_and_doctor_describe_this_host(lab):
    cpu = lab.ask("devices")[-1]
    assert (cpu["backend"], cpu["vram_bytes"]) == ("cpu", None)
    assert cpu["model"] in lab.paddock("devices").stdout
    assert re.search(r"toolchain +yes", lab.paddock("doctor").stdout)


def test_build_compiles_ahead_of_time_with_that_architectures_overrides(lab):
    tiny_project.write(lab.folder / "tree", tiny_project.FILES)
    spec = lab.spec("builds: {main: {path: tree, for: {cpu: {cmake: {TINY_LOUD: on}}}}}")
    [built] = lab.json("build", spec, "--arch", "cpu")
    assert subprocess.check_output([f"{built['bin_folder']}/llama-server"]) == b"LOUD\none\n"
    assert "sm_89" in lab.paddock("build", spec, "--arch", "sm89", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", "pydantic rich sqlalchemy"),
        ("inspect target.gguf", "numpy sqlalchemy ruamel httpx"),
        ("leaderboard", "alembic httpx numpy psutil ruamel"),
        ("status", "alembic httpx numpy ruamel"),
    ],
)
def test_a_short_command_imports_nothing_slow_that_it_has_no_use_for(lab, arguments, unwanted):
    make_store()
    done = lab.paddock(*arguments.split(), before=["env", "PYTHONPROFILEIMPORTTIME=1"])
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "typer" in imported and not imported & set(unwanted.split())
