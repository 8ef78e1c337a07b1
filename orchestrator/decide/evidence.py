"""What decisions are made from: one experiment's history on one model of card."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from agents.protocol.config import Metric, RoundPrompt, SearchFacts
from agents.protocol.devices import Device
from orchestrator.model.plan import Plan
from orchestrator.model.proposals import Proposal

if TYPE_CHECKING:
    from orchestrator.decide.checks.every import Checks

Phase = Literal[
    "screen",  # a search's trial of one probe
    "race",
    "check",
    "confirm",
    "settle",
    "extend",  # asked for after the experiment had ended
    "prove",  # against a search's start, where no lane has confirmed; or of a bisection's ends
    "bisect",  # two commits, to find where a change lies. It proves nothing
    "fill",  # untimed: the config that is to be recommended fills its whole context
]
SCREEN = "screen"
"""In place of a lane, in a probe's measurement."""
TaskKind = Literal[
    "reference",  # give the lane's reference output
    "check",  # be held against it
    "price",  # be held against the most exact lane's
]


@dataclass(frozen=True, slots=True)
class Contender:
    name: str
    fingerprint: str
    refused: str | None = None
    """Why it can't run at all: its build failed, or a preflight refused it."""
    is_gone: bool = False
    """It was refused for a reason that will last, or every try to run it has failed."""
    history_dependent: bool = False
    """Its speed depends on earlier requests, so it may not hold a record."""
    only_defends: bool = False
    """A holder from another experiment. Once it has lost its lane, it can't take it back."""
    alarm: str | None = None
    """What is wrong with its output. It is measured, and may not hold a record."""
    first_round: int = 0
    """The number of the round before which it was proposed."""

    @property
    def may_hold(self) -> bool:
        return not (self.history_dependent or self.only_defends or self.alarm)


@dataclass(frozen=True, slots=True)
class Lane:
    id: str
    metric: Metric
    contenders: tuple[str, ...]
    incumbent: str
    """The record holder if `held`, else the baseline."""
    held: bool = False
    fixed_prompts: bool = False
    """The same prompts come in every round, so a verdict holds only "on these prompts"."""
    curve: str | None = None
    """Lanes with the same curve differ in depth alone."""
    depth: int = 0


@dataclass(frozen=True, slots=True)
class Measurement:
    lane: str
    value: float
    """The lane's metric."""
    step_rate: float
    """Verification steps (for prefill and TTFT, prompt tokens) per second: what dips judge."""
    drafted_tokens: int = 0
    accepted_tokens: int = 0
    wall_tps: float | None = None
    ttft_ms: float | None = None
    invalid: str | None = None
    """Why its samples can't count."""
    superseded: bool = False


@dataclass(frozen=True, slots=True)
class Attempt:
    id: str
    config: str
    outcome: Literal["ok", "rejected", "failed"]
    """Rejected: a guard saw a disturbance. Failed: the config is at fault and is not retried."""
    reason: str | None = None
    measurements: tuple[Measurement, ...] = ()
    rerun_of: str | None = None
    sitting: int = 0
    """Changes with a long break in a round, or with the card; attempts pair only within one."""
    card: str = ""
    """Two cards of one model differ a little in speed, which is neither a dip nor a drift."""
    slowed_by_heat: bool = False
    out_of_memory: bool = False


@dataclass(frozen=True, slots=True)
class Duel:
    """A confirmation: this round's pair counts towards this challenge and no other."""

    lane: str
    challenger: str
    incumbent: str


@dataclass(frozen=True, slots=True)
class Anchor:
    """A lane's reference output, as far as judging against it needs."""

    id: str
    name: str
    floor: float
    """Its mean KL against itself, computed in batches."""
    wide_gaps: float
    """The share of those positions at which it then took a token across a wide gap."""
    positions: int
    weights_sha256: str | None = None


@dataclass(frozen=True, slots=True)
class Task:
    """Untimed work for the output check."""

    kind: TaskKind
    config: str
    lane: str
    anchor: Anchor | None = None
    prompt: RoundPrompt | None = None
    """One that is in doubt, in place of the lane's usual ones."""


@dataclass(frozen=True, slots=True)
class Round:
    number: int
    """From 0. It chooses the prompts and seeds."""
    phase: Phase
    configs: tuple[str, ...]
    lanes: tuple[str, ...]
    duels: tuple[Duel, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    """In the order they ran, reruns included. Lost attempts are left out."""


@dataclass(frozen=True, slots=True)
class Extension:
    """At most so many more rounds, asked for after the contest had concluded."""

    first_round: int
    rounds: int


@dataclass(frozen=True, slots=True)
class Goal:
    """What a search is to answer, once it has a short list."""

    start: str
    lanes: Mapping[str, str]
    """At the first point, of the start and of the configs that could be served in its place."""
    lossy: frozenset[str] = frozenset()
    """Those lanes that have other weights or KV types than the start's."""
    max_kl: float | None = None


@dataclass(frozen=True, slots=True)
class Commits:
    """What a bisection has to go through. A commit is its place, from 0 for the good end."""

    last: int
    names: Mapping[str, Mapping[int, str]]
    """For each config, by its name at the good end: its name at each commit proposed so far."""
    only: Literal["speed", "output"] | None = None
    drops_only: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    contenders: tuple[Contender, ...]
    lanes: tuple[Lane, ...]
    rounds: tuple[Round, ...] = ()
    out_of_budget: bool = False
    other_lanes: int = 0
    """Lanes of this experiment on other models of card; they share the false-record rate."""
    sustained: bool = False
    """Trials are timed heat-soaked."""
    may_grow: bool = False
    """Its strategy chooses further configs by what it has seen."""
    probes: tuple[str, ...] = ()
    """Those that are ready to be screened, or have been."""
    goal: Goal | None = None
    extensions: tuple[Extension, ...] = ()
    commits: Commits | None = None
    checks: "Checks | None" = field(default=None, compare=False, repr=False)
    """None in a simulation, which has no output."""


@dataclass(frozen=True, slots=True)
class Situation:
    """What a strategy chooses from."""

    plan: Plan
    device: Device
    configs: tuple[Proposal, ...] = ()
    """All that it has proposed for this model of card, those that were refused too."""
    evidence: Evidence = Evidence((), ())
    budget_left_s: float | None = None
    trial_s: float = 0.0
    """The mean of the experiment's attempts so far."""
    own_s: float = 0.0
    """What this contest has taken of the budget."""
    cards: int = 1
    """Of this model, on all hosts."""
    refused: frozenset[str] = frozenset()
    """Of `configs`."""
    facts: SearchFacts | None = None
    """As the first config found it, for a search."""
