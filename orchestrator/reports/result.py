"""One config at one point. These models are in the JSON of `paddock show`: add to them, only."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from agents.contract import Metric
from agents.frozen import Frozen
from orchestrator.decide.steps import Estimate, Quality, Verdict
from orchestrator.store.tables import RecordState

PresentVerdict = Verdict | Literal["retracted", "stale"]
"""In place of `record`, the state of one that has left its lane unbeaten."""


class Pair(Frozen):
    round: int
    attempt: str
    value: float | None
    opponent_attempt: str
    opponent_value: float | None


class Basis(Frozen):
    """What a verdict rests on, for checking it by hand."""

    figure_attempts: tuple[str, ...] = ()
    pairs: tuple[Pair, ...] = ()
    stage: Literal["race", "confirm"] = "race"
    deviation: float | None = None
    degrees_of_freedom: int = 0
    alpha: float | None = None


class Result(Frozen):
    config: str
    device: str
    model: str | None
    workload: str
    depth: int
    lane: str | None
    metric: Metric
    value: float | None = None
    low: float | None = None
    high: float | None = None
    trials: int = 0
    figure_trials: int = 0
    """Those of them that `value` rests on: after a confirmation, its trials alone."""
    acceptance: float | None = None
    accepted_per_step: float | None = None
    memory_bytes: int | None = None
    tokens_per_joule: float | None = None
    metrics: dict[Metric, float | None] = Field(default_factory=dict)
    baseline: str | None = None
    vs_baseline: float | None = None
    same_lane_as_baseline: bool = False
    opponent: str | None = None
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None
    verdict: PresentVerdict
    reason: str
    unstable: bool = False
    depends_on_history: bool = False
    fingerprint: str | None = None
    evidence: Basis = Basis()
    vs_baseline_low: float | None = None
    vs_baseline_high: float | None = None
    mean_draft_length: float | None = None
    """Tokens that a verification yields: one more than it accepts."""
    copied_share: float | None = None
    """Of the replies' tokens, those in runs that their prompts hold too."""
    alarm: str | None = None
    """What is wrong with its output, such that it may hold no record."""
    quality: Quality | None = None
    """Against the most exact lane at this point, or else against its own lane's reference."""
    sustained: bool = False
    record_id: str | None = None
    """The record that it set or defended here."""
    record_state: RecordState | None = None
    """As it is now."""
    record_fate: str | None = None
    """In words, once that record no longer holds its lane."""

    @property
    def figure(self) -> Estimate | None:
        return None if self.value is None else Estimate(self.value, self.low, self.high)

    @property
    def over_opponent(self) -> Estimate | None:
        return None if self.gain is None else Estimate(self.gain, self.gain_low, self.gain_high)

    @property
    def over_baseline(self) -> Estimate | None:
        if self.vs_baseline is None:
            return None
        return Estimate(self.vs_baseline, self.vs_baseline_low, self.vs_baseline_high)


Results = Mapping[tuple[str, str], Result]
"""One contest's, by config and point, in the plan's order."""
