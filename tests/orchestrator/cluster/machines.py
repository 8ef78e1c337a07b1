"""Machines on one switch, as network namespaces that have no way out."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.lab import PADDOCK, TOLERANT_HOST, eventually

PORT = 7710
_PATH = [Path(__file__).with_name("injected"), Path(__file__).parents[3]]
_DISK_BYTES = 96 << 20


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True, capture_output=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 16))


class Network(ExitStack):
    """Leaving it ends every process that was started on its machines."""

    def __enter__(self):
        if os.geteuid() != 0 or not shutil.which("ip"):
            pytest.skip("network namespaces need root and iproute2")
        super().__enter__()
        self.name = f"paddock-{secrets.token_hex(3)}"
        try:
            ip("netns", "add", self.name)
        except subprocess.CalledProcessError:
            pytest.skip("this machine makes no network namespaces")
        self.callback(ip, "netns", "delete", self.name)
        ip("-n", self.name, "link", "add", "switch", "up", "type", "bridge")
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="machines-")))
        self.machines = []
        return self

    def add(self, name, **options):
        machine = Machine(self, name, f"10.77.0.{len(self.machines) + 1}", **options)
        self.machines.append(machine)
        return machine


class Machine:
    def __init__(self, network, name, address, *, cards=(), settings="", small_disk=False):
        self.name, self.ip, self.address = name, address, f"{address}:{PORT}"
        self._switch, self._namespace = network.name, f"{network.name}-{name}"
        self._plug_in(network)
        self.folder = network.folder / name
        self.disk, self.witness = self.folder / "disk", self.folder / "witness"
        self.witness.mkdir(parents=True)
        self.disk.mkdir()
        if small_disk:
            mount = ["mount", "-t", "tmpfs", "-o", f"size={_DISK_BYTES}", "tmpfs", self.disk]
            subprocess.run(mount, check=True)
            network.callback(subprocess.run, ["umount", "--lazy", self.disk])
        network.callback(self._end)
        for name_ in ("tmp", "user"):
            (self.disk / name_).mkdir()
        self.skew(0)
        self.token_file = self.disk / "home/cluster/token"
        (self.folder / "host.yaml").write_text(f"name: {name}\n{TOLERANT_HOST}{settings}\n")
        self.env = {
            "PATH": os.environ["PATH"],
            "OPENBLAS_NUM_THREADS": "1",
            "HOME": str(self.disk / "user"),
            "TMPDIR": str(self.disk / "tmp"),
            "PADDOCK_HOME": str(self.disk / "home"),
            "PADDOCK_CACHE": str(self.disk / "cache"),
            "PADDOCK_HOST_FILE": str(self.folder / "host.yaml"),
            "PYTHONPATH": os.pathsep.join(map(str, _PATH)),
            "TEST_MACHINE_WITNESS": str(self.witness),
            "TEST_MACHINE_CARDS": " ".join(cards),
        }
        self.service, self._service_arguments = None, ()

    def _plug_in(self, network):
        ip("netns", "add", self._namespace)
        network.callback(ip, "netns", "delete", self._namespace)
        here, switch = ("-n", self._namespace), ("-n", self._switch)
        peer = ("peer", "name", "eth0", "netns", self._namespace)
        ip(*switch, "link", "add", self.name, "up", "master", "switch", "type", "veth", *peer)
        ip(*here, "address", "add", f"{self.ip}/24", "dev", "eth0")
        ip(*here, "link", "set", "eth0", "up")
        ip(*here, "link", "set", "lo", "up")

    def inside(self, *argv):
        return ["ip", "netns", "exec", self._namespace, *map(str, argv)]

    def paddock(self, *arguments, status=0, env=None):
        done = subprocess.run(
            self.inside(*PADDOCK, *arguments),
            env=self.env | (env or {}),
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert "Traceback" not in done.stderr and "A fault in" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr + self.logs()
        return done

    def json(self, *arguments, **options):
        return json.loads(self.paddock(*arguments, "--json", **options).stdout)

    def trust(self, head):
        eventually(lambda: head.token_file.exists() and head.token_file.stat().st_size)
        self.token_file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(head.token_file, self.token_file)

    def serve(self, *arguments, before=()):
        """As a service manager would. With no arguments, the same as last time."""
        self._service_arguments = arguments or self._service_arguments
        with (self.witness / "service.log").open("a") as log:
            self.service = subprocess.Popen(
                self.inside(*before, *PADDOCK, *self._service_arguments, "--foreground"),
                env=self.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def processes(self, words=""):
        """Its live processes whose command line holds these words."""
        listed = subprocess.check_output(["ip", "netns", "pids", self._namespace])
        found = []
        for pid in listed.split():
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(int(pid))
                line = " ".join(process.cmdline())
                if line and words in line and not (words and "paddock-watchdog" in line):
                    found.append(process)
        return found

    def kill(self, words=""):
        found = self.processes(words)
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return len(found)

    def cut_off(self):
        """Its packets vanish, and it is not told."""
        ip("-n", self._switch, "link", "set", self.name, "nomaster")

    def reconnect(self):
        ip("-n", self._switch, "link", "set", self.name, "master", "switch")

    def fill_disk(self):
        fill(self.disk)

    def free_disk(self):
        (self.disk / "filler").unlink()

    def skew(self, seconds):
        (self.witness / "skew.new").write_text(str(seconds))
        (self.witness / "skew.new").replace(self.witness / "skew_s")

    def logs(self):
        files = [*self.witness.glob("service.log"), *sorted(self.disk.glob("home/logs/*.log"))]
        return "".join(
            f"\n--- {self.name}: {file.name}\n{file.read_text(errors='replace')[-3000:]}"
            for file in files
        )

    def _end(self):
        owners = [process.pid for process in self.processes("--foreground")]
        eventually(lambda: not self.kill())
        if self.service:
            self.service.wait()
        for pid in owners:
            for ray_folder in Path("/tmp").glob(f"paddock-{pid}-*"):
                shutil.rmtree(ray_folder, ignore_errors=True)
