"""Runs code that a model wrote, in a process that has given up nearly everything first."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from agents.system.errors import PaddockError
from agents.workloads.scoring import confined

# The sets' own solutions take well under a second and a few MiB.
CPU_S = 10
WALL_S = 60
MEMORY_BYTES = 1 << 30


def run_confined(parts: Sequence[str]) -> str | None:
    """Run these sources in turn, in one namespace. The answer is why they failed, or None."""
    job = {"parts": list(parts), "cpu_s": CPU_S, "memory_bytes": MEMORY_BYTES}
    with tempfile.TemporaryFile() as report:
        try:
            status = subprocess.run(
                [sys.executable, "-P", "-S", "-B", confined.__file__],
                input=json.dumps(job).encode(),
                stdout=subprocess.DEVNULL,
                stderr=report,
                env=_environment(),
                cwd="/",
                start_new_session=True,
                timeout=WALL_S,
            ).returncode
        except subprocess.TimeoutExpired:
            return f"still running after {WALL_S} s"
        report.seek(0)
        before, marked, said = report.read().decode(errors="replace").partition(confined.MARK)
    if not marked:
        cause = before.strip().rpartition("\n")[2] or f"Python ended with status {status}"
        raise PaddockError(
            f"Generated code was not run, because this host can't confine it: {cause}. That takes "
            "Linux 5.13 or later with Landlock enabled, and libseccomp. To measure speed alone, "
            "remove `run_code`."
        )
    if status == confined.PASSED:
        return None
    if status in (-signal.SIGXCPU, -signal.SIGKILL):
        return f"stopped after {CPU_S} s of processor time"
    return said or f"ended with status {status} before its tests did"


def _environment() -> dict[str, str]:
    """A fixed hash seed, so that the order of a set can't flip a result."""
    needed_to_start = {k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"}
    return needed_to_start | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
