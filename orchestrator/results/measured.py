"""What counts in a contest, exactly as its decisions saw it. Every table is made from this."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.protocol.attempt import Sample
from agents.protocol.config import Metric
from orchestrator.decide.checks.every import Checks
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.intervals import Mean
from orchestrator.decide.lane_state import lane_states
from orchestrator.decide.ledger import Block
from orchestrator.evidence.contest import checks_of, loops_of
from orchestrator.model.figures import Estimate
from orchestrator.model.metrics import METRICS, figure
from orchestrator.store.history import History
from orchestrator.store.runs import Run


@dataclass(frozen=True)
class Counted:
    """One trial at one point."""

    run: Run
    block: Block
    card: str
    samples: Sequence[Sample]
    """Without the prompts that were dropped."""
    has_first: bool
    """Its first request is not among the dropped."""

    def figure(self, metric: Metric, prompt_class: str | None = None) -> float | None:
        if metric == "first_request_tps" and not self.has_first:
            return None
        return figure(metric, self.of_class(prompt_class))

    def of_class(self, prompt_class: str | None) -> list[Sample]:
        return [sample for sample in self.samples if prompt_class in (None, sample.prompt_class)]


Read = Callable[[Counted], float | None]


class Measured:
    def __init__(self, past: History, evidence: Evidence, public: bool = False) -> None:
        self.public = public
        """What is made of it is for readers on other machines."""
        self.past = past
        self.evidence = evidence
        self.plan = past.experiment.plan
        self.device = past.contest.device.model
        self.loops = loops_of(past)
        self.states = {c.lane.id: c for c in lane_states(evidence, self.plan.policy)}
        """By lane."""
        self._trials: dict[tuple[str, str], list[Counted]] = {}
        for config in past.configs:
            for point, lane in past.entries[config.id].items():
                self._trials[config.name, point] = self._counted(config.name, point, lane)

    def _counted(self, config: str, point: str, lane: str) -> list[Counted]:
        state = self.states[lane]
        cells = state.sheet[config].values() if config in state.running else ()
        return [
            self.trial(reading.attempt.id, point, reading.block)
            for cell in cells
            if cell.used and (reading := cell.counted)
        ]

    def trial(self, attempt_id: str, point: str, block: Block | None = None) -> Counted:
        run = self.past.run(attempt_id)
        samples = self.loops[point].kept(run.samples[point])
        has_first = bool(samples) and samples[0] is run.samples[point][0]
        card = run.attempt.device_id if run.attempt else ""
        return Counted(run, block or (run.round.number, 0), card, samples, has_first)

    @cached_property
    def checks(self) -> Checks:
        return self.evidence.checks or checks_of(self.past)

    def trials(self, config: str, point: str) -> list[Counted]:
        """Empty for a config that is out."""
        return self._trials.get((config, point), [])

    def lane(self, config: str, point: str) -> str | None:
        return self.past.entries[self.past.config(config).id].get(point)

    def is_extended(self, config: str, point: str) -> bool:
        """It ran there in rounds that were added after the experiment had ended."""
        return any(trial.run.round.phase == "extend" for trial in self.trials(config, point))

    def matrix_entry(self, config: str) -> str | None:
        return self.past.config(config).origin.matrix

    def log_ratios(self, config: str, other: str, point: str, read: Read) -> dict[int, float]:
        """Within rounds, by round number."""
        theirs = {trial.block: read(trial) for trial in self.trials(other, point)}
        return {
            trial.block[0]: math.log(ours / value)
            for trial in self.trials(config, point)
            if (ours := read(trial)) and (value := theirs.get(trial.block))
        }

    def log_gains(self, config: str, other: str, point: str) -> dict[int, float]:
        """In the point's metric, signed so that more is better."""
        metric = self.plan.point(point).metric
        ours, theirs = (other, config) if METRICS[metric].lower_is_better else (config, other)
        return self.log_ratios(ours, theirs, point, lambda trial: trial.figure(metric))

    def gain(self, config: str, other: str, point: str) -> Mean | None:
        """In one lane, the very comparison that a verdict would rest on."""
        lane = self.lane(config, point)
        if lane is None or lane != self.lane(other, point):
            return mean_of(self.log_gains(config, other, point))
        state = self.states[lane]
        if config not in state.running or other not in state.running:
            return None
        comparison = state.compare(config, other)
        return comparison.gain if comparison else None


def mean_of(logs: dict[int, float]) -> Mean | None:
    return Mean.of(list(logs.values())) if logs else None


def as_gain(mean: Mean | None) -> Estimate | None:
    return mean.as_gain() if mean else None


def figure_over(trials: Sequence[Counted], read: Read) -> Estimate | None:
    """The geometric mean."""
    logs = [math.log(value) for trial in trials if (value := read(trial))]
    return Mean.of(logs).as_figure() if logs else None
