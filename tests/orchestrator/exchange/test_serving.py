"""A record as a command line, a systemd unit, a llama-swap entry and a preset."""

import os
import re
import shlex
import shutil
import socket
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from ruamel.yaml import YAML

from agents.engine.client import Client
from agents.models.header import header_of
from agents.protocol.attempt import Setting
from agents.system.errors import InputError
from orchestrator import api
from orchestrator.exchange.writers.llama_swap import PORT, health_timeout_s, llama_swap_entry
from orchestrator.exchange.writers.preset import preset_section
from orchestrator.exchange.writers.systemd import systemd_unit
from orchestrator.results.serving import Serving
from orchestrator.store import history
from orchestrator.store.database import Store
from tests.orchestrator.exchange.result_files import paddock
from tests.support.lab import eventually
from tests.support.synthetic_cards import SyntheticCard

AWKWARD = ("my model 100%h.gguf", "$HOME", "it's", '{"a": "b\\n"}', ";", "", "# é", "`id`", "x\\")
# What the load says of the context, the batches, the caches and the threads.
SETTINGS_IN_LOG = re.compile(r"(?:llama_context: \w+ +=|llama_kv_cache: size|system_info:).*")


def printing_program(folder):
    """It prints its arguments, and then the variable ODD."""
    program = folder / "odd 50%n dir" / "llama-server"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nprintf "%s\\0" "$@" "$ODD"\n')
    program.chmod(0o755)
    return str(program)


@contextmanager
def served(command, port, log):
    with log.open("w") as output:
        process = subprocess.Popen(["sh", "-c", f"exec {command}"], stdout=output, stderr=output)

    def props():
        assert process.poll() is None, log.read_text()
        try:
            reply = httpx.get(f"http://127.0.0.1:{port}/props", trust_env=False)
        except httpx.TransportError:
            return None
        return reply.is_success and reply.json()

    try:
        yield eventually(props)
    finally:
        # A router ends its models' servers only if it is asked to stop.
        process.terminate()
        process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_an_exact_command_starts_real_llama_server_as_the_attempt_did(real_lab, monkeypatch):
    trial_props = []
    context_tokens = Client.context_tokens

    def also_keep_props(client):
        trial_props.append(client._http.get("/props").json())
        return context_tokens(client)

    monkeypatch.setattr(Client, "context_tokens", also_keep_props)
    (real_lab.folder / "target.gguf").rename(real_lab.folder / "it's 100% $odd.gguf")
    real_lab.run("""
        models: {target: {path: "it's 100% $odd.gguf"}}
        configs: {tuned: {flags: -t 1 -b 96 -ub 48 -c 1536 -fa off --top-k 7, env: {ODD: a b}}}
        rounds: 2
    """)
    [record] = real_lab.records()
    port, log = free_port(), real_lab.folder / "served.log"
    command = paddock("export", "command", "mixed", "--exact", "--port", port).stdout
    with served(command, port, log) as props:
        for each in (props, trial_props[-1]):
            each.pop("media_marker", None)  # Random at each start.
        assert props == trial_props[-1]
        assert props["default_generation_settings"]["params"]["top_k"] == 7
    with Store.open().read() as tx:
        trial_log = history.load(tx, 1).runs[-1].attempt.log
    settings = SETTINGS_IN_LOG.findall(log.read_text())
    assert settings == SETTINGS_IN_LOG.findall(trial_log)
    assert any(re.search(r"n_ubatch += 48", line) for line in settings)
    assert shlex.split(command)[:2] == ["env", "ODD=a b"]
    assert record.record_id in paddock("export", "systemd", record.record_id).stdout


