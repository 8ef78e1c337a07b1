"""A folder with specs, models and a store, driven in this process or by the command line."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from typer.testing import CliRunner

from agents.service.agent import Agent
from agents.system import folders
from agents.system.progress import Progress
from orchestrator.api.submission import read_spec
from orchestrator.cli.main import app
from orchestrator.results.experiment import experiment_report
from orchestrator.results.leaderboard import leaderboard
from orchestrator.scheduler.leadership import spool_folder
from orchestrator.scheduler.loop import Scheduler
from orchestrator.scheduler.observer import Observer
from orchestrator.scheduler.requests import enqueue
from orchestrator.spec.load import load_host_settings
from orchestrator.spec.pin import pin_builds
from orchestrator.store import experiments
from orchestrator.store.database import Store
from tests.support import stand_in_server
from tests.support.tiny_models import write_tiny_model

PADDOCK = [sys.executable, "-m", "orchestrator"]
# Tests must pass on a busy machine, so other load is tolerated and nothing waits to cool.
TOLERANT_HOST = "guards: {foreign_cpu_cores: 1000, page_ins_per_s: 1.0e+6, cool_down_s: 0}\n"


@cache
def _tiny_model(noise):
    with tempfile.TemporaryDirectory() as scratch:
        return write_tiny_model(Path(scratch, "tiny.gguf"), noise=noise).read_bytes()


class Lab:
    def __init__(self, folder):
        self.folder = folder
        self.readers = None
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "target.gguf").write_bytes(_tiny_model(noise=0.0))
        (folder / "drafter.gguf").write_bytes(_tiny_model(noise=0.1))
        self.bin = stand_in_server.install(folder / "stand-in")
        self.host()

    def host(self, more=""):
        folders.host_file().write_text(TOLERANT_HOST + textwrap.dedent(more))

    def spec(self, body, name="spec"):
        """`body`, with whichever of the required sections it lacks."""
        text = textwrap.dedent(body)
        defaults = {
            "builds": f"{{main: {{bin: {self.bin}}}}}",
            "models": "{target: {path: target.gguf}, drafter: {path: drafter.gguf}}",
            "base": "{model: target}",
            "workloads": "{mixed: {suite: mixed, tokens: 8, limit: 2}}",
            "canary": "off",
            # Never a real card of the machine that runs the tests.
            "devices": "[]" if self.readers else "cpu",
        }
        text += "".join(f"\n{k}: {v}" for k, v in defaults.items() if f"\n{k}:" not in f"\n{text}")
        path = self.folder / f"{name}.yaml"
        path.write_text(text + "\n")
        return path

    def submit(self, body, name="spec"):
        loaded = read_spec(self.spec(body, name))
        plan = pin_builds(loaded, (), Progress())
        with Store.open().write() as tx:
            return enqueue(tx, plan, str(loaded.document.path), loaded.document.text)

    def drive(self, experiment_id, observer=None):
        """With the real agent and scheduler, and no Ray between them."""
        store = Store.open()
        agent = Agent(load_host_settings(), spool_folder(store), self.readers)
        Scheduler(store, agent, observer or Observer()).run(experiment_id)
        return self.report(experiment_id)

    def run(self, body, observer=None):
        return self.drive(self.submit(body), observer)

    def report(self, experiment_id=None):
        with Store.open().read() as tx:
            return experiment_report(tx, experiments.find(tx, experiment_id))

    def records(self):
        with Store.open().read() as tx:
            return leaderboard(tx)

    def paddock(self, *arguments, status=0, before=()):
        done = subprocess.run(
            [*before, *PADDOCK, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert "Traceback" not in done.stderr and "A fault in" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.paddock(*arguments, "--json", **options).stdout)

    def ask(self, *arguments):
        """As `json`, without starting an interpreter."""
        return json.loads(in_this_process(*arguments, "--json"))

    def servers(self):
        """Live processes that serve this lab's model. A zombie has no command line."""
        model, found = os.fsencode(self.folder / "target.gguf"), []
        for pid in psutil.pids():
            with suppress(OSError, psutil.NoSuchProcess):
                words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
                if model in words and b"paddock-watchdog" not in words:
                    process = psutil.Process(pid)
                    process.info = process.as_dict(["cmdline", "status"])
                    found.append(process)
        return found


def in_this_process(*arguments):
    """Runs `paddock`, and gives what it printed. Its errors are raised."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def verdicts(report):
    return {result.config: result.verdict for result in report.results}


def result_of(report, config):
    [result] = [result for result in report.results if result.config == config]
    return result


def eventually(condition, seconds=120):
    """The limit is patience for a loaded machine, not a speed target."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
