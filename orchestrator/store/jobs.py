"""Jobs, what each contest has had of each host, and what each host can run."""

import time
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from agents.protocol.orders import Preparation
from agents.system.progress import Activity
from orchestrator.store import contests, devices
from orchestrator.store.cluster_tables import JobEnd, JobRow, PreparationRow, TurnRow
from orchestrator.store.database import Transaction
from orchestrator.store.ids import new_id
from orchestrator.store.statements import insert_once, plain
from orchestrator.store.tables import AssignmentRow, ConfigRow, ContestRow, ExperimentRow, now

_LIVE = select(JobRow).where(JobRow.ended_at.is_(None))
_LIVE_IN = _LIVE.where(JobRow.contest_id == bindparam("contest_id"))
_LATEST_OF_ROUND = (
    select(JobRow)
    .where(JobRow.round_id == bindparam("round_id"))
    .order_by(JobRow.started_at.desc())
    .limit(1)
)
_IS_WANTED = (ExperimentRow.state == "running") & ContestRow.concluded_at.is_(None)
_HELD = (
    select(JobRow.id, JobRow.host, JobRow.contest_id, _IS_WANTED)
    .join(ContestRow, ContestRow.id == JobRow.contest_id)
    .join(ExperimentRow, ExperimentRow.id == ContestRow.experiment_id)
    .where(JobRow.ended_at.is_(None))
)
_HELD_BY = _HELD.where(JobRow.host == bindparam("host"))
_LIVE_ON = _HELD_BY.with_only_columns(JobRow, _IS_WANTED)
_PREPARATIONS = (
    select(PreparationRow)
    .join(ConfigRow)
    .where(ConfigRow.contest_id == bindparam("contest_id"))
    .where(
        (PreparationRow.host == bindparam("host"))
        | PreparationRow.refusal.is_not(None)
        | ConfigRow.prepared.is_(None)
    )
    .order_by(PreparationRow.host)
)


class Held(NamedTuple):
    """A live job."""

    id: str
    host: str
    contest_id: int
    is_wanted: bool


def add(
    tx: Transaction, contest_id: int, round_id: int | None, host: str, device_ids: Sequence[str]
) -> JobRow:
    """A round's job leases its cards. Indexes refuse a second job for the round, or the card."""
    earlier = tx.scalar(_LATEST_OF_ROUND, {"round_id": round_id}) if round_id is not None else None
    row = JobRow(
        id=new_id("j") + new_id(""),
        contest_id=contest_id,
        round_id=round_id,
        host=host,
        device_ids=tuple(device_ids),
        # A clock that is set in mid-round must not look like a break, which would part its pairs.
        started_at=earlier.started_at + _age(earlier) if earlier else now(),
        boot_id=_boot_id(),
        uptime_s=time.clock_gettime(time.CLOCK_BOOTTIME),
    )
    tx.add(row)
    tx.flush()
    if round_id is not None:
        devices.lease(tx, device_ids, round_id)
    return row


def end(tx: Transaction, job: JobRow, ending: JobEnd, fault: str | None = None) -> TurnRow:
    turn = turn_of(tx, job.contest_id, job.host)
    if job.round_id is not None:
        devices.release(tx, job.device_ids)
        turn.rounds += 1
        turn.busy_s += max(0.0, _age(job).total_seconds())
    job.ended_at, job.ending, job.fault, job.activity = now(), ending, fault, None
    tx.flush()
    return turn


def live(tx: Transaction) -> Sequence[JobRow]:
    return tx.scalars(_LIVE).all()


def live_in(tx: Transaction, contest_id: int) -> Sequence[JobRow]:
    return tx.scalars(_LIVE_IN, {"contest_id": contest_id}).all()


def live_on(tx: Transaction, host: str) -> list[tuple[JobRow, bool]]:
    """Each with whether its contest still wants it."""
    return [(job, bool(is_wanted)) for job, is_wanted in tx.execute(_LIVE_ON, {"host": host})]


