"""Real llama-server, the real agent and the real scheduler in this process, on a scratch store."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from agents.models.fetch import ensure_model
from agents.system import folders
from agents.system.folders import shipped_folder
from agents.system.progress import Progress
from orchestrator.spec.load import load_spec
from tests.support.lab import Lab
from tests.support.real_build import quickstart_build


@contextmanager
def scratch_lab(bin_folder: Path) -> Iterator[Lab]:
    """Its guards tolerate other load, so whatever noise the machine has reaches the statistics."""
    with tempfile.TemporaryDirectory(prefix="paddock-bench-") as folder:
        own = {"PADDOCK_HOME": f"{folder}/home", "PADDOCK_HOST_FILE": f"{folder}/host.yaml"}
        # A cache of its own holds its locks, so that it waits for no other experiment.
        with mock.patch.dict(os.environ, own, PADDOCK_CACHE=f"{folder}/cache"):
            for name in ("PADDOCK_DB", "PADDOCK_ADDRESS"):
                os.environ.pop(name, None)
            lab = Lab(Path(folder))
            lab.bin = bin_folder
            yield lab


def quickstart_bin() -> Path:
    return quickstart_build(folders.cache())


def small_model() -> Path:
    """The quickstart's drafter, SmolLM2-135M."""
    plan = load_spec(shipped_folder("experiments") / "quickstart.yaml").plan
    return Path(ensure_model(plan.models["drafter"], Progress()).path)
