"""Through the command line, on real Ray, with each machine in a network namespace."""

import ipaddress
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from agents.service import membership
from agents.system import certificates
from orchestrator.cluster import ray_runtime
from orchestrator.cluster.node import NodePlan
from tests.agents.builds import tiny_project
from tests.agents.builds.test_recipes import oneapi, rocm
from tests.orchestrator.cluster.capture import captured, say_in_clear
from tests.orchestrator.cluster.machines import PORT, Network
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
configs: {unsayable-config: {}}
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


def ray_of_another_owner(network, encryption, *users):
    """Started as Paddock starts it: stock Ray would try to reach the outside."""
    owner = network.add("owner")
    membership.secret_in(owner.token_file, 64)
    for machine in users:
        machine.trust(owner)
    for machine in (owner, *users) if encryption == "own" else ():
        unrelated = "0123456789abcdef" * 4
        pems = (
            certificates.authority_pem(unrelated),
            *certificates.identity_pem(unrelated, machine.ip),
        )
        for name, pem in zip(("CA_CERT", "SERVER_CERT", "SERVER_KEY"), pems, strict=True):
            (machine.folder / name).write_bytes(pem)
            machine.env |= {"RAY_USE_TLS": "1", f"RAY_TLS_{name}": str(machine.folder / name)}
    owner.address = f"{owner.ip}:6379"
    plan = NodePlan(
        ip=owner.ip,
        ray_address=owner.address,
        is_ray_head=True,
        token_file=owner.token_file,
        agent_for=None,
        encryption=encryption,
    )
    folder = network.enter_context(ray_runtime.temp_folder())
    command = owner.inside(
        sys.executable, "-m", NodePlan.__module__, plan.model_dump_json(), folder
    )
    owner.service = subprocess.Popen(command, env=owner.env)
    eventually((folder / ray_runtime.STARTED).exists)
    return owner


def assert_shut(ray_folder):
    sockets = list(ray_folder.glob("session_latest/sockets/*"))
    folders = [
        ray_folder,
        *ray_folder.glob("session_latest"),
        *ray_folder.glob("session_latest/*/"),
    ]
    assert sockets
    assert not [path for path in (*sockets, *folders) if path.stat().st_mode & 0o077]


def assert_private(machine):
    """Each of Ray's ports shakes hands with the token's certificate, and its files are shut."""
    listening = subprocess.check_output(machine.inside("ss", "-Hltn"), text=True)
    ports = {int(line.split()[3].rpartition(":")[2]) for line in listening.splitlines()} - {PORT}
    assert len(ports) >= 3
    check = f"check(f'{machine.ip}:{{port}}', 'token', Path('{machine.token_file}'))"
    program = f"from orchestrator.cluster.ray_tls import *\nfor port in {ports}: {check}"
    subprocess.run(machine.inside(sys.executable, "-c", program), env=machine.env, check=True)
    folder = Path(machine.processes(NodePlan.__module__)[0].cmdline()[-1])
    assert_shut(folder)
    files = [path for path in (*folder.rglob("*"), *machine.disk.rglob("*")) if path.is_file()]
    assert not [file for file in files if b"PRIVATE KEY" in file.read_bytes()]


def test_one_spec_from_a_laptop_runs_on_three_unlike_hosts(network):
    head = host_with(network, "amd", "gfx906")
    others = [host_with(network, "nvidia", "sm_89"), host_with(network, "intel", "bmg-g31")]
    laptop = network.add("laptop")
    laptop.env["PADDOCK_ADDRESS"] = head.address
    write_fork(laptop.folder)
    recording = network.enter_context(ExitStack())
    frames = recording.enter_context(captured(head))

    assert f"paddock join {head.address}" in head.paddock("up").stdout
    assert "token" in laptop.paddock("status", status=2).stderr
    laptop.trust(head)
    experiment_id = laptop.json("submit", "spec.yaml")["id"]
    for name in ("fork", "word.patch", "prompts.jsonl"):
        (laptop.folder / name).rename(laptop.folder / f"{name}.gone")
    eventually(lambda: "no host has sm_89; no host has sycl" in laptop.paddock("status").stdout)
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
    say_in_clear(others[0], head, b"a-marker-in-clear")
    recording.close()
    assert len(frames) > 200_000 and b"a-marker-in-clear" in frames
    assert {result["config"] for result in report["results"]} == {"unsayable-config"}
    for secret in (token, b"unsayable-config", b"Name a river", b"Synthetic"):
        assert secret not in frames
    for machine in (head, *others):
        assert_private(machine)
        assert not [p for p in machine.processes() if token.decode() in " ".join(p.cmdline())]
        files = [f for f in machine.disk.glob("home/**/*") if f.is_file() and f.name != "token"]
        assert not [file for file in files if token in file.read_bytes()]

    bystander = subprocess.Popen(head.inside("sleep", "600"))
    others[1].paddock("down")
    assert "away" in {host["state"] for host in head.json("status")["hosts"]}
    head.paddock("down")
    eventually(lambda: [p.pid for p in head.processes()] == [bystander.pid])
    eventually(lambda: not others[1].processes())
    log = (head.disk / "home/logs/scheduler.log").read_text()
    assert log.endswith("was asked to stop, and has stopped.\n") and "*** SIGTERM" not in log


def test_the_folder_of_an_embedded_ray_is_private_and_so_becomes_an_older_one(network):
    machine = network.add("alone")
    del machine.env["TMPDIR"]
    older = network.enter_context(ray_runtime.temp_folder())
    older.chmod(0o777)
    program = """
import sys
from agents.system.folders import home
from orchestrator.cluster.embedded import embedded_agent
from orchestrator.spec.load import load_host_settings
with embedded_agent(load_host_settings(), home() / "spool") as agent:
    print(agent.inventory().host, flush=True)
    sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = machine.inside(sys.executable, "-c", program)
    with subprocess.Popen(command, env=machine.env, **pipes) as running:
        assert running.stdout.readline() == b"alone\n"
        [folder] = Path("/tmp").glob(f"paddock-{running.pid}-*")
        assert_shut(folder)
    assert older.stat().st_mode & 0o777 == 0o700


def test_an_existing_ray_without_tls_is_used_only_when_asked_for(network):
    head, host = network.add("one"), network.add("two")
    owner = ray_of_another_owner(network, "none", head, host)
    up, token = ["up", "--no-agent", f"--ray={owner.address}"], owner.token_file.read_bytes()

    with captured(head) as refused:
        assert "--unencrypted-ray" in head.paddock(*up, status=2).stderr
    with captured(head) as accepted:
        assert "cross the network readable" in head.paddock(*up, "--unencrypted-ray").stderr
        assert "cross the network readable" in host.paddock("join", head.address).stderr

    assert refused and token not in refused
    assert token in accepted


def test_real_servers_on_two_hosts_share_an_experiment_on_an_existing_ray(network, llama_bin):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    head, host = network.add("one"), network.add("two")
    owner = ray_of_another_owner(network, "own", head, host)
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    for machine, command in (
        (head, ["up", f"--ray={owner.address}"]),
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
    # An agent's process is there before the scheduler has its cards.
    eventually(lambda: [each["state"] for each in head.json("status")["hosts"]] == ["idle"] * 2)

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
