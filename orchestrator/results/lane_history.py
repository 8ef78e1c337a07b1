"""A lane's chain of records. These models are the JSON of `paddock history`: add to them, only."""

from datetime import datetime

from agents.protocol.config import Metric
from agents.system.frozen import Frozen
from orchestrator.model.lanes import LaneFields
from orchestrator.results.differences import Difference, differences
from orchestrator.results.lane_labels import LaneLabel
from orchestrator.results.leaderboard import RecordReport, labels_of_lanes, record_report
from orchestrator.results.lookup import Unknown, find_lane, find_unwon_lane
from orchestrator.results.today import Today, card_changes
from orchestrator.results.tries import DeadEnd, dead_ends
from orchestrator.store import lane_entries, records
from orchestrator.store.database import Transaction


class RecordStep(RecordReport):
    """A record, with `gain` as it was proved against `opponent` in paired rounds."""

    changes: tuple[Difference, ...]
    """From the config that it beat: the record before it, or else its baseline."""
    card_changes: tuple[str, ...]
    """From the day of the record before it. They move the figure, but not the paired gain."""
    retracted_at: datetime | None
    retraction: str | None
    stale_at: datetime | None = None
    stale_reason: str | None = None
    note: str | None = None
    """Of the experiment that set it."""


class LaneHistory(Frozen):
    lane: str
    device: str
    model: str | None
    workload: str
    lane_words: str
    metric: Metric
    lane_fields: LaneFields
    holder: str | None
    """The id of the current record. None if there is none that is not retracted or stale."""
    records: tuple[RecordStep, ...]
    """Oldest first."""
    dead_ends: tuple[DeadEnd, ...] | None = None
    """What was tried and never took the lane, oldest first. None unless they were asked for."""


def lane_history(tx: Transaction, lane: str, with_dead_ends: bool = False) -> LaneHistory:
    """The lane may be named loosely."""
    try:
        lane_id = find_lane(tx, lane)
    except Unknown:
        if with_dead_ends and (unwon := find_unwon_lane(tx, lane)):
            return _without_records(tx, *unwon)
        raise
    words = labels_of_lanes(records.one_for_each_lane(tx))[lane_id]
    chain = {holding.record.id: holding for holding in records.of_lane(tx, lane_id)}
    today = Today(tx)
    purposes = lane_entries.purposes(tx, {holding.experiment_id for holding in chain.values()})
    steps = []
    for holding in chain.values():
        record, ours = holding.record, holding.config
        earlier = chain.get(record.supersedes or "")
        beaten = records.opponent_of(tx, holding) or (earlier.config if earlier else ours)
        steps.append(
            RecordStep(
                **dict(record_report(holding, today, words)),
                changes=differences(beaten.config, ours.config, beaten.prepared, ours.prepared),
                card_changes=tuple(card_changes((earlier or holding).record.device, record.device)),
                retracted_at=record.retracted_at,
                retraction=record.retraction,
                stale_at=record.stale_at,
                stale_reason=record.stale_reason,
                note=purposes[holding.experiment_id].note,
            )
        )
    holder = next((step for step in steps if step.state == "current"), None)
    named = holder or steps[-1]
    return LaneHistory(
        lane=lane_id,
        device=named.device,
        model=named.model,
        workload=named.workload,
        lane_words=str(words),
        metric=named.metric,
        lane_fields=named.lane_fields,
        holder=holder.record_id if holder else None,
        records=tuple(steps),
        dead_ends=dead_ends(tx, lane_id, chain.values()) if with_dead_ends else None,
    )


def _without_records(
    tx: Transaction, unwon: lane_entries.UnwonLane, words: LaneLabel
) -> LaneHistory:
    fields = unwon.lane.fields
    return LaneHistory(
        lane=unwon.lane.id,
        device=fields.card,
        model=unwon.config.model_label,
        workload=unwon.point,
        lane_words=str(words),
        metric=fields.metric,
        lane_fields=fields,
        holder=None,
        records=(),
        dead_ends=dead_ends(tx, unwon.lane.id, ()),
    )
