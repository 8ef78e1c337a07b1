"""Rounds, and the attempts that are asked of them."""

from collections.abc import Sequence

from sqlalchemy import select

from orchestrator.decide.steps import RunRound
from orchestrator.store.database import Transaction
from orchestrator.store.ids import new_id
from orchestrator.store.tables import AssignmentRow, MeasurementRow, RoundRow, TrialRow


def add(
    tx: Transaction,
    contest_id: int,
    step: RunRound,
    config_ids: Sequence[int],
    device_ids: Sequence[str],
) -> None:
    round_ = RoundRow(
        contest_id=contest_id,
        number=step.number,
        phase=step.phase,
        device_ids=tuple(device_ids),
        lanes=step.lanes,
        duels=step.duels,
    )
    tx.add(round_)
    tx.flush()
    trials = [
        TrialRow(round_id=round_.id, config_id=config_id, position=position)
        for position, config_id in enumerate(config_ids)
    ]
    tx.add_all(trials)
    tx.flush()
    for trial in trials:
        assign(tx, trial.id, trial.position)


def assign(
    tx: Transaction,
    trial_id: int,
    position: int,
    rerun_of: str | None = None,
    rerun_reason: str | None = None,
) -> str:
    attempt_id = new_id("a")
    tx.add(
        AssignmentRow(
            id=attempt_id,
            trial_id=trial_id,
            position=position,
            rerun_of=rerun_of,
            rerun_reason=rerun_reason,
        )
    )
    return attempt_id


def measurement_id(tx: Transaction, attempt_id: str, point: str) -> int:
    own = MeasurementRow.attempt_id == attempt_id, MeasurementRow.point == point
    return tx.scalars(select(MeasurementRow.id).where(*own)).one()


def of(tx: Transaction, assignment: AssignmentRow) -> RoundRow:
    return tx.get_one(RoundRow, tx.get_one(TrialRow, assignment.trial_id).round_id)
