"""The memory of an agent and of a scheduler over 5,000 trials, against their first 500.

    python -m benchmarks.memory [--trials 5000] [--rounds 10] [--queued 3] [--bin FOLDER]

Each has a process of its own, and a pipe between them takes the place of Ray. The agent, its guards
and spool, the dispatcher and the SQLite store are the real ones. Every trial starts a server: the
tests' stand-in, or with --bin a real llama-server on a 0.5 MB random model. Experiments of ten
configs arrive as others end, each with settings of its own. The first to end makes the scheduler
import SciPy, which takes 20 MiB once: by default that is within the first tenth.
"""

# Each process imports only what its job needs: more would flatter the ratio.
import argparse
import itertools
import multiprocessing
import os
import re
import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

MOST_GROWTH = 0.10
_SPEC = """
name: memory
devices: cpu
builds: {{main: {{bin: {bin}}}}}
models: {{target: {{path: target.gguf}}}}
base: {{flags: {{threads: 1}}, env: {{STAND_IN_TPS: 1000000, EXPERIMENT: {number}}}}}
configs: {{plain: {{sweep: {{env.CONFIG: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}}}}}}
workloads: {{mixed: {{suite: mixed, tokens: 8, limit: 2}}}}
rounds: {rounds}
canary: off
"""


def run_agent(scheduler: Connection, spool: Path) -> None:
    from agents.protocol.host_settings import HostSettings
    from agents.service.agent import Agent

    # A busy machine must not get trials rejected, and nothing here needs to cool.
    guards = {"foreign_cpu_cores": 1000, "page_ins_per_s": 1e6, "cool_down_s": 0}
    agent = Agent(HostSettings.model_validate({"guards": guards}), spool)
    try:
        scheduler.send(agent.inventory())
        while orders := scheduler.recv():
            scheduler.send(agent.exchange(orders))
    finally:
        agent.shut_down()


def run_scheduler(agent: Connection, benchmark: Connection, trials: int) -> None:
    """As a head's does. After each poll it tells how many good trials it has stored."""
    from agents.protocol.attempt import Attempt
    from agents.system.progress import Progress
    from orchestrator.scheduler.dispatch import Dispatcher
    from orchestrator.scheduler.leadership import take_leadership
    from orchestrator.scheduler.observer import Observer
    from orchestrator.store.database import Store

    class Count(Observer):
        trials = 0

        def refused(self, config: str, reason: str) -> None:
            raise SystemExit(f"{config} can't run. {reason}")

        def faulted(self, host: str, fault: str) -> None:
            raise SystemExit(fault)

        def attempted(self, attempt: Attempt) -> None:
            if attempt.outcome == "failed":
                raise SystemExit(f"A trial failed. {attempt.reason}")
            self.trials += 1

    count, tended_at = Count(), 0.0
    with take_leadership(Store.open(), None, Progress(), "benchmark:0") as leadership:
        dispatcher = Dispatcher(leadership, count, lease_s=3600)
        inventory = agent.recv()
        orders = dispatcher.welcome(inventory)
        while count.trials < trials:
            if time.monotonic() - tended_at > 1:
                dispatcher.beat()
                dispatcher.tend()
                tended_at = time.monotonic()
            agent.send(orders)
            news = agent.recv()
            dispatcher.heard_from(inventory.host)
            orders = dispatcher.attend(inventory.host, news)
            benchmark.send(count.trials)
        benchmark.recv()
        agent.send(None)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--trials", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=10, help="of each experiment")
    parser.add_argument("--queued", type=int, default=3, help="unfinished experiments at a time")
    parser.add_argument("--bin", type=Path, help="a folder with a real llama-server")
    options = parser.parse_args(arguments)
    server = "Real llama-server" if options.bin else "A stand-in server"
    print(f"{server}; {options.queued} experiments of {options.rounds} rounds at a time.")
    with tempfile.TemporaryDirectory(prefix="paddock-bench-") as folder:
        os.environ.update(PADDOCK_HOME=f"{folder}/home", PADDOCK_CACHE=f"{folder}/cache")
        os.environ.pop("PADDOCK_DB", None)
        peaks = _measure(Path(folder), options)
    print()
    for name, (first, *_, last) in peaks.items():
        growth = last / first - 1
        verdict = "met" if growth < MOST_GROWTH else "MISSED"
        print(f"{name}: {growth:+.1%} over the first tenth; target under 10% more: {verdict}")


def _measure(folder: Path, options: argparse.Namespace) -> dict[str, list[float]]:
    """Each process's peak so far, after every tenth of the trials."""
    top_up_queue = _submitter(folder, options)
    marks = [options.trials * n // 10 for n in range(1, 11)]
    context = multiprocessing.get_context("spawn")
    (to_agent, to_scheduler), (ours, theirs) = context.Pipe(), context.Pipe()
    processes = {
        "agent": context.Process(target=run_agent, args=(to_scheduler, folder / "spool")),
        "scheduler": context.Process(target=run_scheduler, args=(to_agent, theirs, options.trials)),
    }
    peaks: dict[str, list[float]] = {name: [] for name in processes}
    print("\n| trials | seconds | agent's peak RSS | scheduler's |\n|---:|---:|---:|---:|")
    began, looked_at, done = time.monotonic(), 0.0, 0
    try:
        for process in processes.values():
            process.start()
        for end in (to_agent, to_scheduler, theirs):
            end.close()
        for mark in marks:
            while done < mark:
                if time.monotonic() - looked_at > 1:
                    looked_at = time.monotonic()
                    top_up_queue()
                done = ours.recv()
            for name, process in processes.items():
                peaks[name].append(_peak_mib(process.pid))
            cells = " | ".join(f"{own[-1]:.1f} MiB" for own in peaks.values())
            print(f"| {mark:,} | {time.monotonic() - began:.0f} | {cells} |", flush=True)
        ours.send("done")
        for process in processes.values():
            process.join()
    finally:
        for process in processes.values():
            process.terminate()
    return peaks


def _submitter(folder: Path, options: argparse.Namespace) -> Callable[[], None]:
    from agents.system.progress import Progress
    from orchestrator.spec.load import load_spec
    from orchestrator.spec.pin import pin_builds
    from orchestrator.store import experiments
    from orchestrator.store.database import Store
    from tests.support import stand_in_server
    from tests.support.tiny_models import write_tiny_model

    write_tiny_model(folder / "target.gguf")
    stand_in = stand_in_server.install(folder / "bin")  # type: ignore[no-untyped-call]
    bin_ = options.bin.absolute() if options.bin else stand_in
    store, spec, numbers = Store.open(), folder / "spec.yaml", itertools.count()

    def top_up_queue() -> None:
        with store.read() as tx:
            unfinished = len(experiments.unfinished_states(tx, None))
        for _ in range(options.queued - unfinished):
            spec.write_text(_SPEC.format(bin=bin_, rounds=options.rounds, number=next(numbers)))
            plan = pin_builds(load_spec(spec), (), Progress())
            with store.write() as tx:
                experiments.add(tx, plan, str(spec), spec.read_text())

    return top_up_queue


def _peak_mib(pid: int | None) -> float:
    [kib] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kib) / 1024


if __name__ == "__main__":
    # So that `timeout` leaves no process behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main()
