"""The queue and the cards. These models are the JSON of `paddock status`: add to them, only."""

from collections.abc import Sequence
from datetime import datetime

from agents.frozen import Frozen
from orchestrator.decide import cards
from orchestrator.store import devices, experiments
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ExperimentRow, ExperimentState


class ExperimentStatus(Frozen):
    id: str
    name: str
    state: ExperimentState
    attempts: int
    device_time_s: float
    submitted_at: datetime
    finished_at: datetime | None
    error: str | None
    waiting: str | None
    """Why nothing is happening, and what to do."""


class CardStatus(Frozen):
    id: str
    model: str
    keeps_throttling: bool


class Status(Frozen):
    experiments: tuple[ExperimentStatus, ...] = ()
    cards: tuple[CardStatus, ...] = ()


def status(tx: Transaction, rows: Sequence[ExperimentRow], driven_id: str | None) -> Status:
    """`driven_id` is the experiment that a scheduler is working on now."""
    return Status(
        experiments=tuple(_experiment(tx, row, driven_id) for row in rows),
        cards=tuple(
            CardStatus(
                id=device.id,
                model=device.model,
                keeps_throttling=cards.keeps_throttling(
                    devices.recently_disturbed(tx, device.id, cards.WINDOW)
                ),
            )
            for device in devices.last_seen(tx).values()
        ),
    )


def _experiment(tx: Transaction, row: ExperimentRow, driven_id: str | None) -> ExperimentStatus:
    timeline = experiments.timeline(tx, row.id)
    waiting = None
    if row.state in experiments.UNFINISHED and row.id != driven_id:
        cause = f"the scheduler is busy with {driven_id}" if driven_id else "no scheduler is up"
        waiting = f"{cause}; `paddock resume {row.id}` runs it"
    return ExperimentStatus(
        id=row.id,
        name=row.name,
        state=row.state,
        attempts=len(timeline),
        device_time_s=sum(seconds for _, seconds in timeline),
        submitted_at=row.submitted_at,
        finished_at=row.finished_at,
        error=row.error,
        waiting=waiting,
    )
