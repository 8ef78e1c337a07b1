"""The CPU that Paddock and Ray use while trials run, beside an idle Ray with one actor.

Embedded, that is everything under `paddock run`, which draws on a terminal. On a worker host it is
everything under `paddock join`; its head runs on loopback too, and is not counted.

Requests are set aside by leaving out the thread that sends them. It also starts the servers and
judges their readings, so the whole, with that thread, is printed too.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from agents.service import membership
from benchmarks.bare_ray import bare_ray
from benchmarks.server_lives import Life, server_lives
from benchmarks.workbench import (
    PADDOCK,
    Workbench,
    free_port,
    now,
    on_a_terminal,
    options_parser,
    verdict,
    workbench,
)
from orchestrator.cluster.network import LOOPBACK
from orchestrator.cluster.node import AGENT_LABEL, Node, NodePlan

EMBEDDED_TARGET, WORKER_TARGET = 0.05, 0.03
# Ray's processes go on importing for a moment after it is up.
_SETTLE_S = 3.0
_PATIENCE_S = 600.0


@dataclass(frozen=True)
class Use:
    """Shares of one core."""

    by_process: dict[str, float]
    requests: float = 0.0
    """Of the agent's share, that of the thread which starts servers and sends the requests."""

    @property
    def requests_aside(self) -> float:
        return sum(self.by_process.values()) - self.requests


def _family(root_pid: int) -> list[psutil.Process]:
    root = psutil.Process(root_pid)
    found = []
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            if not any(word.endswith("llama-server") for word in process.cmdline()):
                found.append(process)
    return found


def _name(process: psutil.Process) -> str:
    words = process.cmdline()
    scripts = [Path(word).stem for word in words[1:3] if word.endswith(".py")]
    module = words[words.index("-m") + 1 :][:1] if "-m" in words[:3] else []
    return (*scripts, *module, process.name())[0]


def _cpu_s(pid: int) -> float:
    """To the nanosecond, with threads that have ended: the clock of clock_getcpuclockid(3)."""
    return time.clock_gettime(~pid << 3 | 2)


def use_during(root_pid: int, wait: Callable[[], object]) -> Use:
    processes = _family(root_pid)
    began_s, before = now(), {process: _cpu_s(process.pid) for process in processes}
    wait()
    seconds = now() - began_s
    shares: dict[str, float] = {}
    for process in processes:
        with suppress(psutil.Error, OSError):
            used_s, name = _cpu_s(process.pid) - before[process], _name(process)
            shares[name] = shares.get(name, 0) + used_s / seconds
    return Use(shares)


def _thread_s(thread: Path) -> float:
    return int((thread / "schedstat").read_text().split()[0]) / 1e9


def use_while_measuring(root_pid: int, lives: list[Life], trials: int) -> Use:
    """From the second server's start to a later one's, so storing results is in it."""
    _await(lambda: len(lives) > 1)
    server = psutil.Process(lives[1].pid)
    threads = Path(f"/proc/{server.ppid()}/task").iterdir()
    sender = next(t for t in threads if str(server.pid) in (t / "children").read_text().split())
    began_s, before_s = now(), _thread_s(sender)
    use = use_during(root_pid, lambda: _await(lambda: len(lives) > 1 + trials))
    return Use(use.by_process, (_thread_s(sender) - before_s) / (now() - began_s))


def _await(condition: Callable[[], object]) -> None:
    deadline_s = now() + _PATIENCE_S
    while not condition():
        if now() > deadline_s:
            sys.exit(f"Nothing has started for {_PATIENCE_S:g} s.")
        time.sleep(0.05)


def _idle_use(root_pid: int, seconds: float) -> Use:
    time.sleep(_SETTLE_S)
    return use_during(root_pid, lambda: time.sleep(seconds))


def embedded(spec: Path, trials: int) -> Use:
    with server_lives() as lives, on_a_terminal([*PADDOCK, "run", str(spec)]) as process:
        return use_while_measuring(process.pid, lives, trials)


def embedded_ray(seconds: float) -> Use:
    with bare_ray("embedded") as pid:
        return _idle_use(pid, seconds)


@contextmanager
def _head() -> Iterator[str]:
    port = free_port()
    up = ["up", "--no-agent", f"--listen={LOOPBACK}", f"--port={port}"]
    subprocess.run([*PADDOCK, *up], check=True, stdout=subprocess.DEVNULL)
    try:
        yield f"{LOOPBACK}:{port}"
    finally:
        subprocess.run([*PADDOCK, "down"], check=True, stdout=subprocess.DEVNULL)


def worker(bench: Workbench, spec: Path, trials: int) -> Use:
    own_home = {"PADDOCK_HOME": str(bench.folder / "worker")}
    with _head() as address, server_lives() as lives:
        join = ["join", address, f"--token-file={membership.token_file()}", "--foreground"]
        with on_a_terminal([*PADDOCK, *join], own_home) as host:
            with on_a_terminal([*PADDOCK, "run", str(spec)]):
                use = use_while_measuring(host.pid, lives, trials)
            host.terminate()
    return use


def worker_ray(seconds: float) -> Use:
    address, token_file = f"{LOOPBACK}:{free_port()}", membership.token_file()
    with ExitStack() as stack:
        for label in (None, "bare"):
            others = set(psutil.Process().children())
            node = Node()
            stack.callback(node.child.stop)
            plan = NodePlan(
                ip=LOOPBACK,
                ray_address=address,
                is_ray_head=label is None,
                token_file=token_file,
                agent_for=label,
            )
            node.start(plan, None)
            _await(node.session)
        [host] = set(psutil.Process().children()) - others
        stack.enter_context(bare_ray("driver", address, str(token_file), f"{AGENT_LABEL}=bare"))
        return _idle_use(host.pid, seconds)


def _report(name: str, target: float, pairs: list[tuple[Use, Use]]) -> None:
    ours = median(use.requests_aside for use, _ in pairs)
    whole = median(use.requests_aside + use.requests for use, _ in pairs)
    print(
        f"{name}: {ours:.2%} of a core, or {whole:.2%} with the trial's own thread; "
        f"idle Ray {median(ray.requests_aside for _, ray in pairs):.2%}; "
        f"under {target:.0%}: {verdict(ours < target)}"
    )
    for side, use in zip(("Paddock", "idle Ray"), pairs[-1], strict=True):
        shares = sorted(use.by_process.items(), key=lambda item: -item[1])
        print(f"  {side}: {', '.join(f'{name} {share:.2%}' for name, share in shares)}", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = options_parser(__doc__, tokens=16, prompts=4)
    parser.add_argument("--trials", type=int, default=3, help="in each measured stretch")
    parser.add_argument("--idle-s", type=float, default=10, help="how long idle Ray is measured")
    parser.add_argument("--pairs", type=int, default=2)
    parser.add_argument("--only", choices=["embedded", "worker"])
    options = parser.parse_args(arguments)
    trials, idle_s, turns = options.trials, options.idle_s, range(options.pairs)
    with workbench(options) as bench:
        # One round, so that one thread sends all the requests.
        spec = bench.spec(configs={f"copy-{n}": {} for n in range(trials + 2)}, rounds=1)
        if options.only != "worker":
            pairs = [(embedded(spec, trials), embedded_ray(idle_s)) for _ in turns]
            _report("embedded", EMBEDDED_TARGET, pairs)
        if options.only != "embedded":
            pairs = [(worker(bench, spec, trials), worker_ray(idle_s)) for _ in turns]
            _report("worker host", WORKER_TARGET, pairs)


if __name__ == "__main__":
    main()