def held(tx: Transaction, host: str | None = None) -> list[Held]:
    """By default on every host."""
    rows = tx.execute(_HELD) if host is None else tx.execute(_HELD_BY, {"host": host})
    return [Held(i, owner, contest_id, bool(wanted)) for i, owner, contest_id, wanted in rows]


def note_activities(tx: Transaction, by_job: Mapping[str, Activity | None]) -> None:
    if by_job:
        own = update(JobRow).where(JobRow.id == bindparam("job"), JobRow.ended_at.is_(None))
        rows = [{"job": job_id, "activity": activity} for job_id, activity in by_job.items()]
        plain(tx).execute(own, rows)


def expired_during(tx: Transaction, trial_id: int) -> dict[str, str]:
    """By attempt: the host that fell silent while this trial was in flight."""
    query = select(AssignmentRow.id, JobRow.host).join(JobRow, JobRow.in_flight == AssignmentRow.id)
    rows = tx.execute(query.where(AssignmentRow.trial_id == trial_id))
    return dict(rows.all())


def card_failures(tx: Transaction, host: str, device_id: str, since: datetime | None) -> list[str]:
    query = select(JobRow).where(JobRow.host == host, JobRow.ending == "card_failed")
    rows = tx.scalars(query.where(JobRow.started_at > since) if since else query)
    return [job.fault or "" for job in rows if device_id in job.device_ids]


def turn_of(tx: Transaction, contest_id: int, host: str) -> TurnRow:
    if turn := tx.get(TurnRow, (contest_id, host)):
        return turn
    tx.execute(insert_once(tx, TurnRow).values(contest_id=contest_id, host=host))
    return tx.get_one(TurnRow, (contest_id, host))


def faulted_turns(tx: Transaction) -> Sequence[TurnRow]:
    """Of running experiments."""
    running = select(ContestRow.id).join(ExperimentRow).where(ExperimentRow.state == "running")
    query = select(TurnRow).where(TurnRow.contest_id.in_(running), TurnRow.faults_in_a_row > 0)
    return tx.scalars(query).all()


def note_preparation(tx: Transaction, host: str, answer: Preparation) -> None:
    row = PreparationRow(
        config_id=answer.config_id, host=host, refusal=answer.refusal, answer=answer
    )
    tx.merge(row)


def preparations(
    tx: Transaction, contest_id: int, host: str | None = None
) -> dict[int, dict[str, PreparationRow]]:
    """By config, then by host. Where a config is ready, other hosts' successes are left out."""
    found: dict[int, dict[str, PreparationRow]] = {}
    for row in tx.scalars(_PREPARATIONS, {"contest_id": contest_id, "host": host}):
        found.setdefault(row.config_id, {})[row.host] = row
    return found


def hosts_ready_for(tx: Transaction, config_ids: Collection[int]) -> frozenset[str]:
    """Those that have prepared all of them."""
    ready = PreparationRow.config_id.in_(config_ids), PreparationRow.refusal.is_(None)
    by_host = select(PreparationRow.host).where(*ready).group_by(PreparationRow.host)
    return frozenset(tx.scalars(by_host.having(func.count() == len(config_ids))))


def forgive(tx: Transaction, contest_ids: Sequence[int]) -> None:
    """Let every host try again, at once, what it refused or failed at."""
    own = select(ConfigRow.id).where(ConfigRow.contest_id.in_(contest_ids))
    refusals = PreparationRow.config_id.in_(own), PreparationRow.refusal.is_not(None)
    tx.execute(delete(PreparationRow).where(*refusals))
    cleared = {"faults_in_a_row": 0, "fault": None, "retry_at": None}
    tx.execute(update(TurnRow).where(TurnRow.contest_id.in_(contest_ids)).values(cleared))
    # Last and in order, as the scheduler does, so that neither can wait for the other in a ring.
    for contest_id in sorted(contest_ids):
        contests.touch(tx, contest_id)


def _age(job: JobRow) -> timedelta:
    if job.boot_id != _boot_id():
        return now() - job.started_at
    return timedelta(seconds=time.clock_gettime(time.CLOCK_BOOTTIME) - job.uptime_s)


@cache
def _boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
