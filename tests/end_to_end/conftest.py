import subprocess
from pathlib import Path

import pytest


def compiled(name, folder):
    source, made = Path(__file__).parents[1] / "support" / f"{name}.c", folder / f"{name}.so"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", made, "-ldl"], check=True)
    return made


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """To preload into real llama-server: it slows it, or breaks its kernels."""
    return compiled("faulty_kernels", tmp_path_factory.mktemp("faults"))


@pytest.fixture
def twins(real_lab, tmp_path):
    """A spec whose third trial freezes, so that a blow lands in mid-trial on any machine."""
    return real_lab.spec(f"""
        base:
          model: target
          flags: -t 1
          env: {{LD_PRELOAD: {compiled("freezing", tmp_path)}, TALLY: {tmp_path / "servers"}}}
        configs: {{a: {{}}, b: {{}}}}
        workloads: {{mixed: {{suite: mixed, tokens: 64}}}}
        rounds: 4
        promotion: off
    """)
