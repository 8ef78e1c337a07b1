"""Jobs, what each contest has had of each host, and what each host can run."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from sqlalchemy import delete, select, update

from agents.contract import Preparation
from orchestrator.store import devices
from orchestrator.store.cluster_tables import JobEnd, JobRow, PreparationRow, TurnRow
from orchestrator.store.database import Transaction, insert_once
from orchestrator.store.ids import new_id
from orchestrator.store.tables import AssignmentRow, ConfigRow, ContestRow, ExperimentRow, now

_LIVE = select(JobRow).where(JobRow.ended_at.is_(None))


def add(
    tx: Transaction, contest_id: int, round_id: int | None, host: str, device_ids: Sequence[str]
) -> JobRow:
    """A round's job leases its cards. Indexes refuse a second job for the round, or the card."""
    of_round = select(JobRow).where(JobRow.round_id == round_id).order_by(JobRow.started_at.desc())
    earlier = tx.scalars(of_round.limit(1)).first() if round_id is not None else None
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
    job.ended_at, job.ending, job.fault, job.activity = now(), ending, fault, None
    turn = turn_of(tx, job.contest_id, job.host)
    if job.round_id is not None:
        devices.release(tx, job.device_ids)
        turn.rounds += 1
        turn.busy_s += max(0.0, _age(job).total_seconds())
    tx.flush()
    return turn


def live(tx: Transaction) -> Sequence[JobRow]:
    return tx.scalars(_LIVE).all()


def live_in(tx: Transaction, contest_id: int) -> Sequence[JobRow]:
    return tx.scalars(_LIVE.where(JobRow.contest_id == contest_id)).all()


def live_on(tx: Transaction, host: str) -> list[tuple[JobRow, bool]]:
    """Each with whether its contest still wants it."""
    is_open = (ExperimentRow.state == "running") & ContestRow.concluded_at.is_(None)
    rows = tx.execute(
        _LIVE.add_columns(is_open)
        .join(ContestRow, ContestRow.id == JobRow.contest_id)
        .join(ExperimentRow, ExperimentRow.id == ContestRow.experiment_id)
        .where(JobRow.host == host)
    )
    return [(job, bool(is_wanted)) for job, is_wanted in rows]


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
    tx.execute(insert_once(tx, TurnRow).values(contest_id=contest_id, host=host))
    return tx.get_one(TurnRow, (contest_id, host))


def turns_of_running(tx: Transaction) -> Sequence[TurnRow]:
    query = select(TurnRow).join(ContestRow).join(ExperimentRow)
    return tx.scalars(query.where(ExperimentRow.state == "running")).all()


def note_preparation(tx: Transaction, host: str, answer: Preparation) -> None:
    row = PreparationRow(
        config_id=answer.config_id, host=host, refusal=answer.refusal, answer=answer
    )
    tx.merge(row)


def preparations(tx: Transaction, contest_id: int) -> dict[int, dict[str, PreparationRow]]:
    """By config, then by host."""
    found: dict[int, dict[str, PreparationRow]] = {}
    query = select(PreparationRow).join(ConfigRow).where(ConfigRow.contest_id == contest_id)
    for row in tx.scalars(query.order_by(PreparationRow.host)):
        found.setdefault(row.config_id, {})[row.host] = row
    return found


def forgive(tx: Transaction, contest_id: int) -> None:
    """Let every host try again, at once, what it refused or failed at."""
    own = select(ConfigRow.id).where(ConfigRow.contest_id == contest_id)
    refusals = PreparationRow.config_id.in_(own), PreparationRow.refusal.is_not(None)
    tx.execute(delete(PreparationRow).where(*refusals))
    cleared = {"faults_in_a_row": 0, "fault": None, "retry_at": None}
    tx.execute(update(TurnRow).where(TurnRow.contest_id == contest_id).values(cleared))


def _age(job: JobRow) -> timedelta:
    if job.boot_id != _boot_id():
        return now() - job.started_at
    return timedelta(seconds=time.clock_gettime(time.CLOCK_BOOTTIME) - job.uptime_s)


@cache
def _boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
