"""The current records. `RecordReport` is the JSON of `paddock leaderboard`: add to it, only."""

from collections.abc import Iterator
from datetime import datetime

from agents.contract import Config, Metric
from agents.devices.device import Device
from agents.frozen import Frozen
from orchestrator.decide.identity import LaneFields
from orchestrator.store import devices, records
from orchestrator.store.database import Transaction

_CONDITIONS = {
    "driver": "driver",
    "max_clock_mhz": "top clock (MHz)",
    "max_memory_clock_mhz": "top memory clock (MHz)",
    "power_limit_w": "power limit (W)",
}


class RecordReport(Frozen):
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
    """How the card's driver, clocks or power limit differ from the day of the record."""
    lane_fields: LaneFields
    recipe: Config
    """All that is needed to rebuild and serve it."""


def leaderboard(tx: Transaction) -> list[RecordReport]:
    today = devices.last_seen(tx)
    reports = [record_report(holding, today) for holding in records.current(tx)]
    return sorted(reports, key=lambda r: (r.device, r.model or "", r.workload, r.depth, r.metric))


def record_report(holding: records.Holding, today: dict[str, Device]) -> RecordReport:
    record, lane, decision = holding.record, holding.lane.fields, holding.decision
    prepared = holding.config.prepared
    return RecordReport(
        record_id=record.id,
        lane=record.lane_id,
        device=lane.card,
        model=prepared.model.label if prepared else None,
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
        changed_since=tuple(_changes(record.device, today.get(record.device.id, record.device))),
        lane_fields=lane,
        recipe=holding.config.config,
    )


def _changes(then: Device, now: Device) -> Iterator[str]:
    for field, words in _CONDITIONS.items():
        before, after = getattr(then, field), getattr(now, field)
        # A reading that failed is no change.
        if before != after and None not in (before, after):
            yield f"{words} was {before}, now {after}"
