"""The `guards` and `services` sections of a host's settings."""

import shlex
from typing import Annotated

from pydantic import BeforeValidator, Field

from agents.frozen import Frozen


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
