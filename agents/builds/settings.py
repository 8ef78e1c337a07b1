"""The `builds` section of a host's settings."""

from pydantic import Field

from agents.devices.device import Backend
from agents.frozen import Frozen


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


class BuildSettings(Frozen):
    jobs: int | None = Field(default=None, ge=1)
    """A further limit: cores and available memory always bound the jobs."""
    ccache: bool = True
    container_engine: str | None = None
    """The name or path of docker or podman. None: whichever is installed."""
    cpu: ToolchainSettings = Field(default_factory=ToolchainSettings)
    cuda: ToolchainSettings = Field(default_factory=ToolchainSettings)
    hip: ToolchainSettings = Field(default_factory=ToolchainSettings)
    sycl: ToolchainSettings = Field(default_factory=ToolchainSettings)
    vulkan: ToolchainSettings = Field(default_factory=ToolchainSettings)

    def toolchain(self, backend: Backend) -> ToolchainSettings:
        chosen: ToolchainSettings = getattr(self, backend)
        return chosen
