"""How long `paddock --help` and `paddock leaderboard` take, beside importing SQLAlchemy's ORM.

    python -m benchmarks.commands [--samples 1000000] [--pairs 15] [--only postgresql]

The store is synthetic (benchmarks/synthetic_store.py). PostgreSQL is a throwaway server, if one is
installed. Each command is timed next to its rival, in alternating order, with bytecode cached.
"""

import argparse
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

import pytest

from benchmarks import synthetic_store
from orchestrator.store.database import Store
from tests.support.postgres import Server

RIVAL = [sys.executable, "-c", "import sqlalchemy.orm"]
PADDOCK = [sys.executable, "-m", "orchestrator"]


def seconds_of(command: list[str]) -> tuple[float, float]:
    """Wall time, and the CPU time of the command itself: not of a database server."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    wall_s, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(label: str, arguments: list[str], target: float | None, pairs: int) -> None:
    command = [*PADDOCK, *arguments]
    seconds_of(command), seconds_of(RIVAL)
    timed = []
    for number in range(pairs):
        step = -1 if number % 2 else 1
        timed.append([seconds_of(one) for one in (command, RIVAL)[::step]][::step])
    cells = [label, f"under {target:g}×" if target else "none"]
    for clock in (0, 1):
        ours, theirs = ([pair[side][clock] for pair in timed] for side in (0, 1))
        low, middle, high = quantiles([a / b for a, b in zip(ours, theirs, strict=True)], n=4)
        cells.append(f"{1000 * median(ours):.0f} / {1000 * median(theirs):.0f} ms")
        cells.append(f"{middle:.2f}× ({low:.2f}–{high:.2f})")
    print(f"| {' | '.join(cells)} |", flush=True)


def leaderboards(database: str, url: str, options: argparse.Namespace) -> None:
    os.environ["PADDOCK_DB"] = url
    store = Store.open()
    with store.write() as tx:
        experiments = max(1, options.samples // synthetic_store.SAMPLES_PER_EXPERIMENT)
        synthetic_store.fill(tx, experiments)
        size = f"{database}, {synthetic_store.sample_count(tx):,} samples"
    store.close()
    for flags, target in [([], 2.5)] + [(["--runners-up"], None)] * options.runners_up:
        arguments = ["leaderboard", *flags]
        compare(f"`{' '.join(arguments)}`, {size}", arguments, target, options.pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--pairs", type=int, default=15)
    parser.add_argument("--only", choices=["help", "sqlite", "postgresql"])
    parser.add_argument("--runners-up", action="store_true", help="time that option too")
    options = parser.parse_args()
    # So that `timeout` leaves no server behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="paddock-bench-")))
        os.environ.update(PADDOCK_HOME=str(folder), PYTHONPYCACHEPREFIX=str(folder / "bytecode"))
        for name in ("PYTHONDONTWRITEBYTECODE", "PADDOCK_ADDRESS"):
            os.environ.pop(name, None)
        print(f"Synthetic store; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
        print(f"Medians of {options.pairs} pairs; in brackets, the ratios' quartiles.\n")
        print("| command | target | wall: Paddock / rival | ratio | CPU: Paddock / rival | ratio |")
        print("|---|---|---:|---:|---:|---:|")
        if options.only in (None, "help"):
            compare("`--help`", ["--help"], 1, options.pairs)
        if options.only in (None, "sqlite"):
            leaderboards("SQLite", f"sqlite:///{folder}/paddock.db", options)
        if options.only not in (None, "postgresql"):
            return
        try:
            server = stack.enter_context(Server())
        except pytest.skip.Exception as absent:
            print(f"\nPostgreSQL was not timed: {absent}.")
        else:
            leaderboards("PostgreSQL", server.url, options)


if __name__ == "__main__":
    main()
