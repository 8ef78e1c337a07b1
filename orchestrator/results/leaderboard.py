"""The current records. `RecordReport` is the JSON of `paddock leaderboard`: add to it, only."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import Field

from agents.protocol.backends import Backend
from agents.protocol.config import Config, Metric
from agents.system.frozen import Frozen
from orchestrator.decide.steps import UNCHECKED, Quality, Verdict
from orchestrator.model import figures
from orchestrator.model.figures import Estimate, Scaled
from orchestrator.model.lanes import LaneFields
from orchestrator.model.metrics import METRICS
from orchestrator.model.reasons import in_the_past
from orchestrator.results.filters import LeaderboardFilter, Names, names_of
from orchestrator.results.lane_labels import LaneLabel, NamedLane, lane_label, unique_lane_labels
from orchestrator.results.today import Today
from orchestrator.results.unlisted import PartlyListed
from orchestrator.store import records
from orchestrator.store.database import Transaction
from orchestrator.store.lane_entries import UnwonLane
from orchestrator.store.runners_up import Showing, best_showings
from orchestrator.store.tables import RecordState


class RunnerUp(Frozen):
    """Another config's latest figure in a record's lane. Only its paired gain is evidence."""

    config: str
    fingerprint: str | None
    experiment: str
    same_experiment: bool
    """As the record. If not, the two figures come from different sittings."""
    verdict: Verdict
    reason: str
    value: float
    low: float | None
    high: float | None
    opponent: str | None
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    decided_at: datetime
    beside_record: float | None = None
    """Its figure as paired gains tie it to the record's. None if none does."""

    @property
    def figure(self) -> Estimate:
        """What is printed beside the record's."""
        if self.beside_record is None or math.isclose(self.beside_record, self.value):
            return Estimate(self.value, self.low, self.high)
        return Estimate(Scaled(self.beside_record))


class LatestFigure(Frozen):
    """From a record's latest defence or recheck. Beside the record's own, it only describes."""

    at: datetime
    experiment: str
    value: float
    low: float | None
    high: float | None
    driver: str | None


