"""What a strategy asks to be run on one model of card, and the part that each config plays."""

from typing import Literal

from pydantic import Field

from agents.protocol.config import Config
from agents.system.frozen import Frozen
from orchestrator.model.plan import StartingRecord, suffix_of

Role = Literal[
    "baseline",  # what the others are compared with
    "challenger",
    "holder",  # a lane's record holder, brought in from the experiment that set it
    "reference",  # brought in to give the output that a holder is checked against; never timed
    "probe",  # screened once by a search. It enters no lane, and so proves nothing
]


class ConfigOrigin(Frozen):
    """Where in its spec a config came from."""

    family: str | None = None
    swept: dict[str, str] = Field(default_factory=dict)
    matrix: str | None = None
    side: Literal["base", "head"] | None = None
    """These four are as in `PlannedConfig`."""
    record: StartingRecord | None = None
    """That it starts `from`."""
    is_probe: bool = False
    commit: int | None = None
    """In a bisection: its place among the commits."""

    def name_without(self, axis: str, repeat: int = 1) -> str:
        """What it shares with the configs that differ from it on that axis alone."""
        own = (self.family or "") + suffix_of(self.swept, axis) + f"#{repeat}" * (repeat > 1)
        return "/".join(filter(None, (own, self.matrix, self.side)))


class Proposal(Frozen):
    """A config for one model of card, as a strategy asks for it."""

    name: str
    config: Config
    baseline: str
    """By name. A baseline gives its own."""
    points: tuple[str, ...]
    """Among the plan's."""
    origin: ConfigOrigin = Field(default_factory=ConfigOrigin)

    @property
    def role(self) -> Role:
        if self.origin.is_probe:
            return "probe"
        return "baseline" if self.name == self.baseline else "challenger"