def test_real_llama_server_serves_a_command_and_a_preset_without_the_trials_pins(real_lab):
    real_lab.run("""
        base:
          model: target
          flags: -t 1 -ub 48 --no-warmup --cache-ram 64 -ot attn_q=CPU -ot attn_k=CPU --min-p 0.25
          env: {ODD: a b}
        workloads:
          warm: {suite: mixed, tokens: 8, limit: 2, temperature: 0.5, request: {top_k: 7, min_p: 0}}
        rounds: 2
    """)
    port, log, file = free_port(), real_lab.folder / "served.log", real_lab.folder / "models.ini"
    done = paddock("export", "command", "warm", "--port", port)
    assert "--verbosity 4" in done.stderr and "clients have to: min_p 0." in done.stderr
    assert not re.search(r"--(ctx-size|metrics|no-webui|verbosity|offline|slots)", done.stdout)
    with served(done.stdout, port, log) as props:
        alone = props["default_generation_settings"]
        assert props["total_slots"] == 1
    assert [alone["params"][name] for name in ("temperature", "top_k", "min_p")] == [0.5, 7, 0.25]
    assert alone["n_ctx"] == header_of(api.record_facts("warm").prepared.model).context_length

    notes = paddock("export", "preset", "warm", "--name", "it's fast", "-o", file).stderr
    start = re.search(r"; Start it with: (.*)", file.read_text())[1]
    assert start.startswith("env ODD='a b' ") and "can't hold variables" in notes
    with (
        served(f"{start} --host 127.0.0.1 --port {port}", port, log),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as router,
    ):
        request = {"model": "it's fast", "prompt": "Hello", "n_predict": 4, "ignore_eos": True}
        assert router.post("/completion", json=request).json()["tokens_predicted"] == 4
        props = router.get("/props", params={"model": "it's fast"}).json()
        [model] = router.get("/models").json()["data"]
    assert props["default_generation_settings"] == alone
    words = " ".join(model["status"]["args"])
    assert "--no-warmup" in words and "--cache-ram 64" in words
    assert "--override-tensor attn_q=CPU,attn_k=CPU" in words and "--ubatch-size 48" in words


def test_a_llama_bench_record_is_served_with_its_settings(real_lab):
    real_lab.run("""
        base: {model: target, flags: -t 1 -ub 48}
        workloads: {bench: {llama_bench: {tg: 4, repetitions: 2}}}
        rounds: 2
    """)
    port, log = free_port(), real_lab.folder / "served.log"
    done = paddock("export", "command", "bench", "--exact", "--port", port)
    assert "was not itself measured" in done.stderr
    with served(done.stdout, port, log):
        assert re.search(r"n_ubatch += 48", log.read_text())


@pytest.mark.provided
@pytest.mark.parametrize(("release", "differs"), [("b9222", True), ("b6191", False)])
def test_flash_attention_that_llama_bench_left_off_is_named_and_served_off(
    lab, older_bin, release, differs
):
    lab.bin = older_bin(release)
    report = lab.run("""
        base: {model: target, flags: -t 1}
        workloads: {bench: {llama_bench: {tg: 4, repetitions: 2}}}
        rounds: 2
    """)
    assert ("flash-attn: off by default" in report.model_dump_json()) == differs
    assert ("--flash-attn off" in paddock("export", "command", "bench").stdout) == differs


def test_a_record_is_served_on_its_card_with_its_own_slots(lab):
    lab.readers = [SyntheticCard("sm_89", index=3)]
    lab.run("""
        workloads:
          alone: {suite: mixed, tokens: 8, limit: 2}
          crowd: {suite: mixed, tokens: 8, limit: 2, concurrency: 2}
        rounds: 2
    """)
    for workload, slots in (("alone", 1), ("crowd", 2)):
        [record] = [each.record_id for each in lab.records() if each.workload == workload]
        text = paddock("export", "llama-swap", record, "--name", "fast").stdout
        swap = YAML(typ="safe").load(text)
        entry = swap["models"]["fast"]
        assert swap["healthCheckTimeout"] >= 120 and "--temp" not in entry["cmd"]
        assert entry["env"] == ["CUDA_VISIBLE_DEVICES=3"]
        assert f"--parallel {slots}\n" in entry["cmd"] and "--port ${PORT}\n" in entry["cmd"]
        assert api.record_facts(record).point.concurrency == slots


def test_a_record_that_speculates_greedily_is_served_greedily(lab):
    lab.run("""
        base: {model: target, draft: drafter}
        workloads: {mixed: {suite: mixed, tokens: 8, limit: 2, request: {mirostat: 0}}}
        rounds: 2
    """)
    done = paddock("export", "command", "mixed")
    assert "--temp 0 " in done.stdout and "clients have to: mirostat." in done.stderr
    assert "--temp" not in paddock("export", "command", "mixed", "--exact").stdout


