"""Runs Python or Paddock in a process that dies if it takes much memory or processor time.

The cap is on processor time, not on the clock, so a busy machine can't fail a test.
"""

import os
import subprocess
import sys
import textwrap

_CAP = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({memory_bytes}, {memory_bytes}))
resource.setrlimit(resource.RLIMIT_CPU, ({cpu_s}, {cpu_s}))
"""
_PADDOCK = "from orchestrator.cli.main import main; main()"


def capped_python(code, *arguments, status=0, memory_mib=1024, cpu_s=20, cwd=None):
    """Gives the finished process. Fails on a cap, a traceback or another exit status."""
    cap = _CAP.format(memory_bytes=memory_mib << 20, cpu_s=cpu_s)
    done = subprocess.run(
        [sys.executable, "-c", cap + textwrap.dedent(code), *map(str, arguments)],
        # BLAS reserves memory for each core.
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=600,
    )
    said = done.stdout[-2000:] + done.stderr[-2000:]
    assert done.returncode >= 0, f"ended by signal {-done.returncode}; the cap is {cpu_s} s. {said}"
    assert not any(word in said for word in ("Traceback", "MemoryError", "A fault in")), said
    assert done.returncode == status, said
    return done


def capped_paddock(*arguments, status=2, **caps):
    """By default it must refuse its input."""
    return capped_python(_PADDOCK, *arguments, status=status, **caps)
