"""Failed attempts, for telling a bad card from a bad config."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import exists, func, select
from sqlalchemy.orm import aliased

from agents.protocol.attempt import Cause
from orchestrator.model.reasons import Loss
from orchestrator.store.database import Transaction
from orchestrator.store.tables import (
    AssignmentRow,
    AttemptRow,
    ConfigRow,
    EntryRow,
    RulingRow,
    TrialRow,
)


@dataclass(frozen=True)
class Failure:
    assignment: AssignmentRow
    config: ConfigRow
    reason: str
    is_lost: bool


def of_trial(tx: Transaction, trial_id: int) -> Sequence[AttemptRow]:
    """Its attempts that have arrived, however they ended."""
    query = select(AttemptRow).join(AssignmentRow, AssignmentRow.id == AttemptRow.id)
    return tx.scalars(query.where(AssignmentRow.trial_id == trial_id)).all()


def _is_lost(tx: Transaction, attempt_id: str) -> bool:
    ruled = exists().where(RulingRow.attempt_id == attempt_id, RulingRow.kind == "lost")
    return bool(tx.scalar(select(ruled)))


def was_lost_as(tx: Transaction, trial_id: int, loss: Loss) -> bool:
    ruled = exists().where(
        AssignmentRow.trial_id == trial_id,
        RulingRow.attempt_id == AssignmentRow.id,
        RulingRow.loss == loss,
    )
    return bool(tx.scalar(select(ruled)))


def count_for_config(tx: Transaction, config_id: int, causes: Collection[Cause]) -> int:
    return tx.scalars(
        select(func.count())
        .select_from(AttemptRow)
        .join(AssignmentRow, AssignmentRow.id == AttemptRow.id)
        .join(TrialRow, TrialRow.id == AssignmentRow.trial_id)
        .where(TrialRow.config_id == config_id, AttemptRow.cause.in_(causes))
    ).one()


def last_success_at(tx: Transaction, device_id: str) -> datetime | None:
    good = AttemptRow.device_id == device_id, AttemptRow.outcome == "ok"
    return tx.scalar(select(func.max(AttemptRow.started_at)).where(*good))


def of_proven_configs(
    tx: Transaction, device_id: str, causes: Collection[Cause], since: datetime | None
) -> list[Failure]:
    """Failures on this card of configs that have run well somewhere, in all the same lanes."""
    twin, trial = aliased(ConfigRow), aliased(TrialRow)
    asked, success = aliased(AssignmentRow), aliased(AttemptRow)
    theirs = aliased(EntryRow)
    lanes_of_twin = select(theirs.lane_id).where(theirs.config_id == twin.id).correlate(twin)
    is_new_work = (
        exists()
        .where(EntryRow.config_id == ConfigRow.id, EntryRow.lane_id.not_in(lanes_of_twin))
        .correlate(ConfigRow, twin)
    )
    has_run_well = exists().where(
        ~is_new_work,
        twin.fingerprint == ConfigRow.fingerprint,
        trial.config_id == twin.id,
        asked.trial_id == trial.id,
        success.id == asked.id,
        success.outcome == "ok",
    )
    query = (
        select(AssignmentRow, ConfigRow, AttemptRow.reason)
        .join(AttemptRow, AttemptRow.id == AssignmentRow.id)
        .join(TrialRow, TrialRow.id == AssignmentRow.trial_id)
        .join(ConfigRow)
        .where(AttemptRow.device_id == device_id, AttemptRow.cause.in_(causes), has_run_well)
        .order_by(AttemptRow.started_at)
    )
    rows = tx.execute(query.where(AttemptRow.started_at > since) if since else query)
    return [
        Failure(assignment, config, reason or "", _is_lost(tx, assignment.id))
        for assignment, config, reason in rows.all()
    ]
