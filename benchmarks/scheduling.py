"""How long the scheduler takes with 256 simulated cards and 10,000 waiting trials.

    python -m benchmarks.scheduling [--cards 256] [--trials 10000] [--postgresql]

The dispatcher and the store are the real ones; hosts and results are simulated, and Ray is left
out. A pass is all that a head does in one second: it stays the leader, tends the queue, and answers
one poll of every host. At most one trial ends in a timed pass; each further one costs what the
column "an attempt" says. Each lab has a store of its own, and the labs take their passes in turn.
"""

import argparse
import itertools
import math
import os
import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.simulated_lab import CONFIGS, SimulatedLab
from orchestrator.store.address import parse_url, sqlite_url
from orchestrator.store.database import Store

MOST_PASS_S, MOST_TIMES_A_TENTH = 0.250, 12
# Two equal labs differ by less than this on a quiet machine.
MOST_GROWTH = 1.10


@dataclass
class Timed:
    lab: SimulatedLab
    all_idle_s: float
    unchanged_s: list[float] = field(default_factory=list)
    steady_s: list[float] = field(default_factory=list)
    attempt_s: list[float] = field(default_factory=list)

    def take_turn(self, number: int) -> None:
        lab, busy = self.lab, self.lab.busy_cards()
        host = lab.hosts[number % len(lab.hosts)]
        job = next(iter(host.jobs))
        while len(host.jobs[job]) > 1:
            host.end_trial(job)
            self.attempt_s.append(lab.attend(host))
        host.end_trial(job)
        self.steady_s.append(lab.one_pass())
        assert job not in host.jobs and lab.busy_cards() == busy, "the card got no next round"
        lab.one_pass()
        self.unchanged_s.append(lab.one_pass())


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--cards", type=int, default=256)
    parser.add_argument("--trials", type=int, default=10_000, help="waiting, once all cards run")
    parser.add_argument("--cards-per-host", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=13, help="that each experiment has left")
    parser.add_argument("--history", type=int, default=20_000, help="finished trials")
    parser.add_argument("--passes", type=int, default=31)
    parser.add_argument("--postgresql", action="store_true", help="on a throwaway server")
    parser.add_argument("--cpu", action="store_true", help="this process's CPU time, not wall time")
    options = parser.parse_args(arguments)
    options.clock = time.process_time if options.cpu else time.perf_counter
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="paddock-bench-")))
        new_store = _stores(stack, folder, on_postgres=options.postgresql)
        database = "PostgreSQL" if options.postgresql else "SQLite"
        print(f"Simulated, {database}; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
        print(
            f"{'CPU' if options.cpu else 'Wall'} time; medians of {options.passes} passes.\n",
            flush=True,
        )
        _time_passes(stack, new_store, options)


def _stores(stack: ExitStack, folder: Path, *, on_postgres: bool) -> Callable[[], Store]:
    if not on_postgres:
        numbers = itertools.count()
        return lambda: Store(sqlite_url(folder / f"{next(numbers)}.db"))
    from tests.support.postgres import Server

    os.environ["PADDOCK_HOME"] = str(folder)
    server = stack.enter_context(Server())  # type: ignore[no-untyped-call]
    return lambda: Store(parse_url(server.new_database(), "The throwaway server"))


def _time_passes(
    stack: ExitStack, new_store: Callable[[], Store], options: argparse.Namespace
) -> None:
    def lab(cards: int, trials: int, *, earlier: int = 0, finished: int = 0) -> Timed:
        made = stack.enter_context(
            SimulatedLab(new_store(), cards, options.cards_per_host, options.clock)
        )
        count = math.ceil((trials / CONFIGS + cards) / options.rounds)
        made.add_experiments(finished // (20 * CONFIGS), rounds_done=20, rounds_left=0)
        # Until its first round has run, an experiment gets only one card.
        made.add_experiments(count, 1 + earlier // (count * CONFIGS), options.rounds)
        timed = Timed(made, all_idle_s=made.one_pass())
        assert made.busy_cards() == cards, "a card was left idle"
        return timed

    cards, trials, past = options.cards, options.trials, options.history
    tenth, whole = lab(math.ceil(cards / 10), trials // 10), lab(cards, trials)
    labs = {
        "a tenth of that": tenth,
        f"and {past:,} trials of finished experiments": lab(cards, trials, finished=past),
        f"and {past:,} trials in earlier rounds": lab(cards, trials, earlier=past),
    }
    labs = {f"{cards} cards, {trials:,} trials waiting": whole} | labs
    for number in range(options.passes):
        for timed in list(labs.values())[:: -1 if number % 2 else 1]:
            timed.take_turn(number)
    print("| lab | nothing changed | a card gets its next round | all cards idle | an attempt |")
    print("|---|---:|---:|---:|---:|")
    for label, timed in labs.items():
        cells = [*_passes(timed).values(), median(timed.attempt_s)]
        print(f"| {label} | {' | '.join(f'{1000 * s:,.1f} ms' for s in cells)} |")
    print()
    for kind, took_s in _passes(whole).items():
        times = took_s / _passes(tenth)[kind]
        print(f"{kind}:")
        print(_verdict(f"{1000 * took_s:,.0f} ms", "under 250 ms", took_s < MOST_PASS_S))
        print(_verdict(f"{times:.1f}× the tenth", "at most 12×", times <= MOST_TIMES_A_TENTH))
        for label, timed in list(labs.items())[2:]:
            growth = _passes(timed)[kind] / took_s
            said = f"{growth:.2f}× with {label.removeprefix('and ')}"
            print(_verdict(said, "no growth, within 10%", growth <= MOST_GROWTH))
    _time_one_card(stack, new_store, options)


def _time_one_card(
    stack: ExitStack, new_store: Callable[[], Store], options: argparse.Namespace
) -> None:
    print("\nOne card and one experiment, from a round's last attempt to the next round's orders:")
    labs = {}
    for rounds in (1, 20, max(20, options.history // 100)):
        labs[rounds] = stack.enter_context(SimulatedLab(new_store(), 1, 1, options.clock))
        labs[rounds].add_experiments(1, rounds, rounds_left=12)
        labs[rounds].one_pass()
    took_s: dict[int, list[float]] = {rounds: [] for rounds in labs}
    for _ in range(min(options.passes, 11)):
        for rounds, lab in labs.items():
            [host] = lab.hosts
            [(job, left)] = host.jobs.items()
            while left:
                host.end_trial(job)
                last_s = lab.attend(host)
            took_s[rounds].append(last_s)
    for rounds, own in took_s.items():
        print(f"  {1000 * median(own):.1f} ms, from round {rounds + 1} on")


def _passes(timed: Timed) -> dict[str, float]:
    return {
        "Nothing changed": median(timed.unchanged_s),
        "A card ends a round and gets its next": median(timed.steady_s),
        "Worst case, once: a new scheduler finds all cards idle": timed.all_idle_s,
    }


def _verdict(figure: str, target: str, is_met: bool) -> str:
    return f"  {figure}; target {target}: {'met' if is_met else 'MISSED'}"


if __name__ == "__main__":
    # So that `timeout` leaves no server behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main()
