"""What `ladder.advance` can answer: the next thing to do, as plain data."""

from dataclasses import dataclass
from typing import Literal

from orchestrator.decide.evidence import Anchor, Duel, Phase, Task
from orchestrator.model.figures import Estimate
from orchestrator.model.proposals import Proposal

Verdict = Literal["record", "reference", "faster", "tie", "slower", "undecided", "invalid"]
UNCHECKED = "Its output was not checked."


@dataclass(frozen=True, slots=True)
class RunRound:
    """Run a new round: these configs, in this order, at the points of these lanes."""

    number: int
    phase: Phase
    configs: tuple[str, ...]
    lanes: tuple[str, ...]
    duels: tuple[Duel, ...] = ()
    tasks: tuple[Task, ...] = ()
    """For a round of checks, which times nothing and so has no lanes."""


@dataclass(frozen=True, slots=True)
class Propose:
    """Add these configs to the contest, prepare them, then ask again."""

    configs: tuple[Proposal, ...]


@dataclass(frozen=True, slots=True)
class Withdraw:
    """Retract this lane's record, then ask again."""

    lane: str
    reason: str
    output: "Output"


@dataclass(frozen=True, slots=True)
class Retire:
    """Mark this lane's record as stale, then ask again."""

    lane: str
    reason: str


@dataclass(frozen=True, slots=True)
class Sustain:
    """Cooling does not help: begin again heat-soaked, in lanes that are marked as sustained."""


@dataclass(frozen=True, slots=True)
class Rerun:
    """After a cool-down, repeat these attempts of one round in this order."""

    round: int
    attempts: tuple[str, ...]
    reason: str
    by_hand: bool = False


@dataclass(frozen=True, slots=True)
class Supersession:
    attempt: str
    lane: str
    by_attempt: str | None
    reason: str
    dip: bool = False
    """A transient, which counts against the card; otherwise a spare or an opponent's old half."""


@dataclass(frozen=True, slots=True)
class Supersede:
    """Append these rulings, then ask again."""

    rulings: tuple[Supersession, ...]


@dataclass(frozen=True, slots=True)
class Quality:
    """A config's output against a reference's."""

    kl: float
    """The mean divergence, in nats."""
    same_top_token: float
    floor: float
    """The reference's own KL when it computes in batches, which is rounding."""
    reference: str
    positions: int


@dataclass(frozen=True, slots=True)
class Output:
    """What is known of a record's output."""

    state: Literal["passed", "first", "failed"]
    quality: Quality | None
    """A lane's first holder is itself the reference, and has only a price, if that."""
    anchor: Anchor | None
    """The lane's reference, once one was needed."""


@dataclass(frozen=True, slots=True)
class Standing:
    config: str
    verdict: Verdict
    reason: str
    figure: Estimate | None = None
    """In the metric's unit; for a confirmed config, from the confirmation rounds alone."""
    figure_attempts: tuple[str, ...] = ()
    opponent: str | None = None
    gain: Estimate | None = None
    """A fraction; positive is better."""
    gain_attempts: tuple[str, ...] = ()
    """Every pair that the gain rests on: this config's attempt, then the opponent's, and so on."""
    gain_deviation: float | None = None
    """The deviation of a pair's log gain that the interval used: their own, or the pooled one."""
    gain_df: int = 0
    """Its degrees of freedom; more than the pairs less one where the noise was pooled."""
    confirmed: bool = False
    """The gain comes from confirmation rounds, not from the race."""
    unstable: bool = False
    barred: bool = False
    """A correctness alarm keeps it from any record."""


@dataclass(frozen=True, slots=True)
class LaneOutcome:
    lane: str
    standings: tuple[Standing, ...]
    promoted: str | None = None
    """Who gets a new record: a confirmed challenger, or the baseline of an empty lane."""
    notes: tuple[str, ...] = ()
    """Sentences about the lane as a whole, such as a drift."""
    alpha: float | None = None
    """The one-sided level that a promotion had to reach at a look."""
    output: Output | None = None
    """Of the config that is promoted."""
    defender_output: Output | None = None
    """Of the record that was defended, won or lost."""


@dataclass(frozen=True, slots=True)
class Conclude:
    lanes: tuple[LaneOutcome, ...]


Step = RunRound | Propose | Rerun | Supersede | Withdraw | Retire | Sustain | Conclude
