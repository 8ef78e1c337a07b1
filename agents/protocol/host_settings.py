"""The `builds` section of a host's settings."""

import shlex
import socket
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field, create_model

from agents.protocol.backends import BACKENDS, Backend
from agents.protocol.orders import TrialScope
from agents.system.frozen import Frozen


class ToolchainSettings(Frozen):
    """One backend's toolchain. What is left out is looked for in the usual places."""

    root: str | None = None
    """Where CUDA, ROCm, oneAPI, the Vulkan SDK or, for the CPU, a compiler is installed."""
    script: str | None = None
    """Sourced by bash. What it sets is used both to build and to run."""
    cc: str | None = None
    cxx: str | None = None
    cmake: dict[str, str] = Field(default_factory=dict)
    """Options that this installation needs. A spec's own options override them."""


if TYPE_CHECKING:
    _Toolchains = Frozen
else:
    _Toolchains = create_model(
        "Toolchains",
        __base__=Frozen,
        **{
            name: (ToolchainSettings, Field(default_factory=ToolchainSettings)) for name in BACKENDS
        },
    )


class BuildSettings(_Toolchains):
    """With a further key for each backend, which holds its toolchain."""

    jobs: int | None = Field(default=None, ge=1)
    """A further limit: cores and available memory always bound the jobs."""
    ccache: bool = True
    container_engine: str | None = None
    """The name or path of docker or podman. None: whichever is installed."""

    def toolchain(self, backend: Backend) -> ToolchainSettings:
        chosen: ToolchainSettings = getattr(self, backend)
        return chosen


class GuardSettings(Frozen):
    foreign_cpu_cores: float | None = Field(default=None, gt=0)
    """Other load that computing on the CPU tolerates. None: by the number of cores."""
    # A compositor or a browser holds a few hundred MiB; a model holds more.
    foreign_vram_mib: int = Field(default=1024, gt=0)
    # Redrawing a desktop takes a few percent.
    foreign_busy_percent: float = Field(default=10, gt=0)
    ignore_processes: tuple[str, ...] = ()
    """Names of processes that may share a card."""
    # Staging buffers live in host memory too, and grow with the first requests.
    spill_mib: int = Field(default=512, gt=0)
    # At the half millisecond that a SATA SSD takes for each, this is 1% of the time.
    page_ins_per_s: float = Field(default=20, gt=0)
    critical_temperature_c: float | None = Field(default=None, gt=0)
    """Stops the server sooner than the device's own limits would."""
    # On the low side of a driver's context (600 MiB on an H100), since it can refuse a config.
    headroom_mib: int = Field(default=256, ge=0)
    cool_within_c: float = Field(default=10, gt=0)
    cool_down_s: float = Field(default=60, ge=0)
    # Going on beside a holder only gets the attempt rejected, so waiting is the cheaper.
    holder_wait_s: float = Field(default=1800, ge=0)
    busy_cpu_wait_s: float = Field(default=60, ge=0)
    # At most the second over which cards average their own power.
    sample_s: float = Field(default=0.5, ge=0.01, le=1)


def _as_argv(command: object) -> object:
    if not isinstance(command, str):
        return command
    words = shlex.split(command)
    if found := next((word for word in words if word in ("&&", "||", "|", ";", "&", ">")), None):
        raise ValueError(f'no shell runs this, so "{found}" would be an argument. Use a script.')
    return words


Command = Annotated[tuple[str, ...], BeforeValidator(_as_argv), Field(min_length=1)]
"""A list of arguments, or one string that is split into them. No shell ever runs it."""


class Service(Frozen):
    name: str = Field(pattern=r"^\w[\w.@-]*$")
    devices: Annotated[
        tuple[str, ...],
        BeforeValidator(lambda value: (value,) if isinstance(value, str) else value),
        Field(min_length=1),
    ]
    """Selectors of the devices that it owns."""
    stop: Command
    start: Command
    health: Command
    """Exits with 0 while the service is up."""
    # It may have a large model to load.
    timeout_s: float = Field(default=300, gt=0)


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
