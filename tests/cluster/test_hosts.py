"""Through the command line, on real Ray, with each machine in a network namespace."""

import ipaddress
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builds import tiny_project
from tests.builds.test_recipes import oneapi, rocm
from tests.cluster.machines import Network
from tests.support import stand_in_server
from tests.support.lab import eventually
from tests.support.tiny_models import write_tiny_model

pytestmark = pytest.mark.provided

# Its "compiler" writes the options that it was given into a stand-in server's log.
PROJECT = """cmake_minimum_required(VERSION 3.20)
project(synthetic NONE)
configure_file(server.py bin/llama-server @ONLY)
add_custom_target(llama-server)
add_custom_target(llama-bench)
"""
BUILT_WITH = """\
print("built with hip=@GPU_TARGETS@ cuda=@CMAKE_CUDA_ARCHITECTURES@ sycl=@GGML_SYCL@ @TUNED@ plain")
"""
PATCH = f"""--- a/server.py
+++ b/server.py
@@ -1,3 +1,3 @@
 #!{sys.executable} -IS
-{BUILT_WITH}+{BUILT_WITH.replace("plain", "patched")} # A stand-in follows.
"""
THREE_CARDS = """
name: three-cards
devices: [gfx906, sm_89, sycl]
builds:
  fork: {path: fork, patches: [word.patch], for: {sm_89: {cmake: {TUNED: for-ada}}}}
models: {target: {path: target.gguf}}
base:
  for:
    gfx906: {env: {STAND_IN_TPS: 600}}
    sycl: {env: {STAND_IN_TPS: 800}}
workloads: {own: {prompts: prompts.jsonl, tokens: 8}}
rounds: 2
canary: off
"""


@pytest.fixture
def network():
    with Network() as machines:
        yield machines


def toolchain_for(arch, root):
    if arch == "gfx906":
        rocm(root)
        return f"hip: {{root: {root}}}"
    if arch == "bmg-g31":
        oneapi(root)
        return f"sycl: {{root: {root}}}"
    answers = "--version) echo 'release 12.8, V12.8.93';; *) echo sm_89;;"
    tiny_project.program(root / "bin/nvcc", f"case $1 in {answers} esac")
    tiny_project.write(root, {"lib64/libcublas.so": ""})
    return f"cuda: {{root: {root}}}"


def host_with(network, name, arch):
    own = network.folder / name
    settings = f"builds: {{{toolchain_for(arch, own / 'toolchain')}}}\nmodel_folders: [{own}]"
    host = network.add(name, cards=[arch], settings=settings)
    write_tiny_model(own / "target.gguf")
    return host


def write_fork(folder):
    stand_in = Path(stand_in_server.__file__).read_text().replace("@", "")
    server = f"#!{sys.executable} -IS\n{BUILT_WITH}# A stand-in follows.\n{stand_in}"
    files = {"CMakeLists.txt": PROJECT, "server.py": server, "include/llama.h": ""}
    tiny_project.write(folder / "fork", files)
    (folder / "fork/server.py").chmod(0o755)
    prompts = '{"prompt": "Name a river."}\n{"prompt": "Name a hill."}\n'
    tiny_project.write(folder, {"word.patch": PATCH, "prompts.jsonl": prompts})
    (folder / "spec.yaml").write_text(THREE_CARDS)


