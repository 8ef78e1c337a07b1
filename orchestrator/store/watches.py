"""Watches and their steps."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select, update

from agents.protocol.builds import GitSource
from agents.system.errors import InputError
from agents.system.keyring import with_marks
from orchestrator.decide.watching import Course, Done, Finding
from orchestrator.model.plan import Plan
from orchestrator.model.watched import source_at, source_of
from orchestrator.store.database import Transaction
from orchestrator.store.ids import new_id
from orchestrator.store.statements import insert_once
from orchestrator.store.tables import now
from orchestrator.store.watch_tables import WatchRow, WatchStepRow

_LIVE = select(WatchRow).where(WatchRow.removed_at.is_(None)).order_by(WatchRow.added_at)


def add(tx: Transaction, plan: Plan, every_s: float) -> WatchRow | None:
    """None if its name is taken."""
    watch_id = new_id("w")
    plan = plan.model_copy(update={"configs": with_marks(plan.configs), "watch": watch_id})
    values = {"id": watch_id, "name": plan.name, "plan": plan, "every_s": every_s}
    tx.execute(insert_once(tx, WatchRow).values(**values, newest=source_of(plan).commit))
    return tx.get(WatchRow, watch_id)


def live(tx: Transaction) -> Sequence[WatchRow]:
    """Oldest first."""
    return tx.scalars(_LIVE).all()


def live_ids(tx: Transaction) -> Sequence[str]:
    return tx.scalars(_LIVE.with_only_columns(WatchRow.id)).all()


def get_live(tx: Transaction, watch_id: str, *, lock: bool = False) -> WatchRow | None:
    """With `lock`, it can't be removed until the transaction ends."""
    query = _LIVE.where(WatchRow.id == watch_id)
    return tx.scalars(query.with_for_update() if lock else query).first()


def find(tx: Transaction, wanted: str) -> WatchRow:
    """By id or by name."""
    for row in live(tx):
        if wanted in (row.id, row.name):
            return row
    raise InputError(f'There is no watch "{wanted}". `paddock watch list` lists them.')


def steps_by_card(tx: Transaction, watch_id: str) -> dict[str, list[WatchStepRow]]:
    """Each in order. Only the last can lack its finding."""
    query = select(WatchStepRow).where(WatchStepRow.watch_id == watch_id)
    found: dict[str, list[WatchStepRow]] = {}
    for row in tx.scalars(query.order_by(WatchStepRow.card, WatchStepRow.number)):
        found.setdefault(row.card, []).append(row)
    return found


def open_steps(tx: Transaction, watch_id: str) -> Sequence[WatchStepRow]:
    query = select(WatchStepRow).where(WatchStepRow.watch_id == watch_id)
    return tx.scalars(query.where(WatchStepRow.finding.is_(None))).all()


def closed_since(tx: Transaction, moment: datetime) -> Sequence[WatchStepRow]:
    query = select(WatchStepRow).where(WatchStepRow.at > moment, WatchStepRow.finding.is_not(None))
    return tx.scalars(query.order_by(WatchStepRow.at)).all()


def close_step(tx: Transaction, step_id: int, finding: Finding) -> None:
    """A finding is written once."""
    is_open = (WatchStepRow.id == step_id) & WatchStepRow.finding.is_(None)
    tx.execute(update(WatchStepRow).where(is_open).values(finding=finding, at=now()))


def course_of(watch: WatchRow, steps: Sequence[WatchStepRow]) -> Course:
    done = [Done(row.purpose, row.base, row.head, row.finding) for row in steps if row.finding]
    return Course.of(source_of(watch.plan).commit, watch.plan.policy.margin, done)


def sources_in_use(tx: Transaction, watch: WatchRow) -> list[GitSource]:
    """The commits that it may run again, which a force push can take off their branch."""
    commits = [source_of(watch.plan).commit, watch.newest]
    for steps in steps_by_card(tx, watch.id).values():
        course = course_of(watch, steps)
        commits += [course.anchor, steps[-1].head]
        commits += [commit for task in course.searches for commit in (task.base, task.head)]
        commits += [alarm.culprit.good for alarm in course.alarms if alarm.mended_by is None]
    return [source_at(watch.plan, commit) for commit in dict.fromkeys(commits)]
