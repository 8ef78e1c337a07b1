"""The quickstart's llama.cpp, from the cache that the quickstart itself uses."""

import os
from pathlib import Path
from unittest import mock

from agents import folders
from agents.host import HostSettings
from agents.progress import Progress
from orchestrator.scheduler.prebuild import prebuild
from orchestrator.shipped import shipped_folder
from orchestrator.spec.load import load_spec


def quickstart_build(cache):
    spec = load_spec(shipped_folder("experiments") / "quickstart.yaml")
    with mock.patch.dict(os.environ, PADDOCK_CACHE=str(cache)):
        [(_, build)] = prebuild(spec, ["cpu"], HostSettings(), Progress())
    return Path(build.bin_folder)


# `make test` builds first, so that no test runs beside the compiler.
if __name__ == "__main__" and not os.environ.get("PADDOCK_TEST_LLAMA_BIN"):
    print("Looking for the quickstart's llama.cpp. Building it takes some minutes, once.")
    quickstart_build(folders.cache())
