"""Rounds, and the attempts that are asked of them."""

from collections.abc import Sequence

from sqlalchemy import insert, update
from sqlalchemy.orm.attributes import set_committed_value

from orchestrator.decide.steps import RunRound
from orchestrator.store.database import Transaction
from orchestrator.store.ids import new_id
from orchestrator.store.statements import plain
from orchestrator.store.tables import AssignmentRow, RoundRow, TrialRow

_ADD_ROUND = insert(RoundRow).returning(RoundRow.id)
_ADD_TRIAL = insert(TrialRow).returning(TrialRow.id, TrialRow.position)
_ADD_ASSIGNMENT = insert(AssignmentRow)


def add(
    tx: Transaction,
    contest_id: int,
    step: RunRound,
    config_ids: Sequence[int],
    device_ids: Sequence[str],
) -> None:
    connection = plain(tx)
    round_ = {"contest_id": contest_id, "number": step.number, "phase": step.phase}
    lists = {"device_ids": tuple(device_ids), "lanes": step.lanes, "duels": step.duels}
    round_id = connection.scalar(_ADD_ROUND, round_ | lists | {"tasks": step.tasks})
    trials = [
        {"round_id": round_id, "config_id": config_id, "position": position}
        for position, config_id in enumerate(config_ids)
    ]
    assignments = [
        {"id": new_id("a"), "trial_id": trial_id, "position": position}
        for trial_id, position in connection.execute(_ADD_TRIAL, trials)
    ]
    connection.execute(_ADD_ASSIGNMENT, assignments)


def place(tx: Transaction, round_: RoundRow, device_ids: Sequence[str]) -> None:
    """The row may have been read by an earlier transaction."""
    if round_.device_ids != (cards := tuple(device_ids)):
        tx.execute(update(RoundRow).where(RoundRow.id == round_.id).values(device_ids=cards))
        set_committed_value(round_, "device_ids", cards)


def assign(
    tx: Transaction,
    trial_id: int,
    position: int,
    rerun_of: str | None = None,
    rerun_reason: str | None = None,
    by_hand: bool = False,
) -> str:
    attempt_id = new_id("a")
    tx.add(
        AssignmentRow(
            id=attempt_id,
            trial_id=trial_id,
            position=position,
            rerun_of=rerun_of,
            rerun_reason=rerun_reason,
            by_hand=by_hand,
        )
    )
    return attempt_id
