"""Two configs side by side. These models are the JSON of `paddock diff`: add to them, only."""

from collections.abc import Iterator
from typing import Literal

from agents.builds.source_patch import SourcePatch, source_patch
from agents.protocol.builds import source_identity
from agents.protocol.config import Metric
from agents.system.frozen import Frozen
from orchestrator.decide.standings import paired_gain
from orchestrator.evidence.contest import evidence_of
from orchestrator.model.figures import Estimate
from orchestrator.model.metrics import METRICS
from orchestrator.results.config_lookup import Found, find_pair
from orchestrator.results.differences import Difference, differences
from orchestrator.results.experiment import experiment_report
from orchestrator.results.this_host import this_host
from orchestrator.results.today import card_changes
from orchestrator.store import history
from orchestrator.store.database import Transaction

Basis = Literal[
    "paired",  # one lane, the same rounds: the only kind that is evidence
    "different_lanes",
    "different_sittings",
    "single_attempt",
]


class Side(Frozen):
    config: str
    experiment: str
    device: str
    fingerprint: str | None
    record_id: str | None
    attempt_id: str | None


class Figure(Frozen):
    lane: str
    workload: str
    metric: Metric
    value: float | None
    low: float | None = None
    high: float | None = None


class PairedGain(Frozen):
    experiment: str
    gain: float
    gain_low: float | None
    gain_high: float | None


class FigurePair(Frozen):
    a: Figure | None
    b: Figure | None
    basis: Basis | None = None
    """None where either has no figure."""
    gain: float | None = None
    """Of b over a. Unless the basis is `paired`, it is a bare ratio that only describes."""
    paired: PairedGain | None = None
    """Wherever the two ran in the same rounds, even if the figures above are from elsewhere."""


class ConfigDiff(Frozen):
    a: Side
    b: Side
    differences: tuple[Difference, ...]
    """From a to b."""
    figures: tuple[FigurePair, ...]
    notes: tuple[str, ...]
    patch: SourcePatch | None = None
    """From a's source to b's. None if they have the same."""


class _Measured:
    """A config, and what its contest found."""

    def __init__(self, tx: Transaction, found: Found) -> None:
        self.found = found
        self.past = history.load(tx, found.contest.id)
        self.evidence = evidence_of(self.past)
        results = experiment_report(tx, self.past.experiment).results
        self.results = {(result.lane, result.config): result for result in results}

    def figures(self) -> Iterator[Figure]:
        config, holding = self.found.config, self.found.holding
        for point, lane in self.past.entries[config.id].items():
            figure = Figure(
                lane=lane, workload=point, metric=self.past.lanes[lane].metric, value=None
            )
            if holding and holding.lane.id != lane:
                continue
            shown = holding.decision if holding else self.results.get((lane, config.name))
            if self.found.attempt_id:
                yield figure.model_copy(update={"value": self._value_of_attempt(lane)})
            elif shown:
                bounds = {"value": shown.value, "low": shown.low, "high": shown.high}
                yield figure.model_copy(update=bounds)

    def _value_of_attempt(self, lane: str) -> float | None:
        for attempt in (attempt for round_ in self.evidence.rounds for attempt in round_.attempts):
            for one in attempt.measurements if attempt.id == self.found.attempt_id else ():
                if one.lane == lane and not (one.invalid or one.superseded):
                    return one.value
        return None

    def name_of(self, other: Found, lane: str) -> str | None:
        """What the other config is called here, where it may have run as a record's holder."""
        if other.contest.id == self.found.contest.id:
            return other.config.name
        twins = (c for c in self.past.configs if c.fingerprint == other.config.fingerprint)
        return next((c.name for c in twins if self.past.point_in(c, lane)), None)

    def gain(self, lane: str, a: Found, b: Found) -> PairedGain | None:
        before, after = self.name_of(a, lane), self.name_of(b, lane)
        if before is None or after is None or before == after:
            return None
        result = self.results.get((lane, after))
        if result and result.opponent == before and result.gain is not None:
            gain: Estimate | None = Estimate(result.gain, result.gain_low, result.gain_high)
        else:
            gain = paired_gain(self.evidence, lane, after, lane, before)
        if gain is None:
            return None
        experiment = self.past.experiment.id
        return PairedGain(
            experiment=experiment, gain=gain.value, gain_low=gain.low, gain_high=gain.high
        )


