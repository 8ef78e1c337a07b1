"""What became of each config that a spec entered in a lane."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import JSON, ColumnElement, exists, func, select, type_coerce
from sqlalchemy.orm import aliased

from agents.protocol.devices import Device
from orchestrator.model.plan import PointOrigin
from orchestrator.store.database import Transaction
from orchestrator.store.record_tables import DecisionRow, RecordRow
from orchestrator.store.tables import (
    ConfigRow,
    ContestRow,
    EntryRow,
    ExperimentRow,
    LaneRow,
    RecordState,
)

_OTHER = aliased(ConfigRow)
_SERVES_OTHERS = (ConfigRow.role == "baseline") & exists().where(
    _OTHER.contest_id == ConfigRow.contest_id,
    _OTHER.baseline == ConfigRow.name,
    _OTHER.id != ConfigRow.id,
)
_IS_THE_SPECS_OWN = ConfigRow.role.in_(("baseline", "challenger"))


class Entry(NamedTuple):
    config: str
    device: str
    workload: str
    lane: str
    fingerprint: str


class Judged(NamedTuple):
    decision: DecisionRow
    config: str
    fingerprint: str
    serves_others: bool
    """It was there as the baseline of other configs."""
    experiment: str
    record_state: RecordState | None
    """Of the record that this decision set."""


class Purpose(NamedTuple):
    name: str
    note: str | None
    only_measures: bool
    """A calibration or a bisection, which tries nothing."""


class UnwonLane(NamedTuple):
    """One that has never had a record, with the latest config that entered it."""

    lane: LaneRow
    config: ConfigRow
    point: str
    origin: PointOrigin
    device: Device


def unwon_lanes(tx: Transaction) -> list[UnwonLane]:
    latest = (
        select(EntryRow.lane_id, func.max(EntryRow.config_id).label("config_id"))
        .where(EntryRow.lane_id.not_in(select(RecordRow.lane_id)))
        .group_by(EntryRow.lane_id)
        .subquery()
    )
    is_latest = (latest.c.lane_id == EntryRow.lane_id) & (latest.c.config_id == EntryRow.config_id)
    rows = tx.execute(
        select(LaneRow, ConfigRow, EntryRow.point, EntryRow.origin, ContestRow.device)
        .select_from(EntryRow)
        .join(latest, is_latest)
        .join(LaneRow, LaneRow.id == EntryRow.lane_id)
        .join(ConfigRow, ConfigRow.id == EntryRow.config_id)
        .join(ContestRow, ContestRow.id == ConfigRow.contest_id)
        .order_by(LaneRow.id)
    )
    return list({row[0].id: UnwonLane(*row) for row in rows}.values())


def on_trial(tx: Transaction, experiment_id: str) -> list[Entry]:
    """Those of its configs that are prepared, and that are no baseline of others."""
    card = type_coerce(ContestRow.device, JSON)["model"].as_string()
    rows = tx.execute(
        select(ConfigRow.name, card, EntryRow.point, EntryRow.lane_id, ConfigRow.fingerprint)
        .select_from(ContestRow)
        .join(ConfigRow)
        .join(EntryRow)
        .where(ContestRow.experiment_id == experiment_id, _IS_THE_SPECS_OWN, ~_SERVES_OTHERS)
        .order_by(ConfigRow.id, EntryRow.point)
    )
    return list(map(Entry._make, rows))


def count(tx: Transaction, experiment_id: str) -> int:
    """It rises whenever a config has been prepared."""
    entries = select(func.count()).select_from(ContestRow).join(ConfigRow).join(EntryRow)
    return tx.scalars(entries.where(ContestRow.experiment_id == experiment_id)).one()


def has_any(tx: Transaction, lane_id: str) -> bool:
    return bool(tx.scalar(select(exists().where(EntryRow.lane_id == lane_id))))


def judged_in(tx: Transaction, lane_id: str) -> list[Judged]:
    entered = select(EntryRow.config_id).where(EntryRow.lane_id == lane_id)
    return _judged(tx, DecisionRow.lane_id == lane_id, ConfigRow.id.in_(entered))


def judged_as(tx: Transaction, entries: Collection[Entry]) -> list[Judged]:
    """Of their fingerprints, in any of their lanes."""
    return _judged(
        tx,
        ConfigRow.fingerprint.in_({entry.fingerprint for entry in entries}),
        DecisionRow.lane_id.in_({entry.lane for entry in entries}),
    )


def with_opponent(tx: Transaction, decision: DecisionRow) -> tuple[ConfigRow, ConfigRow | None]:
    met = ConfigRow.contest_id == decision.contest_id, ConfigRow.name == decision.opponent
    return tx.get_one(ConfigRow, decision.config_id), tx.scalar(select(ConfigRow).where(*met))


def purposes(tx: Transaction, experiment_ids: Collection[str]) -> dict[str, Purpose]:
    """From the bare JSON, since it takes long to load many plans whole."""
    query = select(ExperimentRow.id, ExperimentRow.name, type_coerce(ExperimentRow.plan, JSON))
    rows = tx.execute(query.where(ExperimentRow.id.in_(experiment_ids)))
    return {
        id_: Purpose(name, plan.get("note"), bool(plan.get("is_calibration") or plan.get("bisect")))
        for id_, name, plan in rows
    }


def _judged(tx: Transaction, *conditions: ColumnElement[bool]) -> list[Judged]:
    """The verdicts in force, oldest first. To have been the opponent is no verdict."""
    sets = (RecordRow.lane_id == DecisionRow.lane_id) & (RecordRow.decision_id == DecisionRow.id)
    rows = tx.execute(
        select(DecisionRow, ConfigRow.name, ConfigRow.fingerprint, _SERVES_OTHERS)
        .add_columns(ContestRow.experiment_id, RecordRow.state)
        .select_from(ConfigRow)
        .join(ContestRow, ContestRow.id == ConfigRow.contest_id)
        .join(
            DecisionRow,
            (DecisionRow.contest_id == ContestRow.id) & (DecisionRow.config_id == ConfigRow.id),
        )
        .outerjoin(RecordRow, sets)
        .where(DecisionRow.decided_at == ContestRow.concluded_at, _IS_THE_SPECS_OWN)
        .where(DecisionRow.verdict != "reference", *conditions)
        .order_by(DecisionRow.decided_at, DecisionRow.id)
    )
    return list(map(Judged._make, rows))
