"""How long `paddock export site` takes: at first, again, and after one record is retracted.

    python -m benchmarks.site_export [--experiments 500]

The store is synthetic (benchmarks/synthetic_store.py). 500 experiments need about 2 GB of disk.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import synthetic_store
from orchestrator import api
from orchestrator.store.database import Store

PADDOCK = [sys.executable, "-m", "orchestrator"]
TARGET = 0.1


def export(label: str, folder: Path, first_s: float | None = None) -> float:
    started = time.perf_counter()
    done = json.loads(subprocess.check_output([*PADDOCK, "export", "site", folder, "--json"]))
    wall_s = time.perf_counter() - started
    written = f"{len(done['changed']):,} of {len(done['files']):,}"
    share = wall_s / (first_s or wall_s)
    print(f"| {label} | {wall_s:.1f} s | {share:.1%} | {written} |", flush=True)
    return wall_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--experiments", type=int, default=500)
    count = parser.parse_args().experiments
    with tempfile.TemporaryDirectory(prefix="paddock-bench-") as home:
        os.environ.update(PADDOCK_HOME=home, PADDOCK_DB=f"sqlite:///{home}/paddock.db")
        os.environ.pop("PADDOCK_ADDRESS", None)
        with Store.open().write() as tx:
            synthetic_store.fill(tx, count)
        load = os.getloadavg()[0]
        print(f"{count} synthetic experiments; {os.cpu_count()} cores, load {load:.1f}.\n")
        print("| export | wall | of the first | files written |\n|---|---:|---:|---:|", flush=True)
        folder = Path(home, "site")
        first_s = export("first", folder)
        again_s = export("again", folder, first_s)
        api.retract_record(api.leaderboard()[0].record_id, "To see what is made again.")
        export("after a retraction", folder, first_s)
    if again_s >= TARGET * first_s:
        sys.exit(f"The second export took over {TARGET:.0%} of the first's time.")


if __name__ == "__main__":
    main()
