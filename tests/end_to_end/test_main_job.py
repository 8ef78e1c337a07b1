"""Through the command line, on real Ray and real llama-server, with tiny random models."""

import ipaddress
import os
import re
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.lab import PADDOCK, eventually, is_gone

# The drafter is as large as its target, so going without it is much faster on any machine.
SPEC = """
    base: {model: target, flags: -t 1}
    configs:
      wasteful: {draft: drafter, sweep: {spec-draft-n-max: [24]}}
      plain: {}
      typo: {flags: {ubatch-sise: 3}}
    workloads: {mixed: {suite: mixed, tokens: 48, limit: 3}}
    rounds: 2
"""
FIGURE_KEYS = {"config", "device", "model", "workload", "depth", "lane", "metric"}
FIGURE_KEYS |= {"value", "low", "high"}
RESULT_KEYS = FIGURE_KEYS | {"trials", "acceptance", "vs_baseline", "verdict", "reason"}
RESULT_KEYS |= {"opponent", "gain", "gain_low", "gain_high"}
RECORD_KEYS = FIGURE_KEYS | {"record_id", "experiment", "supersedes"}


@pytest.mark.alone
def test_a_spec_goes_in_and_a_proven_record_comes_out(real_lab, monkeypatch):
    monkeypatch.setenv("LLAMA_ARG_SPEC_TYPE", "ngram-mod")
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:1")

    report = real_lab.json("run", real_lab.spec(SPEC))

    results = {result["config"]: result for result in report["results"]}
    assert {config: result["verdict"] for config, result in results.items()} == {
        "wasteful/spec-draft-n-max=24": "reference",
        "plain": "record",
        "typo": "invalid",
    }
    assert 'Did you mean "ubatch-size"' in results["typo"]["reason"]
    assert 0 < results["wasteful/spec-draft-n-max=24"]["acceptance"] < 1
    plain = results["plain"]
    assert 0 < plain["gain_low"] < plain["gain"] == plain["vs_baseline"]
    assert all(result.keys() >= RESULT_KEYS for result in results.values())
    assert report["attempts"][0].keys() >= {"id", "config", "device", "state", "reason", "rerun_of"}
    assert real_lab.json("show") == report

    [record] = real_lab.json("leaderboard")
    assert record.keys() >= RECORD_KEYS
    assert (record["config"], record["value"]) == ("plain", plain["value"])

    # The figure again, by hand, from the raw samples.
    logs = {log["id"]: log for log in real_lab.json("logs", report["id"])}
    product = 1.0
    for attempt in plain["evidence"]["figure_attempts"]:
        timings = [sample["timings"] for sample in logs[attempt]["measurements"][0]["samples"]]
        product *= 1000 * 47 * 3 / sum(timing["predicted_ms"] for timing in timings)
    assert plain["value"] == pytest.approx(
        product ** (1 / len(plain["evidence"]["figure_attempts"]))
    )
    for log in logs.values():
        assert log["nice"] == os.nice(0)
        assert not [name for name in log["env"] if name.startswith(("RAY_", "LLAMA_", "OMP_"))]

    table = real_lab.paddock("show", report["id"][:5], "--all").stdout
    assert re.search(r"^plain +\S+ \(\S+–\S+\) +– +– +\d+ MiB +\+\S+% +record", table, re.MULTILINE)
    assert record["record_id"] in real_lab.paddock("leaderboard").stdout
    assert re.search(rf"{report['id']} +spec +done", real_lab.paddock("status").stdout)
    assert "model loaded" in real_lab.paddock("logs", next(iter(logs))).stdout


def start(lab, spec):
    """`paddock run`, in a process group of its own as a terminal would start it."""
    return subprocess.Popen(
        [*PADDOCK, "run", spec],
        stdout=subprocess.DEVNULL,
        stderr=(lab.folder / "stderr").open("w"),
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def frozen_server(lab):
    """The server of the `twins`' third trial, once it stands still with a request unanswered."""

    def frozen():
        return [s for s in lab.servers() if s.info["status"] == psutil.STATUS_STOPPED]

    [server] = eventually(frozen)
    return server


def first_attempts(report):
    return [a for a in report["attempts"] if a["state"] != "lost" and not a["rerun_of"]]


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_resume_repeats_no_finished_trial_and_no_server_survives(real_lab, twins, blow):
    run = start(real_lab, twins)
    server = frozen_server(real_lab)
    started = psutil.Process(run.pid).children(recursive=True)

    if blow != signal.SIGKILL:
        # Ctrl-C reaches the whole process group; `kill` only the command.
        (os.killpg if blow == signal.SIGINT else os.kill)(run.pid, blow)
        assert run.wait(120) == 130
        assert "paddock resume" in (real_lab.folder / "stderr").read_text()
    else:
        run.kill()
        run.wait()

    eventually(lambda: is_gone(server))
    eventually(lambda: all(map(is_gone, started)))
    before = real_lab.json("show")
    assert before["state"] == "running"
    assert "no scheduler is up" in real_lab.paddock("status").stdout

    after = real_lab.json("resume")

    finished = [attempt["id"] for attempt in first_attempts(before)]
    assert len(finished) == 2
    assert [attempt["id"] for attempt in first_attempts(after)][: len(finished)] == finished
    trials = sorted((attempt["round"], attempt["config"]) for attempt in first_attempts(after))
    assert trials == [(number, config) for number in range(4) for config in "ab"]
    assert [attempt["state"] for attempt in after["attempts"]].count("lost") == 1
    assert after["state"] == "done"


def test_a_killed_agent_takes_its_server_along_and_the_experiment_goes_on(real_lab, twins):
    run = start(real_lab, twins)
    server = frozen_server(real_lab)

    server.parent().kill()

    eventually(lambda: is_gone(server))
    assert run.wait(300) == 0, (real_lab.folder / "stderr").read_text()
    report = real_lab.json("show")
    assert [a["cause"] for a in report["attempts"] if a["state"] == "lost"] == ["agent_died"]
    assert len(first_attempts(report)) == 8


@pytest.mark.provided
def test_a_run_connects_and_listens_on_loopback_only(real_lab, tmp_path, monkeypatch):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    trace = tmp_path / "trace"
    calls = "trace=connect,bind,sendto,sendmsg,sendmmsg"
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", calls, "-o", trace]

    real_lab.paddock("run", real_lab.spec("rounds: 2\npromotion: off"), before=strace)

    text = trace.read_text()
    found = re.findall(r'inet_addr\("([^"]+)"\)|inet_pton\(AF_INET6, "([^"]+)"', text)
    addresses = {ipaddress.ip_address((v4 or v6).removeprefix("::ffff:")) for v4, v6 in found}
    assert addresses
    assert all(address.is_loopback for address in addresses), addresses
    assert "htons(53)" not in text
    assert len(re.findall(r"bind\(.*AF_INET", text)) >= 3
    assert list((tmp_path / "user").iterdir()) == []


@pytest.mark.parametrize("command", ["--help", "leaderboard", "status", "plan"])
def test_commands_that_run_nothing_do_not_import_ray(lab, command):
    lab.submit("")
    arguments = [command, lab.spec("")] if command == "plan" else [command]
    traced = [sys.executable, "-X", "importtime", "-m", "orchestrator", *arguments]
    done = subprocess.run(traced, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "typer" in imported
    assert "ray" not in imported
