import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """To preload into real llama-server: it slows it, or breaks its kernels."""
    made = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).parents[1] / "support" / "faulty_kernels.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", made, "-ldl"], check=True)
    return made