class RecordReport(PartlyListed):
    record_id: str
    lane: str
    device: str
    model: str | None
    workload: str
    depth: int
    metric: Metric
    config: str
    value: float | None
    low: float | None
    high: float | None
    experiment: str
    supersedes: str | None
    experiment_name: str
    set_at: datetime
    opponent: str | None
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    changed_since: tuple[str, ...]
    """How its card's driver, clocks or power limit, its binaries or its models differ now."""
    lane_fields: LaneFields
    recipe: Config
    """All that is needed to rebuild and serve it."""
    lane_words: str
    """The workload, and what sets the lane apart from others of this card and model."""
    arch: str
    backend: Backend
    quantisation: str | None
    fingerprint: str | None
    state: RecordState
    reason: str
    runners_up: tuple[RunnerUp, ...] = ()
    """Best figure first. Empty unless they were asked for."""
    output: Literal["passed", "first", "failed", "unchecked"] = "unchecked"
    """A lane's first holder has no other output to be held against."""
    quality: Quality | None = None
    host_cpu: str | None = None
    """For a record on a card that computes on the host's CPU too."""
    latest: LatestFigure | None = None
    workload_name: str = ""
    """Without its swept values."""
    lane_traits: tuple[str, ...] = ()
    """The parts of `lane_words` that follow the workload."""
    names: Names = Field(default_factory=dict)
    curve_name: str = ""
    """The workload with its swept values, but for the depth."""

    unlisted = ("workload_name", "lane_traits", "names", "curve_name")

    @property
    def since_in_words(self) -> str:
        """Empty if nothing has changed, and it was as fast when it last ran."""
        said = list(self.changed_since)
        if (last := self.latest) and (said or not _overlap(self, last)):
            figure = figures.with_interval(last.value, last.low, last.high)
            day = last.at.astimezone().date()
            driver = f", with driver {last.driver}" if last.driver else ""
            said.append(f"it measured {figure} {METRICS[self.metric].unit} on {day}{driver}")
        return "; ".join(said)

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever it is shown."""
        later = " It will be when the record is next defended." if self.state == "current" else ""
        said = [UNCHECKED + later] if self.output == "unchecked" else []
        return said + ([f"It also computes on {self.host_cpu}."] if self.host_cpu else [])


def _overlap(record: RecordReport, last: LatestFigure) -> bool:
    """Without an interval, nothing speaks against it."""
    if record.low is None or record.high is None or last.low is None or last.high is None:
        return True
    return last.low <= record.high and record.low <= last.high


def leaderboard(
    tx: Transaction, wanted: LeaderboardFilter | None = None, runners_up: int = 0
) -> list[RecordReport]:
    """With up to that many runners-up for each record."""
    holdings = records.current(tx)
    words = labels_of_lanes(holdings)
    today = Today(tx)
    reports = [
        record_report(holding, today, words[holding.lane.id])
        for holding in holdings
        if wanted is None or admitted(holding, wanted)
    ]
    if runners_up > 0:
        others: dict[str, list[Showing]] = {report.lane: [] for report in reports}
        # One more, since the holder is among them.
        for showing in best_showings(tx, {r.lane: r.metric for r in reports}, runners_up + 1):
            others[showing.lane].append(showing)
        reports = [_with_runners_up(r, others[r.lane], runners_up) for r in reports]
    return sorted(reports, key=_place)


def labels_of_lanes(holdings: Sequence[records.Holding | UnwonLane]) -> dict[str, LaneLabel]:
    return unique_lane_labels({holding.lane.id: _named(holding) for holding in holdings})


def _named(holding: records.Holding | UnwonLane) -> NamedLane:
    return NamedLane(holding.lane.fields, holding.config.model_label, holding.point, holding.origin)


def record_report(
    holding: records.Holding, today: Today, label: LaneLabel | None = None
) -> RecordReport:
    record, lane, decision = holding.record, holding.lane.fields, holding.decision
    prepared, last = holding.config.prepared, record.last_run
    figure = last.model_dump(exclude={"device", "prepared"}) if last else {}
    label = label or lane_label(_named(holding))
    return RecordReport(
        record_id=record.id,
        lane=record.lane_id,
        device=lane.card,
        model=holding.config.model_label,
        workload=holding.point,
        depth=lane.depth,
        metric=lane.metric,
        config=holding.config.name,
        value=decision.value,
        low=decision.low,
        high=decision.high,
        experiment=holding.experiment_id,
        supersedes=record.supersedes,
        experiment_name=holding.experiment_name,
        set_at=record.set_at,
        opponent=decision.opponent,
        gain=decision.gain,
        gain_low=decision.gain_low,
        gain_high=decision.gain_high,
        changed_since=today.changes(holding),
        lane_fields=lane,
        recipe=holding.config.config,
        lane_words=str(label),
        lane_traits=label.traits,
        workload_name=holding.origin.workload,
        names=_names(holding),
        curve_name=holding.origin.name_without("depth"),
        arch=record.device.arch,
        backend=prepared.build.backend if prepared else record.device.backend,
        quantisation=prepared.model.quantisation if prepared else None,
        fingerprint=holding.config.fingerprint,
        state=record.state,
        reason=decision.reason if record.state == "current" else in_the_past(decision.reason),
        output=record.output.state if record.output else "unchecked",
        host_cpu=record.device.host_cpu,
        quality=record.output and record.output.quality,
        latest=LatestFigure(**figure, driver=last.device.driver) if last else None,
    )


def admitted(holding: records.Holding, wanted: LeaderboardFilter) -> bool:
    return wanted.admits(_names(holding), holding.record.set_at)


def _names(holding: records.Holding) -> Names:
    prepared, device = holding.config.prepared, holding.record.device
    return names_of(
        # A Vulkan build's record is found by "vulkan", whatever the card's own backend.
        device=device.model_copy(update={"backend": prepared.build.backend})
        if prepared
        else device,
        model=holding.config.model_label,
        quantisation=prepared.model.quantisation if prepared else None,
        workload=holding.origin,
        metric=holding.lane.fields.metric,
    )


def _place(record: RecordReport) -> tuple[str, str, str, int, str, str]:
    workload, model = record.workload_name, record.model or ""
    return record.device, model, workload, record.depth, record.metric, record.lane_words


def _with_runners_up(record: RecordReport, showings: list[Showing], count: int) -> RecordReport:
    others = [showing for showing in showings if showing.fingerprint != record.fingerprint]
    own = set(Showing._fields) - {"lane", "reason", "opponent_fingerprint"}
    runners_up = [
        RunnerUp(
            same_experiment=showing.experiment == record.experiment,
            reason=in_the_past(showing.reason),
            beside_record=_beside(record, showing),
            **{name: getattr(showing, name) for name in own},
        )
        for showing in others[:count]
    ]
    runners_up.sort(key=lambda other: -METRICS[record.metric].score(other.figure.value))
    return record.model_copy(update={"runners_up": tuple(runners_up)})


def _beside(record: RecordReport, other: Showing) -> float | None:
    """It met the record's config, or it is or met the opponent that the record beat."""

    def factor(gain: float) -> float:
        return 1 / (1 + gain) if METRICS[record.metric].lower_is_better else 1 + gain

    if record.value is None:
        return None
    if other.gain is not None and other.opponent_fingerprint == record.fingerprint:
        return record.value * factor(other.gain)
    if record.gain is None or other.experiment != record.experiment:
        return None
    beaten = record.value / factor(record.gain)
    if other.config == record.opponent:
        return beaten
    if other.gain is not None and other.opponent == record.opponent:
        return beaten * factor(other.gain)
    return None


