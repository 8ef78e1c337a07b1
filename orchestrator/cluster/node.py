"""This machine's Ray node, in a process of its own. Run as a module, it is that process."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path

from agents.service.agent import SETUP_VARIABLE, AgentSetup
from agents.service.membership import cluster_folder
from agents.system import folders
from agents.system.frozen import Frozen
from orchestrator.cluster import ray_runtime, ray_tls
from orchestrator.cluster.child import Child

AGENT_LABEL = "paddock-store"
HOST_VARIABLES = ("PADDOCK_HOME", "PADDOCK_CACHE", "PADDOCK_HOST_FILE", "PADDOCK_SECRETS")


class NodePlan(Frozen):
    ip: str
    ray_address: str
    is_ray_head: bool
    token_file: Path
    agent_for: str | None
    """The id of the store whose scheduler may put an agent here."""
    ray_is_shared: bool = False
    encryption: ray_tls.Encryption = "token"


class Node:
    def __init__(self) -> None:
        self.child = Child("ray")
        self._folder: Path | None = None

    def start(self, plan: NodePlan, setup: AgentSetup | None) -> None:
        # An agent needs no database, so it is not told of one.
        env = environment(plan.encryption)
        env = {k: v for k, v in env.items() if k != "PADDOCK_DB" and k[:2] != "PG"}
        if setup:
            file = cluster_folder() / "agent.json"
            written = setup.model_dump_json()
            # Not written again, so that a full disk does not keep the node down.
            if not file.exists() or file.read_text() != written:
                file.write_text(written)
            env[SETUP_VARIABLE] = str(file)
        with ExitStack() as resources:
            self._folder = resources.enter_context(ray_runtime.temp_folder())
            arguments = [plan.model_dump_json(), str(self._folder)]
            self.child.start(__name__, arguments, env, resources.pop_all())

    def session(self) -> str | None:
        """A name for this run of it, once it takes connections."""
        folder = self._folder
        is_up = folder and self.child.is_running() and (folder / ray_runtime.STARTED).exists()
        return folder.name if folder and is_up else None


def environment(encryption: ray_tls.Encryption) -> dict[str, str]:
    """Ours, with Paddock's folders absolute: children start elsewhere."""
    places = (folders.home(), folders.cache(), folders.host_file(), folders.secrets())
    env = os.environ | dict(zip(HOST_VARIABLES, map(str, places), strict=True))
    if encryption == "own":
        env |= ray_tls.own_settings()
    return {name: value for name, value in env.items() if name != "PADDOCK_ADDRESS"}


def _main(plan: NodePlan, folder: Path) -> None:
    role = [f"--address={plan.ray_address}"]
    if plan.is_ray_head:
        port = plan.ray_address.rpartition(":")[2]
        role = ["--head", f"--port={port}", "--include-dashboard=false"]
    if plan.agent_for:
        role.append(f"--labels={AGENT_LABEL}={plan.agent_for}")
    ray_runtime.run_node(
        plan.ip, plan.token_file, folder, role, plan.encryption, is_shared=plan.ray_is_shared
    )


if __name__ == "__main__":
    _main(NodePlan.model_validate_json(sys.argv[1]), Path(sys.argv[2]))
