"""Withdrawing a record. `Retraction` is the JSON of `paddock retract`: add to it, only."""

from agents.errors import InputError
from agents.frozen import Frozen
from orchestrator.questions import request
from orchestrator.store import records
from orchestrator.store.database import Transaction


class Retraction(Frozen):
    retracted: str
    lane: str
    holder: str | None
    """The record that holds the lane now."""
    holder_config: str | None


@request
def retract_record(tx: Transaction, start_of_id: str, reason: str) -> Retraction:
    """By its id alone: a loose name could withdraw the wrong one."""
    if not reason.strip():
        raise InputError("--reason is empty. Say why the record is withdrawn.")
    row = records.find(tx, start_of_id).record
    records.retract(tx, row, reason)
    holder = next(iter(records.current(tx, [row.lane_id])), None)
    return Retraction(
        retracted=row.id,
        lane=row.lane_id,
        holder=holder.record.id if holder else None,
        holder_config=holder.config.name if holder else None,
    )
