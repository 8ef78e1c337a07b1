"""The name under which the store knows this machine."""

import socket
from contextlib import suppress

from agents.system import folders
from agents.system.errors import PaddockError


def this_host() -> str:
    # Reading YAML would slow every query, and a slip in that file must not stop one.
    if folders.host_file().exists():
        from orchestrator.spec.load import load_host_settings

        with suppress(PaddockError):
            return load_host_settings().name
    return socket.gethostname()
