"""The gain of a second thread on two cores, on a quiet machine and beside a small steady load.

Whole runs alternate between the two. The target is met if the attempts that count under load give
a gain within 5 points of the quiet one, or if none of them counts, and the quiet runs give a gain.
"""

import math
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from statistics import fmean

from agents.system.children import supervised
from benchmarks.disturbance import log_speed
from benchmarks.workbench import options_parser, verdict, workbench
from orchestrator.results.attempts import AttemptLog

TARGET = 0.05
THREADS = {"one": 1, "two": 2}
# Works for its share of every 20 ms, by its own CPU clock.
_LOAD = """
import sys, time
share, began = float(sys.argv[1]), time.monotonic()
while True:
    time.sleep(0.02 - (time.monotonic() - began) % 0.02)
    while time.process_time() < share * (time.monotonic() - began):
        pass
"""


@contextmanager
def steady_load(cores: float) -> Iterator[None]:
    argv = [sys.executable, "-IS", "-c", _LOAD, str(cores)]
    with supervised(argv, env={}, output=subprocess.DEVNULL):
        yield


def gain(attempts: Sequence[AttemptLog]) -> float | None:
    one, two = (
        [log_speed(each.measurements[0].samples) for each in attempts if each.config == name]
        for name in THREADS
    )
    return math.expm1(fmean(two) - fmean(one)) if one and two else None


def counted(attempts: Sequence[AttemptLog]) -> list[AttemptLog]:
    return [each for each in attempts if each.state != "rejected"]


def is_met(quiet: float | None, loaded: float | None) -> bool:
    return quiet is not None and (loaded is None or abs(loaded - quiet) <= TARGET)


def main(arguments: list[str] | None = None) -> None:
    parser = options_parser(__doc__, tokens=16, prompts=4)
    parser.add_argument("--load", type=float, default=0.15, help="in cores")
    parser.add_argument("--pairs", type=int, default=3, help="of whole runs")
    parser.add_argument("--rounds", type=int, default=4, help="in each run")
    options = parser.parse_args(arguments)
    attempts = defaultdict[str, list[AttemptLog]](list)
    allowed = os.sched_getaffinity(0)
    # On a larger host, the load would find a free core.
    os.sched_setaffinity(0, sorted(allowed)[:2])
    try:
        with workbench(options) as bench:
            configs = {name: {"flags": {"threads": count}} for name, count in THREADS.items()}
            spec = bench.spec(configs=configs, baseline="one", rounds=options.rounds)
            for _ in range(options.pairs):
                for name, load in (("quiet", nullcontext()), ("loaded", steady_load(options.load))):
                    with load:
                        attempts[name] += bench.run(spec).attempts
    finally:
        os.sched_setaffinity(0, allowed)
    for name, made in attempts.items():
        for config in THREADS:
            own = [each for each in made if each.config == config]
            print(f"{name}, {config}: {len(counted(own))} of {len(own)} attempts count")
        of_all, of_counted = (
            "none" if value is None else f"{value:+.1%}"
            for value in (gain(made), gain(counted(made)))
        )
        print(f"{name}: gain {of_counted}; with the rejected attempts, {of_all}")
        if reason := next((each.reason for each in made if each.state == "rejected"), None):
            print(f"  the first rejection: {reason}")
    met = is_met(gain(counted(attempts["quiet"])), gain(counted(attempts["loaded"])))
    print(f"within {TARGET * 100:g} points, or not counted: {verdict(met)}")


if __name__ == "__main__":
    main()
