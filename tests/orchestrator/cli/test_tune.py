"""`paddock tune`: the spec that it makes, and a whole run on real llama-server."""

import json
import re
import shlex

import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

from agents.system.errors import InputError
from orchestrator.cli.main import app
from orchestrator.spec.commands.setup import read_setup
from orchestrator.spec.tuning import Wishes, command_for, tuning_spec


@pytest.fixture
def spec_of(lab):
    def make(flags="", model="target.gguf", **wishes):
        setup = read_setup(f"{lab.bin}/llama-server -m {lab.folder / model} {flags}")
        return YAML(typ="safe").load(tuning_spec(setup, Wishes(**wishes))[0])

    return make


def test_the_users_context_temperature_and_samplers_are_kept(spec_of):
    spec = spec_of("-c 4096 --temp 0.6 --top-k 20 --port 9000")

    assert spec["base"]["flags"] == {"top-k": 20, "ctx-size": 4096}
    assert spec["workloads"]["chat"]["temperature"] == 0.6
    assert spec["search"] == {"over": "auto", "serve_with": "--temp 0.6 --port 9000"}


@pytest.mark.parametrize(
    ("flags", "wishes", "context"),
    [("", {"use": "coding"}, 8192), ("-c 0", {}, 8192), ("-c 2048", {"context": 3000}, 3000)],
)
def test_the_context_is_the_options_or_the_commands_or_what_the_model_has(
    spec_of, flags, wishes, context
):
    assert spec_of(flags, **wishes)["base"]["flags"]["ctx-size"] == context


def test_a_request_is_shortened_in_proportion_to_fit_a_slot(spec_of):
    coding = spec_of("-c 7168 -np 2", use="coding")["workloads"]["coding"]
    assert (coding["depths"], coding["prompt_tokens"], coding["tokens"]) == ([2048], 1024, 256)


def test_serving_has_the_commands_clients_or_llama_cpps_shared_four(spec_of):
    assert spec_of("-np 6 -c 8192", use="serving")["workloads"]["serving"]["concurrency"] == 6
    assert spec_of("-c 8192", use="serving")["base"]["flags"]["kv-unified"] is True


@pytest.mark.parametrize("key", ["--api-key an-invented-key-0123", "--api-key-file $NOT_SET/k"])
def test_a_server_that_loses_its_key_is_not_opened_to_others(spec_of, key):
    search = spec_of(f"--host 0.0.0.0 --port 1 {key}")["search"]
    assert (search["serve_with"], search["add_again"]) == ("--port 1", [key.split()[0][2:], "host"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"use": "games"}, "Give --for one of: chat, coding"),
        ({"other_models": ["b.gguf"]}, "as in --max-kl 0.02"),
        ({"context": 100}, "too few to tune"),
        ({"flags": "-c 0", "model": "absent.gguf"}, "Give it with --context"),
        ({"budget": "20"}, "^--budget must be a time"),
        ({"max_kl": 0}, "^--max-kl must be above 0"),
        ({"context": 99999}, "trained for 8,192 tokens"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(spec_of, given, message):
    with pytest.raises(InputError, match=message):
        spec_of(**given)


def test_a_command_in_place_of_a_model_is_pointed_to_its_option():
    with pytest.raises(InputError, match="Give it with --from"):
        command_for("llama-server -m a.gguf")


def test_the_printed_spec_lists_the_knobs_and_is_one_that_plan_takes(real_lab, command):
    drafter = real_lab.folder / "drafter.gguf"
    options = ["--bin", real_lab.bin, "--draft", drafter, "--device", "cpu", "--print-spec"]
    text = command("tune", real_lab.folder / "target.gguf", *options)

    assert "#   spec-draft-n-max: [1, 2, 3*, 4" in text and "#   draft: [null*, " in text
    (real_lab.folder / "tune.yaml").write_text(text)
    assert "flash-attn: [on*, off]" in command("plan", real_lab.folder / "tune.yaml")


def test_a_whole_run_ends_in_a_command_that_real_llama_server_measured(real_lab):
    given = f"{real_lab.bin}/llama-server -m target.gguf -c 512 -t 1 -ub 1 --temp 0"
    text = real_lab.paddock("tune", "--from", given, "--device", "cpu", "--print-spec").stdout
    spec = YAML(typ="safe").load(text)
    # One token at a time, a prompt is read many times slower.
    spec["workloads"] = {
        "w": {"prompt_tokens": 400, "tokens": 2, "limit": 1, "metric": "prefill_tps"}
    }
    spec["search"] |= {"over": {"ubatch-size": [256]}, "trials": 2}

    lines = (f"{key}: {json.dumps(value)}" for key, value in spec.items())
    report = real_lab.run("\n".join(lines))

    words = shlex.split(report.recommendation.command)
    assert words[0] == f"{real_lab.bin}/llama-server" and words[-2:] == ["--temp", "0"]
    assert "--ctx-size 512" in report.recommendation.command and "--verbosity" not in words
    fills = [attempt for attempt in report.attempts if attempt.phase == "fill"]
    assert [attempt.state for attempt in fills] == ["ok"] * report.recommendation.changed


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("tune no.gguf --bin BIN", "The model: there is no file"),
        ("tune MODEL --bin BIN --draft no.gguf", "--draft: there is no file"),
        ("tune MODEL no.gguf --bin BIN --max-kl 1", "A further model: there is no file"),
        ("tune MODEL --bin /no/such/folder", "--bin: There is no llama-server"),
        ("tune MODEL --bin BIN --devices sm_35", "No device here matches sm_35"),
        ("tune --from '/no/such/llama-server -m MODEL'", "--from: There is no llama-server"),
        ("compare BIN BIN no.gguf", "--model: there is no file"),
        ("compare BIN BIN MODEL --temperatures hot", "--temperatures: must be a number"),
        ("compare BIN BIN MODEL --flags '-m other.gguf'", "--flags: m: give this with --model"),
        ("compare BIN BIN MODEL --flags=--help", "--flags: help: this makes"),
        ("bisect old new MODEL --git /no/such/folder", "old: "),
        ("bisect old new MODEL --tokens 99999999", "--tokens: must be less"),
    ],
)
def test_who_gave_only_options_is_told_of_those_and_of_nothing_else(lab, words, start):
    words = words.replace("BIN", str(lab.bin)).replace("MODEL", str(lab.folder / "target.gguf"))

    done = CliRunner().invoke(app, shlex.split(words))

    assert isinstance(done.exception, InputError) and not done.output
    assert str(done.exception).startswith(start)
    assert not re.search(r"\bspec\b|\"bin\"", str(done.exception))
