"""The quickstart's llama.cpp, from the cache that the quickstart itself uses."""

import os
from pathlib import Path
from unittest import mock

from agents.protocol.host_settings import HostSettings
from agents.system import folders
from agents.system.folders import shipped_folder
from agents.system.progress import Progress
from orchestrator.spec.load import load_spec
from orchestrator.spec.prebuild import prebuild


def quickstart_build(cache):
    spec = load_spec(shipped_folder("experiments") / "quickstart.yaml")
    with mock.patch.dict(os.environ, PADDOCK_CACHE=str(cache)):
        [(_, build)] = prebuild(spec, ["cpu"], HostSettings(), Progress())
    return Path(build.bin_folder)


# `make test` builds first, so that no test runs beside the compiler.
if __name__ == "__main__" and not os.environ.get("PADDOCK_TEST_LLAMA_BIN"):
    print("Looking for the quickstart's llama.cpp. Building it takes some minutes, once.")
    quickstart_build(folders.cache())
