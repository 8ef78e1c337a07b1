"""The agent as a Ray actor. Import it only once Ray's environment has been set."""

from pathlib import Path
from typing import Any

import ray

from agents.agent import Agent
from agents.host import HostSettings

# A config that kills its agent is failed after fewer deaths than this.
_RESTARTS = 10


def start_agent(host: HostSettings, spool_folder: Path) -> Any:
    """A handle with the methods of `Agent`."""
    # No Ray CPUs or GPUs: Ray would rewrite the device variables, and cards are leased by id.
    actor = ray.remote(Agent).options(num_cpus=0, max_concurrency=2, max_restarts=_RESTARTS)
    return actor.remote(host, spool_folder)
