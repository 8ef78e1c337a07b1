"""Records. An index allows one current record in a lane, and every change is conditional."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    JSON,
    ColumnElement,
    bindparam,
    exists,
    func,
    or_,
    select,
    type_coerce,
    update,
)

from agents.protocol.devices import Device
from agents.system.errors import InputError
from orchestrator.decide.steps import Output
from orchestrator.model.plan import PointOrigin
from orchestrator.store.database import Transaction
from orchestrator.store.ids import complete, new_id
from orchestrator.store.record_tables import DecisionRow, RecordRow
from orchestrator.store.tables import (
    ConfigRow,
    ContestRow,
    EntryRow,
    ExperimentRow,
    LaneRow,
    RecordState,
    now,
)
from orchestrator.store.troubles import Conflict

_HOLDINGS = (
    select(
        RecordRow,
        LaneRow,
        DecisionRow,
        ConfigRow,
        EntryRow.point,
        EntryRow.origin,
        ExperimentRow.id,
        ExperimentRow.name,
    )
    .join(LaneRow, LaneRow.id == RecordRow.lane_id)
    .join(DecisionRow, DecisionRow.id == RecordRow.decision_id)
    .join(ConfigRow, ConfigRow.id == DecisionRow.config_id)
    .join(EntryRow, (EntryRow.config_id == ConfigRow.id) & (EntryRow.lane_id == LaneRow.id))
    .join(ContestRow, ContestRow.id == ConfigRow.contest_id)
    .join(ExperimentRow, ExperimentRow.id == ContestRow.experiment_id)
    .order_by(RecordRow.set_at)
)
_CURRENT_IN = _HOLDINGS.where(
    RecordRow.state == "current", RecordRow.lane_id.in_(bindparam("lane_ids", expanding=True))
)


@dataclass(frozen=True)
class Holding:
    record: RecordRow
    lane: LaneRow
    decision: DecisionRow
    config: ConfigRow
    point: str
    origin: PointOrigin
    experiment_id: str
    experiment_name: str


def current(tx: Transaction, lane_ids: Collection[str] | None = None) -> list[Holding]:
    if lane_ids is None:
        return _holdings(tx, RecordRow.state == "current")
    return [Holding(*row) for row in tx.execute(_CURRENT_IN, {"lane_ids": list(lane_ids)})]


def current_on(tx: Transaction, host: str) -> list[Holding]:
    """Those that last ran on that host."""
    set_on = type_coerce(RecordRow.device, JSON)["host"].as_string()
    ran_on = type_coerce(RecordRow.last_run, JSON)[("device", "host")].as_string()
    return _holdings(tx, RecordRow.state == "current", func.coalesce(ran_on, set_on) == host)


def find(tx: Transaction, start_of_id: str) -> Holding:
    found = complete(tx, RecordRow.id, start_of_id)
    if found is None:
        raise InputError(f'There is no record "{start_of_id}". `paddock leaderboard` lists them.')
    return _holdings(tx, RecordRow.id == found)[0]


def starting_with(tx: Transaction, start_of_id: str) -> list[Holding]:
    if not start_of_id or not start_of_id.isalnum():
        return []
    return _holdings(tx, RecordRow.id.startswith(start_of_id))


def of_lane(tx: Transaction, lane_id: str) -> list[Holding]:
    """In every state, oldest first."""
    return _holdings(tx, RecordRow.lane_id == lane_id)


def every(tx: Transaction) -> list[Holding]:
    """In every state, oldest first."""
    return _holdings(tx)


def set_since(tx: Transaction, moment: datetime) -> list[Holding]:
    """Oldest first, without those that were since retracted."""
    return _holdings(tx, RecordRow.set_at > moment, RecordRow.state != "retracted")


def in_state(tx: Transaction, lane_ids: Collection[str], state: RecordState) -> list[Holding]:
    return _holdings(tx, RecordRow.lane_id.in_(list(lane_ids)), RecordRow.state == state)


def one_for_each_lane(tx: Transaction) -> list[Holding]:
    """The current records, and the latest of each lane that nobody holds any more."""
    return [*current(tx), *latest_of_vacant_lanes(tx)]


def latest_of_vacant_lanes(tx: Transaction) -> list[Holding]:
    held = select(RecordRow.lane_id).where(RecordRow.state == "current")
    emptied = {h.lane.id: h for h in _holdings(tx, RecordRow.lane_id.not_in(held.correlate(None)))}
    return list(emptied.values())


def unchecked_of(tx: Transaction, contest_id: int) -> list[str]:
    """The configs with which a contest set a current record whose output is unchecked."""
    unchecked = RecordRow.output.is_(None), RecordRow.state == "current"
    return [h.config.name for h in _holdings(tx, DecisionRow.contest_id == contest_id, *unchecked)]


def opponent_of(tx: Transaction, holding: Holding) -> ConfigRow | None:
    """The config that it beat, as that ran beside it. None if it took an empty lane as baseline."""
    same_contest = ConfigRow.contest_id == holding.config.contest_id
    return tx.scalar(
        select(ConfigRow).where(same_contest, ConfigRow.name == holding.decision.opponent)
    )


def experiments_won_by(tx: Transaction, holding: Holding) -> list[str]:
    """Those in which its settings were a config of the spec, and held its lane. Newest first."""
    won = (
        select(ContestRow.experiment_id)
        .join(DecisionRow, DecisionRow.contest_id == ContestRow.id)
        .join(ConfigRow, ConfigRow.id == DecisionRow.config_id)
        .where(DecisionRow.lane_id == holding.lane.id, DecisionRow.verdict == "record")
        .where(ConfigRow.fingerprint == holding.config.fingerprint, ConfigRow.role != "holder")
    )
    return list(tx.scalars(won.order_by(DecisionRow.id.desc())))


def before(tx: Transaction, record: RecordRow) -> Holding | None:
    """The latest record before this one that still stands."""
    while record.supersedes:
        record = tx.get_one(RecordRow, record.supersedes)
        if record.state == "superseded":
            return _holdings(tx, RecordRow.id == record.id)[0]
    return None


def origin_of(tx: Transaction, holding: Holding) -> ConfigRow:
    """The config that its lane began with: the first standing record, or the baseline it beat."""
    while earlier := before(tx, holding.record):
        holding = earlier
    # What a record beat may since have been retracted, and is then not to be trusted.
    beaten = None if holding.record.supersedes else opponent_of(tx, holding)
    return beaten or holding.config


def changed_since(tx: Transaction, lane_ids: Collection[str], moment: datetime) -> bool:
    changed = or_(
        RecordRow.set_at > moment, RecordRow.retracted_at > moment, RecordRow.stale_at > moment
    )
    return bool(tx.scalar(select(exists().where(RecordRow.lane_id.in_(lane_ids), changed))))


def promote(
    tx: Transaction,
    decision: DecisionRow,
    device: Device,
    beaten_id: str | None,
    output: Output | None = None,
) -> None:
    """Raises Conflict unless the lane is still held by `beaten_id`, or still empty."""
    if beaten_id:
        _change_state(tx, beaten_id, "current", "superseded")
    tx.add(
        RecordRow(
            id=new_id("r"),
            lane_id=decision.lane_id,
            decision_id=decision.id,
            state="current",
            supersedes=beaten_id,
            device=device,
            output=output,
            set_at=decision.decided_at,
        )
    )
    tx.flush()


def retract(tx: Transaction, record: RecordRow, reason: str, at: datetime | None = None) -> None:
    """If it held its lane, the record before it holds the lane again."""
    old_state = record.state
    if old_state == "retracted":
        raise InputError(f"Record {record.id} was already retracted: {record.retraction}")
    _change_state(tx, record.id, old_state, "retracted")
    record.retracted_at, record.retraction = at or now(), reason
    if old_state == "current":
        _restore_earlier(tx, record)


def mark_stale(tx: Transaction, record: RecordRow, reason: str) -> None:
    """The record before it holds the lane again."""
    _change_state(tx, record.id, "current", "stale")
    record.stale_at, record.stale_reason = now(), reason
    _restore_earlier(tx, record)


def revive(tx: Transaction, record: RecordRow) -> None:
    """A stale record has run again. It is a former record like any other."""
    _change_state(tx, record.id, "stale", "superseded")


def is_a_holder(tx: Transaction, fingerprint: str | None) -> bool:
    return bool(_holdings(tx, RecordRow.state == "current", ConfigRow.fingerprint == fingerprint))


def _restore_earlier(tx: Transaction, record: RecordRow) -> None:
    if earlier := before(tx, record):
        _change_state(tx, earlier.record.id, "superseded", "current")


def _change_state(tx: Transaction, record_id: str, old: RecordState, new: RecordState) -> None:
    changed = tx.scalars(
        update(RecordRow)
        .where(RecordRow.id == record_id, RecordRow.state == old)
        .values(state=new)
        .returning(RecordRow.id)
    )
    if changed.first() is None:
        raise Conflict(f"Record {record_id} is no longer {old}. Look again, then repeat.")


def _holdings(tx: Transaction, *conditions: ColumnElement[bool]) -> list[Holding]:
    return [Holding(*row) for row in tx.execute(_HOLDINGS.where(*conditions))]
