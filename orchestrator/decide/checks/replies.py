"""What the checks judge, and the interface that they share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from agents.protocol.attempt import Agreement, Answer, CanaryAnswer, Transcript
from agents.protocol.config import Config, FlagValue, Point
from agents.protocol.flags import settings_of
from agents.protocol.models import ModelFile
from orchestrator.decide.evidence import Lane, Task
from orchestrator.decide.steps import Output
from orchestrator.model.lanes import LaneFields


class Check(Protocol):
    def alarm(self, config: str) -> str | None:
        """What is wrong with its output, in words that follow its name. None: nothing."""


@dataclass(frozen=True)
class Entrant:
    name: str
    own_name: str
    """For one that was brought in, as its own experiment called it."""
    config: Config
    build: object
    """Equal for configs that run the same build."""
    model: ModelFile | None
    baseline: str | None
    is_brought_in: bool
    lanes: Mapping[str, str]
    """By point."""
    refused: bool
    failed: bool


@dataclass(frozen=True)
class Holder:
    config: str
    output: Output | None
    """None for a record whose output has never been checked."""
    origin: str | None
    """For such a record, the config that its lane began with."""
    is_rechecked: bool = False


@dataclass(frozen=True)
class Done:
    """A task of the output check, and what came of one attempt at it."""

    task: Task
    id: str
    agreement: Agreement | None
    """For a reference, its floor."""
    failure: str | None = None
    final: bool = False
    """The failure is the config's own, so another attempt would end the same way."""


@dataclass(frozen=True)
class RoundLoops:
    number: int
    asked: frozenset[str]
    looped: Mapping[str, frozenset[str]]
    """For each config that ran: the prompts on which it looped, by hash."""


@dataclass(frozen=True)
class Replies:
    """Of one contest. A config's first result stands, so that no rerun is a second chance."""

    entrants: Mapping[str, Entrant]
    points: Sequence[Point]
    workloads: Mapping[str, str]
    """By point."""
    lanes: Mapping[str, Lane]
    lane_fields: Mapping[str, LaneFields]
    holders: Mapping[str, Holder]
    """By lane."""
    wide_gap_nats: float | None
    compares_builds: bool
    canaries: Mapping[str, Sequence[CanaryAnswer]]
    answers: Mapping[tuple[str, str], Sequence[Answer]]
    """By config and point, as are the transcripts."""
    transcripts: Mapping[tuple[str, str], Sequence[Transcript]]
    done: Sequence[Done]
    loops: Mapping[str, Sequence[RoundLoops]]
    """By point, for those at which something looped."""
    holds_heads_to_bases: bool = False
    """Each head's output is checked against its own base's, not against the lane's reference."""


@dataclass(frozen=True)
class Pairing:
    point: str
    config: str
    control: str


def nearest(config: Entrant, others: Iterable[Entrant]) -> Entrant | None:
    """The one that is most like it: on its build if any is, and with the fewest other settings."""

    def settings(entrant: Entrant) -> set[tuple[str, FlagValue]]:
        return {*settings_of(entrant.config.flags).items(), *entrant.config.env.items()}

    own = settings(config)

    def distance(other: Entrant) -> tuple[bool, int, bool]:
        unlike = len(own ^ settings(other))
        return other.build != config.build, unlike, other.name != config.baseline

    return min(others, key=distance, default=None)
