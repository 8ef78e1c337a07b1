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
from pathlib import Path
from statistics import median

from tests.cluster import faults
from tests.cluster.chaos import chaos_in, schedule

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
    with tempfile.TemporaryDirectory() as folder, chaos_in(Path(folder)) as (chaos, undisturbed):
        for number, kind in enumerate(schedule(options.faults, options.seed), start=1):
            recoveries_s[kind].append(seconds := chaos.inject(kind, choose))
            print(f"{number}/{options.faults} {kind}: {seconds:.1f} s", file=sys.stderr, flush=True)
            if number % _CHECK_EVERY == 0 and chaos.breaches(undisturbed):
                break
        breaches, tally = chaos.breaches(undisturbed), chaos.tally()
    print("| fault | times | median recovery | longest |\n|---|---|---|---|")
    for kind, seconds in recoveries_s.items():
        if seconds:
            print(f"| {kind} | {len(seconds)} | {median(seconds):.0f} s | {max(seconds):.0f} s |")
    print(", ".join(f"{count} {what}" for what, count in tally.items()))
    print("\n".join(breaches) or "Nothing was broken.")
    sys.exit(bool(breaches))


if __name__ == "__main__":
    main()
