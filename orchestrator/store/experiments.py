"""Experiments and their states."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache
from importlib.metadata import version
from weakref import WeakValueDictionary

from sqlalchemy import Select, bindparam, exists, or_, select, update
from sqlalchemy.orm import defer
from sqlalchemy.orm.attributes import set_committed_value

from agents.system.errors import InputError
from agents.system.keyring import with_marks
from orchestrator.model.plan import Plan
from orchestrator.store.database import Transaction
from orchestrator.store.ids import complete, new_id
from orchestrator.store.tables import (
    AssignmentRow,
    AttemptRow,
    ConfigRow,
    ContestRow,
    ExperimentRow,
    ExperimentState,
    RoundRow,
    TrialRow,
    now,
)
from orchestrator.store.watch_tables import WatchStepRow

UNFINISHED: tuple[ExperimentState, ...] = ("queued", "running")
_NEWEST_FIRST = select(ExperimentRow).order_by(ExperimentRow.submitted_at.desc())
# A plan never changes and can hold a whole dataset, so one that is still in use is not read again.
_PLANS: WeakValueDictionary[tuple[str, datetime], Plan] = WeakValueDictionary()


def add(tx: Transaction, plan: Plan, spec_path: str, spec_text: str) -> ExperimentRow:
    row = ExperimentRow(
        id=new_id("x"),
        name=plan.name,
        plan=plan.model_copy(
            update={"configs": with_marks(plan.configs), "search": with_marks(plan.search)}
        ),
        spec_path=spec_path,
        spec_text=spec_text,
        paddock_version=version("llama-paddock"),
    )
    tx.add(row)
    tx.flush()
    return row


def get(tx: Transaction, experiment_id: str) -> ExperimentRow:
    row = tx.scalars(_without_plan(), {"id": experiment_id}).one()
    if plan := _PLANS.get((row.id, row.submitted_at)):
        set_committed_value(row, "plan", plan)
    else:
        _PLANS[row.id, row.submitted_at] = row.plan
    return row


def plan_of(tx: Transaction, experiment_id: str, submitted_at: datetime) -> Plan:
    """Without a query, while it is in use."""
    return _PLANS.get((experiment_id, submitted_at)) or get(tx, experiment_id).plan


@cache
def _without_plan() -> Select[ExperimentRow]:
    """Not built on import, which its option would slow."""
    query = select(ExperimentRow).where(ExperimentRow.id == bindparam("id"))
    return query.options(defer(ExperimentRow.plan))


def find(tx: Transaction, wanted: str | None) -> ExperimentRow:
    """By id, by name (the latest of that name) or by the start of an id; by default the latest."""
    if wanted and tx.scalar(select(ExperimentRow.id).where(ExperimentRow.id == wanted)):
        return get(tx, wanted)
    if wanted is None:
        # Whoever has just run something means that, and not what a watch has queued since.
        of_a_watch = exists().where(WatchStepRow.experiment_id == ExperimentRow.id)
        query = _NEWEST_FIRST.order_by(None).order_by(of_a_watch, ExperimentRow.submitted_at.desc())
    else:
        query = _NEWEST_FIRST.where(ExperimentRow.name == wanted)
    if row := tx.scalars(query.limit(1)).first():
        return row
    if wanted is None:
        raise InputError("There is no experiment yet. Start one with `paddock run SPEC`.")
    if found := complete(tx, ExperimentRow.id, wanted):
        return get(tx, found)
    raise InputError(f'There is no experiment "{wanted}". `paddock status` lists them.')


def unfinished_and_recent(tx: Transaction, recent: int) -> Sequence[ExperimentRow]:
    """Newest first."""
    newest = select(ExperimentRow.id).order_by(ExperimentRow.submitted_at.desc()).limit(recent)
    wanted = or_(ExperimentRow.state.in_(UNFINISHED), ExperimentRow.id.in_(newest))
    return tx.scalars(_NEWEST_FIRST.where(wanted)).all()


def ended_since(tx: Transaction, moment: datetime) -> Sequence[ExperimentRow]:
    """Those that a scheduler ended, in order."""
    ended = ExperimentRow.state.in_(("done", "failed")), ExperimentRow.finished_at > moment
    return tx.scalars(select(ExperimentRow).where(*ended).order_by(ExperimentRow.finished_at)).all()


def unfinished_states(tx: Transaction, only: str | None) -> dict[str, ExperimentState]:
    """Oldest first."""
    query = select(ExperimentRow.id, ExperimentRow.state).where(ExperimentRow.state.in_(UNFINISHED))
    query = query.where(ExperimentRow.id == only) if only else query
    return dict(tx.execute(query.order_by(ExperimentRow.submitted_at)).all())


def state_of(tx: Transaction, experiment_id: str) -> ExperimentState:
    return tx.scalars(select(ExperimentRow.state).where(ExperimentRow.id == experiment_id)).one()


def change_state(
    tx: Transaction,
    experiment_id: str,
    old: Collection[ExperimentState],
    new: ExperimentState,
    error: str | None = None,
) -> bool:
    """False, and nothing changed, if it was in none of the old states."""
    changed = tx.scalars(
        update(ExperimentRow)
        .where(ExperimentRow.id == experiment_id, ExperimentRow.state.in_(old))
        .values(state=new, error=error, finished_at=None if new in UNFINISHED else now())
        .returning(ExperimentRow.id)
    )
    return changed.first() is not None


def timeline(
    tx: Transaction, experiment_id: str, but_for_contest: int | None = None
) -> list[tuple[datetime, float]]:
    """When each of its attempts began and the seconds that it took, in order."""
    rows = tx.execute(
        select(AttemptRow.started_at, AttemptRow.duration_s)
        .join(AssignmentRow, AssignmentRow.id == AttemptRow.id)
        .join(TrialRow)
        .join(RoundRow)
        .join(ContestRow)
        .where(ContestRow.experiment_id == experiment_id, ContestRow.id != but_for_contest)
        .order_by(AttemptRow.started_at)
    )
    return [(started_at, duration_s) for started_at, duration_s in rows]


def arrivals(tx: Transaction, experiment_id: str) -> list[tuple[AttemptRow, int, str]]:
    """Its attempts in order, each with its round's number and its config's name."""
    rows = tx.execute(
        select(AttemptRow, RoundRow.number, ConfigRow.name)
        .join(AssignmentRow, AssignmentRow.id == AttemptRow.id)
        .join(TrialRow, TrialRow.id == AssignmentRow.trial_id)
        .join(RoundRow, RoundRow.id == TrialRow.round_id)
        .join(ConfigRow, ConfigRow.id == TrialRow.config_id)
        .join(ContestRow, ContestRow.id == RoundRow.contest_id)
        .where(ContestRow.experiment_id == experiment_id)
        .order_by(AttemptRow.started_at)
    )
    return [(attempt, number, name) for attempt, number, name in rows]
