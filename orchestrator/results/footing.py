"""The one footing on which configs are printed side by side.

A config that left the race early, and one that was confirmed, met different prompts at different
times, so their own means can't be compared. Two rules mend that, for every table and chart:

- A speed is the reference's, times the config's paired ratio to it in the rounds that its verdict
  rests on. So each gain is the ratio of two printed speeds, and a confirmed gain stays as it is.
  Where that is not what the config measured, it is a `Scaled`, and only the JSON has its interval.
- What describes the text, such as acceptance, is read in the rounds that every config ran.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from agents.protocol.config import Metric
from orchestrator.decide.intervals import Mean
from orchestrator.decide.ledger import Block
from orchestrator.model.figures import Estimate, Scaled
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS, speculation
from orchestrator.results.measured import Counted, Measured, Read, as_gain, figure_over
from orchestrator.results.result import (
    AsMeasured,
    Result,
    Results,
    Shown,
    baseline_of,
    copied_share,
    figure_trials,
    tokens_per_joule,
)


@dataclass(frozen=True)
class _Link:
    """What ties a config to its lane's opponent, or that opponent to the reference."""

    to: str
    pairs: Sequence[tuple[Counted, Counted]]
    is_verdict: bool = False

    def pairs_with(self, read: Read) -> list[tuple[Counted, Counted]]:
        """Those in which both sides have that figure."""
        return [pair for pair in self.pairs if all(map(read, pair))]

    def logs(self, read: Read) -> dict[Block, float]:
        return {
            ours.block: math.log(a / b)
            for ours, theirs in self.pairs
            if (a := read(ours)) and (b := read(theirs))
        }


class Footing:
    """Of one point on one model of card."""

    def __init__(self, measured: Measured, results: Sequence[Result]) -> None:
        self._measured = measured
        self._point, self._metric = results[0].workload, results[0].metric
        self._results = {result.config: result for result in results if result.value is not None}
        self._own = {name: figure_trials(measured, r) for name, r in self._results.items()}

    def figure(self, config: str, read: Read) -> Estimate | None:
        link = self._links.get(config)
        pairs = link.pairs_with(read) if link else []
        own = figure_over([ours for ours, _ in pairs] or self._own.get(config, ()), read)
        if not (own and link and pairs):
            return own
        there = figure_over([theirs for _, theirs in pairs], read)
        printed = self.figure(link.to, read)
        scale = printed.value / there.value if printed and there else 1
        if math.isclose(scale, 1):
            return own
        return Estimate(
            Scaled(own.value * scale), own.low and own.low * scale, own.high and own.high * scale
        )

    def as_measured(self, config: str, read: Read) -> AsMeasured | None:
        """The two speeds whose ratio scales its figure."""
        link = self._links.get(config)
        pairs = link.pairs_with(read) if link else []
        ours, theirs = (figure_over([pair[side] for pair in pairs], read) for side in (0, 1))
        if not (link and ours and theirs):
            return None
        return AsMeasured(figure=ours, beside=link.to, beside_figure=theirs, pairs=len(pairs))

    def gain(
        self, config: str, other: str, metric: Metric, prompt_class: str | None = None
    ) -> Mean | None:
        """The ratio of their two figures, signed so that more is better."""
        ours, theirs = self._path(config), self._path(other)
        is_decided = metric == self._metric and prompt_class is None
        if ours[-1] != theirs[-1]:
            return self._measured.gain(config, other, self._point) if is_decided else None
        read = reading(metric, prompt_class)
        better = -1 if METRICS[metric].lower_is_better else 1
        steps = [(name, 1) for name in ours if name not in theirs]
        steps += [(name, -1) for name in theirs if name not in ours]
        logs = [
            {block: sign * better * log for block, log in self._links[name].logs(read).items()}
            for name, sign in steps
        ]
        if not logs or not all(logs):
            return None
        means = [Mean.of(list(own.values())) for own in logs]
        if is_decided:
            means = [self._as_judged(name, m) for (name, _), m in zip(steps, means, strict=True)]
        if len(means) == 1:
            return means[0]
        if any(own.keys() != logs[0].keys() for own in logs):
            return _sum_of_independent(means)
        paired = Mean.of([sum(own[block] for own in logs) for block in logs[0]])
        # The same pairs, with the noise that their race lends them.
        raced = self._measured.gain(config, other, self._point) if is_decided else None
        return raced if raced and math.isclose(raced.value, paired.value) else paired

    def shared_trials(self, config: str) -> list[Counted]:
        """Its trials in the rounds that all ran; failing any, those of its own figure."""
        trials = self._measured.trials(config, self._point)
        return [t for t in trials if t.block in self._shared] or self._own.get(config, [])

    def own_trials(self, config: str) -> list[Counted]:
        """Those that its speed rests on."""
        link = self._links.get(config)
        return [ours for ours, _ in link.pairs] if link else self._own.get(config, [])

    @cached_property
    def _shared(self) -> set[Block]:
        ran = Counter(t.block for c in self._results for t in self._measured.trials(c, self._point))
        most = max(ran.values(), default=0)
        return {block for block, count in ran.items() if count == most}

    @cached_property
    def _links(self) -> dict[str, _Link]:
        def trial(attempt: str) -> Counted:
            return self._measured.trial(attempt, self._point)

        links = {}
        for name, result in self._results.items():
            pairs = [(trial(p.attempt), trial(p.opponent_attempt)) for p in result.evidence.pairs]
            if pairs and result.opponent and result.opponent in self._results:
                links[name] = _Link(result.opponent, pairs, is_verdict=True)
        plan = self._measured.plan
        # In a comparison, lanes are cases to test the builds on, and no rivals.
        if plan.comparison or not self._results:
            return links
        if plan.search and plan.search.start in self._results:
            return self._to_start(plan.search.start, links)
        bases = (r.baseline for r in self._results.values() if r.baseline in self._results)
        base = next(filter(None, bases), next(iter(self._results)))
        reference = links[base].to if base in links else base
        for name in self._results.keys() - links.keys() - {reference}:
            shared = self._pairs(name, reference)
            own = {trial.run.id for trial in self._own[name]}
            # A record keeps its own rounds, if the reference ran them too.
            kept = [pair for pair in shared if pair[0].run.id in own]
            if shared:
                links[name] = _Link(reference, kept if len(kept) == len(own) else shared)
        return links

    def _to_start(self, start: str, verdicts: dict[str, _Link]) -> dict[str, _Link]:
        """A search judges each config against its start, whoever holds their lanes."""
        links = {}
        for name in self._results.keys() - {start}:
            shared = self._pairs(name, start)
            if proof := [pair for pair in shared if pair[0].run.round.phase == "prove"]:
                links[name] = _Link(start, proof)
            elif name in verdicts and verdicts[name].to == start:
                links[name] = verdicts[name]
            elif shared:
                links[name] = _Link(start, shared)
        return links

    def _pairs(self, config: str, other: str) -> list[tuple[Counted, Counted]]:
        theirs = {trial.block: trial for trial in self._measured.trials(other, self._point)}
        ours = self._measured.trials(config, self._point)
        return [(trial, theirs[trial.block]) for trial in ours if trial.block in theirs]

    def _path(self, config: str) -> list[str]:
        link = self._links.get(config)
        return [config, *self._path(link.to)] if link else [config]

    def _as_judged(self, config: str, gain: Mean) -> Mean:
        """With the noise that its verdict allowed for."""
        basis = self._results[config].evidence
        if not self._links[config].is_verdict or basis.deviation is None:
            return gain
        return replace(gain, deviation=basis.deviation, df=basis.degrees_of_freedom)