def test_llama_swap_waits_for_the_load_even_of_a_record_that_did_not_time_it(lab, monkeypatch):
    lab.run("rounds: 2")
    timed = api.record_facts("mixed").load_s
    monkeypatch.setattr(Setting, "load_s", property(lambda _: None), raising=False)
    assert 0 < timed < api.record_facts("mixed").load_s
    assert health_timeout_s(3, 10**9) == 120 and health_timeout_s(200, 60 * 10**9) == 1000


def test_a_preset_keeps_the_order_of_rules_that_the_router_would_sort():
    words = ("--cpu-moe", "-ot", "a=CUDA0", "--n-cpu-ffn", "2", "-ot", "b=CUDA0", "-r", "-x")
    assert preset_section(Serving("server", words, {}, frozenset({"-x"})), "m").splitlines() == [
        "[m]",
        "cpu-moe = true",
        r"ot = a=CUDA0,blk\.(0|1)\.ffn_(up|down|gate)\.=CPU,b=CUDA0",
        "r = -x",
    ]


@pytest.mark.parametrize(
    ("name", "words", "error"),
    [
        *(("m", ("--flag", text), "would cut") for text in ("a;b", "a #b", "a\nb", " a", "a ")),
        ("m", ("--logit-bias", "1+1", "-l", "2+1"), "only once"),
        ("m", ("--control-vector-layer-range", "1", "2"), "two values"),
        *((name, (), "--name") for name in ("a]", "*", "default", "qwen:q4", "a,b", "a\nb")),
    ],
)
def test_a_preset_that_llama_cpp_would_misread_is_refused(name, words, error):
    with pytest.raises(InputError, match=error):
        preset_section(Serving("llama-server", words, {}), name)


def test_a_shell_gives_the_server_every_word_as_it_was(tmp_path):
    words = (*AWKWARD, "two\nlines")
    line = Serving(printing_program(tmp_path), words, {"ODD": "$x 'y'"}).line
    printed = subprocess.run(["sh", "-c", line], capture_output=True, text=True, check=True).stdout
    assert printed.split("\0") == [*words, "$x 'y'", ""]


@pytest.mark.provided
def test_systemd_reads_every_word_as_it_was(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    program, unit = printing_program(tmp_path), tmp_path / "served.service"
    words = ("--flag", *AWKWARD, "two\nlines")
    unit.write_text(systemd_unit(Serving(program, words, {"ODD": '$x "5%h"'}), "at 5%h\nX=\\"))

    def verify(level):
        env = os.environ | {"SYSTEMD_LOG_LEVEL": level, "LC_ALL": "C.UTF-8"}
        command = ["systemd-analyze", "verify", "--man=no", unit]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True)

    assert "served.service" not in verify("info").stderr
    dump = verify("debug").stdout
    assert 'Environment: ODD=$x "5%h"\n' in dump and "Description: at 5%h X=\n" in dump
    # systemd shows the words in shell quotes, before it turns $$ into $.
    shown = re.search(r"Command Line: (.*)", dump)[1].replace("\\$", "$").replace("\\`", "`")
    expected = [word.replace("$", "$$").replace("\n", "\\n") for word in words]
    assert shlex.split(shown) == [program, *expected]


def test_llama_swap_gets_every_word_or_a_refusal():
    serving = Serving("/bin dir/llama-server", ("--port", PORT, "--flag", *AWKWARD), {"A": "b: c"})
    entry = YAML(typ="safe").load(llama_swap_entry(serving, "on", "a: b", 120))["models"]["on"]
    assert shlex.split(entry["cmd"]) == [serving.program, *serving.arguments]
    assert entry["env"] == ["A=b: c"] and "\n#" not in entry["cmd"]
    for word in ("${MODEL_ID}", "a\n# b"):
        with pytest.raises(InputError, match="llama-swap would change"):
            llama_swap_entry(Serving("llama-server", ("--flag", word), {}), "name", "", 120)
