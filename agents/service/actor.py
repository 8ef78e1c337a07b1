"""The agent as a Ray actor. Import it only once Ray's environment has been set."""

from pathlib import Path
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from agents.protocol.host_settings import HostSettings
from agents.service.agent import Agent, JoinedAgent

# A config that kills its agent is failed after fewer deaths than this.
_RESTARTS = 10
# No Ray CPUs or GPUs: Ray would rewrite the device variables, and cards are leased by id.
_OPTIONS: dict[str, Any] = {"num_cpus": 0, "max_concurrency": 4}


def start_agent(host: HostSettings, spool_folder: Path) -> Any:
    """A handle with the methods of `Agent`."""
    return ray.remote(Agent).options(max_restarts=_RESTARTS, **_OPTIONS).remote(host, spool_folder)


def agent_on(node_id: str) -> Any:
    """The node's agent, started if it has none. It outlives the scheduler, and not the node."""
    actor = ray.remote(JoinedAgent).options(
        name=f"agent-{node_id}",
        get_if_exists=True,
        lifetime="detached",
        scheduling_strategy=NodeAffinitySchedulingStrategy(node_id, soft=False),
        **_OPTIONS,
    )
    return actor.remote()