def reading(metric: Metric, prompt_class: str | None = None) -> Read:
    return lambda trial: trial.figure(metric, prompt_class)


def footings_of(measured: Measured, results: Results) -> dict[str, Footing]:
    """By point."""
    by_point = grouped(results.values(), lambda result: result.workload)
    return {point: Footing(measured, own) for point, own in by_point.items()}


def side_by_side(measured: Measured, results: Results) -> Results:
    """Each with the figures that are printed for it."""
    found = dict(results)
    for point, beside in grouped(results.values(), lambda result: result.workload).items():
        footing = Footing(measured, beside)
        for result in (result for result in beside if result.value is not None):
            shown = _shown(result, footing, baseline_of(result, beside, measured))
            found[result.config, point] = result.model_copy(update={"shown": shown})
    return found


def _shown(result: Result, footing: Footing, base: str | None) -> Shown:
    config = result.config
    speeds = {metric: footing.figure(config, reading(metric)) for metric in get_args(Metric)}
    speed, gain = speeds[result.metric], result.over_baseline
    if base and base != config:
        gain = as_gain(footing.gain(config, base, result.metric))
    samples = [sample for trial in footing.shared_trials(config) for sample in trial.samples]
    drafts = speculation(samples)
    efficiency = footing.figure(config, lambda trial: tokens_per_joule([trial.run]))
    scaled = bool(speed and isinstance(speed.value, Scaled))
    return Shown(
        figure=speed,
        scaled=scaled,
        measured=footing.as_measured(config, reading(result.metric)) if scaled else None,
        over_baseline=gain,
        metrics={metric: figure and figure.value for metric, figure in speeds.items()},
        tokens_per_joule=efficiency and efficiency.value,
        acceptance=drafts and drafts.acceptance,
        accepted_per_step=drafts and drafts.accepted_per_step,
        mean_draft_length=drafts and drafts.mean_length,
        copied_share=copied_share(samples),
    )


def _sum_of_independent(means: Sequence[Mean]) -> Mean:
    """By Welch's rule. Rounds that they share make the true interval a little narrower."""
    value, count = math.fsum(mean.value for mean in means), min(mean.count for mean in means)
    if not all(mean.df for mean in means):
        return Mean(value, count)
    variances = [mean.deviation**2 / mean.count for mean in means]
    spread = math.fsum(v**2 / mean.df for v, mean in zip(variances, means, strict=True))
    df = int(sum(variances) ** 2 / spread) if spread else 1
    return Mean(value, count, math.sqrt(sum(variances) * count), max(1, df))
