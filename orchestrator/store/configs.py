"""Configs as they were placed on a model of card."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select

from orchestrator.store.database import Transaction
from orchestrator.store.tables import AssignmentRow, AttemptRow, ConfigRow, TrialRow

_OF_CONTEST = (
    select(ConfigRow).where(ConfigRow.contest_id == bindparam("contest_id")).order_by(ConfigRow.id)
)


def of_contest(tx: Transaction, contest_id: int) -> Sequence[ConfigRow]:
    return tx.scalars(_OF_CONTEST, {"contest_id": contest_id}).all()


def of_attempts_starting_with(tx: Transaction, start_of_id: str) -> list[tuple[str, ConfigRow]]:
    """Each such attempt's id, and the config that it ran."""
    if len(start_of_id) < 2 or not start_of_id.isalnum():
        return []
    rows = tx.execute(
        select(AttemptRow.id, ConfigRow)
        .join(AssignmentRow, AssignmentRow.id == AttemptRow.id)
        .join(TrialRow, TrialRow.id == AssignmentRow.trial_id)
        .join(ConfigRow, ConfigRow.id == TrialRow.config_id)
        .where(AttemptRow.id.startswith(start_of_id.lower()))
        .order_by(AttemptRow.id)
    )
    return [(attempt_id, config) for attempt_id, config in rows]
