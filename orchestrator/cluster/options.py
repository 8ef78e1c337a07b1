"""How a head is to run."""

from dataclasses import dataclass

from agents.service import membership
from agents.service.head import Head
from orchestrator.cluster.ray_tls import Encryption


@dataclass(frozen=True)
class HeadOptions:
    ip: str
    port: int
    existing_ray: str | None
    with_agent: bool
    lease_s: float
    encryption: Encryption

    @property
    def head(self) -> Head:
        return Head(address=f"{self.ip}:{self.port}", token_file=membership.token_file())

    @property
    def ray_address(self) -> str:
        return self.existing_ray or f"{self.ip}:{self.port + 1}"