def config_diff(tx: Transaction, a: str, b: str, device: str | None = None) -> ConfigDiff:
    old, new = find_pair(tx, a, b, device)
    first, second = _Measured(tx, old), _Measured(tx, new)
    builds = old.config.config.build, new.config.config.build
    is_same_source = source_identity(builds[0]) == source_identity(builds[1])
    return ConfigDiff(
        a=_side(old),
        b=_side(new),
        differences=differences(
            old.config.config, new.config.config, old.config.prepared, new.config.prepared
        ),
        figures=tuple(_compared(first, second, *pair) for pair in _matched(first, second)),
        notes=tuple(dict.fromkeys([*_notes(first), *_notes(second), *_card_notes(old, new)])),
        patch=None if is_same_source else source_patch(*builds, this_host()),
    )


def _side(found: Found) -> Side:
    return Side(
        config=found.config.name,
        experiment=found.contest.experiment_id,
        device=found.contest.device.model,
        fingerprint=found.config.fingerprint,
        record_id=found.holding.record.id if found.holding else None,
        attempt_id=found.attempt_id,
    )


def _matched(a: _Measured, b: _Measured) -> list[tuple[Figure | None, Figure | None]]:
    """By lane, else by the workload's name. A record is compared in its own lane alone."""
    ours, theirs = list(a.figures()), list(b.figures())
    if len(ours) == len(theirs) == 1 and ours[0].metric == theirs[0].metric:
        return [(ours[0], theirs[0])]
    by_lane = {figure.lane: figure for figure in theirs}
    spare = [figure for figure in theirs if figure.lane not in {our.lane for our in ours}]
    by_name = {(figure.workload, figure.metric): figure for figure in spare}
    pairs: list[tuple[Figure | None, Figure | None]] = [
        (our, by_lane.get(our.lane) or by_name.get((our.workload, our.metric))) for our in ours
    ]
    pairs += [(None, figure) for figure in theirs if all(figure is not p[1] for p in pairs)]
    met = [pair for pair in pairs if all(pair)]
    return met if met and (a.found.holding or b.found.holding) else pairs


def _compared(a: _Measured, b: _Measured, old: Figure | None, new: Figure | None) -> FigurePair:
    if not (old and new and old.value and new.value):
        return FigurePair(a=old, b=new)
    ratio = METRICS[new.metric].ratio(new.value, old.value)
    if old.lane != new.lane:
        return FigurePair(a=old, b=new, basis="different_lanes", gain=ratio - 1)
    if a.found.attempt_id or b.found.attempt_id:
        return FigurePair(a=old, b=new, basis="single_attempt", gain=ratio - 1)
    later, earlier = sorted((a, b), key=lambda side: -side.found.contest.id)
    paired = later.gain(new.lane, a.found, b.found) or earlier.gain(new.lane, a.found, b.found)
    if paired and a.found.contest.id == b.found.contest.id:
        return FigurePair(a=old, b=new, basis="paired", gain=paired.gain, paired=paired)
    if a.found.config.id == b.found.config.id:
        return FigurePair(a=old, b=new)
    return FigurePair(a=old, b=new, basis="different_sittings", gain=ratio - 1, paired=paired)


def _notes(side: _Measured) -> Iterator[str]:
    found = side.found
    if found.holding and found.holding.record.state == "retracted":
        yield f"{found.name} was retracted: {found.holding.record.retraction}"
    if found.config.refusal:
        yield f"{found.config.name} could not run: {found.config.refusal}"
    elif found.attempt_id and any(figure.value is None for figure in side.figures()):
        yield f"Not all of {found.name} counts. `paddock logs {found.name}` says why."


def _card_notes(a: Found, b: Found) -> Iterator[str]:
    then, now = (one.holding.record.device if one.holding else one.contest.device for one in (a, b))
    if then.model == now.model and (changes := "; ".join(card_changes(then, now))):
        yield f"The card differs from A to B: {changes}."
