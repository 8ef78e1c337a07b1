"""What belongs to a machine, not to a question: the content of host.yaml."""

import socket
from pathlib import Path

from pydantic import Field

from agents.builds.settings import BuildSettings
from agents.frozen import Frozen
from agents.guards.settings import GuardSettings, Service
from agents.orders import TrialScope


class Timeouts(Frozen):
    # A 100 GB model from a spinning disk, or SYCL compiling its kernels at first use.
    load_s: float = Field(default=900, gt=0)
    # The longest that a healthy server is silent is a long prompt's prefill.
    silence_s: float = Field(default=600, gt=0)


class HostSettings(Frozen):
    name: str = Field(default_factory=socket.gethostname, min_length=1)
    model_folders: tuple[Path, ...] = ()
    """Searched for a model of the same name and hash: before a download, or for an absent path."""
    one_trial_per: TrialScope = "host"
    """With `card`, all cards measure at once, and share the CPU and the power supply."""
    builds: BuildSettings = Field(default_factory=BuildSettings)
    guards: GuardSettings = Field(default_factory=GuardSettings)
    services: tuple[Service, ...] = ()
    timeouts: Timeouts = Field(default_factory=Timeouts)
