"""What the benchmarks of whole runs share: a scratch store, a spec, and `paddock` on a terminal."""

import argparse
import json
import os
import pty
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

from ruamel.yaml import YAML

from agents.system.folders import shipped_folder
from orchestrator.cluster.network import LOOPBACK
from orchestrator.model.plan import Plan
from orchestrator.results.attempts import AttemptLog, get_logs
from orchestrator.results.experiment import ExperimentReport, experiment_report
from orchestrator.store import experiments
from orchestrator.store.database import Store

PADDOCK = (sys.executable, "-m", "orchestrator")
# The first two would lead to the user's own store; the last would time Python's compiler.
_UNSET = ("PADDOCK_DB", "PADDOCK_ADDRESS", "PYTHONDONTWRITEBYTECODE")


@dataclass(frozen=True)
class Run:
    """One `paddock run`. Times are by `now`."""

    began_s: float
    ended_s: float
    plan: Plan
    report: ExperimentReport
    attempts: list[AttemptLog]
    """The timed ones."""

    @property
    def wall_s(self) -> float:
        return self.ended_s - self.began_s


def now() -> float:
    """The clock by which the kernel dates a process's start."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "missed"


def options_parser(
    description: str | None, *, tokens: int, prompts: int
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", default="cpu", help="a selector, as in a spec")
    parser.add_argument("--bin", type=Path, help="llama-server's folder; default: the quickstart's")
    parser.add_argument("--model", type=Path, help="a GGUF file; default: the quickstart's")
    parser.add_argument("--draft", type=Path, help="its drafter")
    parser.add_argument("--tokens", type=int, default=tokens, help="in each reply")
    parser.add_argument("--prompts", type=int, default=prompts, help="in each trial")
    return parser


class Workbench:
    """Caches and host settings are the user's own, so the guards are as they always are."""

    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self._options = options

    def spec(self, **sections: object) -> Path:
        """Only timed requests are made, no record is set, and one core is left free."""
        options = self._options
        quickstart = YAML(typ="safe").load(shipped_folder("experiments") / "quickstart.yaml")
        builds, models = quickstart["builds"], quickstart["models"]
        if options.bin:
            builds = {"main": {"bin": str(options.bin.absolute())}}
        if options.model:
            files = {"target": options.model, "drafter": options.draft}
            models = {name: {"path": str(file.absolute())} for name, file in files.items() if file}
        spec: dict[str, Any] = {
            "name": "benchmark",
            "devices": options.device,
            "builds": builds,
            "models": models,
            "base": {"model": "target", "flags": {"threads": max(1, cores() - 1)}},
            "workloads": {
                "mixed": {"suite": "mixed", "tokens": options.tokens, "limit": options.prompts}
            },
            "canary": "off",
            "determinism": "off",
            "promotion": "off",
        }
        path = self.folder / "benchmark.yaml"
        path.write_text(json.dumps(spec | sections))
        return path

    def run(self, spec: Path) -> Run:
        began_s = now()
        with on_a_terminal([*PADDOCK, "run", str(spec)]):
            pass
        ended_s = now()
        store = Store.open()
        with store.read() as tx:
            row = experiments.find(tx, None)
            report, attempts = experiment_report(tx, row), get_logs(tx, row.id, None)
            attempts = [attempt for attempt in attempts if attempt.phase != "check"]
            run = Run(began_s, ended_s, row.plan, report, attempts)
        store.close()
        if failed := [attempt.reason for attempt in attempts if not attempt.measurements]:
            sys.exit(f"A trial measured nothing: {failed[0]}")
        return run

    def warm_up(self) -> None:
        """Builds, fetches and hashes whatever is not cached, and says what is being measured."""
        brief = {"mixed": {"suite": "mixed", "tokens": 2, "limit": 1}}
        attempt = self.run(self.spec(rounds=1, workloads=brief)).attempts[0]
        assert attempt.prepared
        model, options = Path(attempt.prepared.model.path).name, self._options
        print(
            f"{attempt.devices[0].model}; {model}; {options.prompts} prompts of {options.tokens} "
            f"tokens a trial; load {os.getloadavg()[0]:.1f}.",
            flush=True,
        )


@contextmanager
def workbench(options: argparse.Namespace) -> Iterator[Workbench]:
    with (
        tempfile.TemporaryDirectory(prefix="paddock-bench-") as folder,
        mock.patch.dict(os.environ, PADDOCK_HOME=f"{folder}/home"),
    ):
        for name in _UNSET:
            os.environ.pop(name, None)
        bench = Workbench(Path(folder), options)
        bench.warm_up()
        yield bench


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as unused:
        return int(unused.getsockname()[1])


def cores() -> int:
    return len(os.sched_getaffinity(0))


@contextmanager
def on_a_terminal(
    command: Sequence[str], env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """So that drawing the progress bars is paid for. Leaving the block waits for a good end."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm", **(env or {})},
    )
    os.close(theirs)
    shown = bytearray()

    def read() -> None:
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while data := terminal.read(1 << 16):
                shown.extend(data)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        yield process
        process.wait()
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait()
    if process.returncode:
        reader.join(1)
        sys.exit(f"{' '.join(command)} failed:\n{shown[-2000:].decode(errors='replace')}")