class VacantLane(PartlyListed):
    lane: str
    device: str
    model: str | None
    lane_words: str
    record_id: str
    """Its latest record."""
    config: str
    fate: str | None
    names: Names
    set_at: datetime

    unlisted = ("names", "set_at")

    @property
    def in_words(self) -> str:
        lane = " · ".join(filter(None, [self.model, self.device, self.lane_words]))
        return f"No record holds {lane}. Record {self.record_id} ({self.config}): {self.fate}"


def vacant_lanes(tx: Transaction, wanted: LeaderboardFilter | None = None) -> list[VacantLane]:
    if not (latest := records.latest_of_vacant_lanes(tx)):
        return []
    words = labels_of_lanes([*records.current(tx), *latest])
    return [
        VacantLane(
            lane=holding.lane.id,
            device=holding.lane.fields.card,
            model=holding.config.model_label,
            lane_words=str(words[holding.lane.id]),
            record_id=holding.record.id,
            config=holding.config.name,
            fate=fate_of(holding, ()),
            names=_names(holding),
            set_at=holding.record.set_at,
        )
        for holding in latest
        if wanted is None or admitted(holding, wanted)
    ]


def fate_of(holding: records.Holding, chain: Sequence[records.Holding]) -> str | None:
    """None while it holds its lane."""
    record = holding.record
    if record.state == "retracted":
        return _dated("retracted on", record.retracted_at, record.retraction)
    if record.state == "stale":
        return _dated("stale since", record.stale_at, record.stale_reason)
    if record.state == "superseded" and record.stale_at:
        return f"left its lane on {record.stale_at.astimezone().date()}, when it could not run."
    if record.state == "superseded":
        later = [other for other in chain if other.record.supersedes == record.id][-1:]
        return f"since beaten{''.join(f' by {other.config.name}' for other in later)}."
    return None


def _dated(what: str, at: datetime | None, why: str | None) -> str:
    why = (why or "").strip()
    return f"{what} {at and at.astimezone().date()} ({why.removesuffix('.')})."