def test_one_spec_from_a_laptop_runs_on_three_unlike_hosts(network):
    head = host_with(network, "amd", "gfx906")
    others = [host_with(network, "nvidia", "sm_89"), host_with(network, "intel", "bmg-g31")]
    laptop = network.add("laptop")
    laptop.env["PADDOCK_ADDRESS"] = head.address
    write_fork(laptop.folder)

    assert f"paddock join {head.address}" in head.paddock("up").stdout
    assert "token" in laptop.paddock("status", status=2).stderr
    laptop.trust(head)
    experiment_id = laptop.json("submit", "spec.yaml")["id"]
    for name in ("fork", "word.patch", "prompts.jsonl"):
        (laptop.folder / name).rename(laptop.folder / f"{name}.gone")
    assert "no host has sm_89; no host has sycl" in laptop.paddock("status").stdout
    for host in others:
        host.trust(head)
    others[0].serve("join", head.address)
    assert "as intel, with Synthetic B70" in others[1].paddock("join", head.address).stdout

    report = laptop.json("resume", experiment_id)

    speeds = {result["device"]: round(result["value"], -1) for result in report["results"]}
    assert speeds == {"Synthetic MI50": 600, "Synthetic L4": 1000, "Synthetic B70": 800}
    assert len({record["lane"] for record in laptop.json("leaderboard")}) == 3
    built = {log["devices"][0]["host"]: log["log"].splitlines()[0] for log in laptop.json("logs")}
    assert built == {
        "amd": "built with hip=gfx906 cuda= sycl=  patched",
        "nvidia": "built with hip= cuda=89-real sycl= for-ada patched",
        "intel": "built with hip= cuda= sycl=ON  patched",
    }
    assert not (laptop.disk / "home/paddock.db").exists()

    token = head.token_file.read_bytes()
    for machine in (head, *others):
        assert not [p for p in machine.processes() if token.decode() in " ".join(p.cmdline())]
        files = [f for f in machine.disk.glob("home/**/*") if f.is_file() and f.name != "token"]
        assert not [file for file in files if token in file.read_bytes()]

    bystander = subprocess.Popen(head.inside("sleep", "600"))
    for machine in (others[1], head):
        machine.paddock("down")
    eventually(lambda: [p.pid for p in head.processes()] == [bystander.pid])
    eventually(lambda: not others[1].processes())


def test_real_servers_on_two_hosts_share_an_experiment_on_an_existing_ray(network, llama_bin):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    # Another head's Ray stands for the lab's own: stock Ray would try to reach the outside.
    owner, head, host = (network.add(name) for name in ("owner", "one", "two"))
    owner.serve("up", "--no-agent")
    for machine in (head, host):
        machine.trust(owner)
    eventually(lambda: owner.processes("orchestrator.cluster.driver"))
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    for machine, command in (
        (head, ["up", f"--ray={owner.ip}:7711"]),
        (host, ["join", head.address]),
    ):
        strace = [
            "strace",
            "-f",
            "--seccomp-bpf",
            "-qq",
            "-e",
            calls,
            "-o",
            machine.witness / "trace",
        ]
        machine.serve(*command, before=strace)
    write_tiny_model(head.folder / "target.gguf")
    (head.folder / "spec.yaml").write_text(
        f"builds: {{main: {{bin: {llama_bin}}}}}\nmodels: {{target: {{path: target.gguf}}}}\n"
        "base: {flags: -t 1}\nworkloads: {mixed: {suite: mixed, tokens: 16, limit: 2}}\n"
        "rounds: 12\ncanary: off\npromotion: off\n"
    )
    eventually(lambda: all(machine.processes("ray::JoinedAgent") for machine in (head, host)), 300)

    report = head.json("run", "spec.yaml")

    [result] = report["results"]
    assert result["trials"] == 12
    logs = head.json("logs")
    assert {log["devices"][0]["host"] for log in logs} == {"one", "two"}
    assert all("model loaded" in log["log"] for log in logs)
    head.paddock("down")
    assert owner.processes("gcs_server")
    for machine in (head, host):
        text = (machine.witness / "trace").read_text()
        found = re.findall(r'inet_addr\("([^"]+)"\)|inet_pton\(AF_INET6, "([^"]+)"', text)
        addresses = {ipaddress.ip_address((v4 or v6).removeprefix("::ffff:")) for v4, v6 in found}
        ours = {ipaddress.ip_address(each.ip) for each in (owner, head, host)}
        assert ours >= {address for address in addresses if not address.is_loopback} != set()
        assert "htons(53)" not in text
