"""Seeded faults against a head, three hosts and PostgreSQL, with the recovery time of each kind.

    sudo .venv/bin/python -m benchmarks.chaos [--faults 200] [--seed 1]

Ray, PostgreSQL, the network namespaces and the full disks are real. The cards and the server are
synthetic, so that an undisturbed run has known verdicts. It exits with 1 if anything was broken.
"""

import argparse
import random
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from agents.system.errors import PaddockError
from tests.orchestrator.cluster import faults
from tests.orchestrator.cluster.chaos import Chaos, chaos_in, schedule

# Each check looks at the whole run so far. It lets a broken run end early.
_CHECK_EVERY = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    choose = random.Random(options.seed).choice
    recoveries_s: dict[str, list[float]] = {kind: [] for kind in faults.KINDS}
    began, checked, breaches = time.monotonic(), 0, []
    with tempfile.TemporaryDirectory() as folder, chaos_in(Path(folder)) as (chaos, undisturbed):
        try:
            for number, kind in enumerate(schedule(options.faults, options.seed), start=1):
                recoveries_s[kind].append(seconds := chaos.inject(kind, choose))
                place = f"{number}/{options.faults} after {(time.monotonic() - began) / 60:.1f} min"
                print(f"{place}, {kind}: {seconds:.1f} s", file=sys.stderr, flush=True)
                if number % _CHECK_EVERY == 0 or number == options.faults:
                    breaches, checked = chaos.breaches(undisturbed), number
                    if breaches:
                        break
        finally:
            _print_table(chaos, recoveries_s)
            if checked < options.faults:
                print(f"It ended early. The first {checked} faults were checked.")
            if checked:
                print("\n".join(breaches) or "Nothing was broken.", flush=True)
    sys.exit(bool(breaches))


def _print_table(chaos: Chaos, recoveries_s: dict[str, list[float]]) -> None:
    print("| fault | times | median recovery | longest |\n|---|---|---|---|", flush=True)
    for kind, seconds in recoveries_s.items():
        if seconds:
            print(f"| {kind} | {len(seconds)} | {median(seconds):.0f} s | {max(seconds):.0f} s |")
    # The run may have ended with the database down.
    with suppress(PaddockError):
        print(", ".join(f"{count} {what}" for what, count in chaos.tally().items()), flush=True)


if __name__ == "__main__":
    main()
