"""An agent that a head starts. It takes its settings from its own host, not from the head."""

import os
from pathlib import Path

from agents.agent import Agent
from agents.frozen import Frozen
from agents.head import Head
from agents.host import HostSettings

SETUP_VARIABLE = "PADDOCK_AGENT_SETUP"
"""Ray's workers inherit it from the `paddock join` that started their node."""


class AgentSetup(Frozen):
    host: HostSettings
    spool_folder: Path
    head: Head


class JoinedAgent(Agent):
    def __init__(self) -> None:
        setup = AgentSetup.model_validate_json(Path(os.environ[SETUP_VARIABLE]).read_bytes())
        super().__init__(setup.host, setup.spool_folder, head=setup.head)
