"""The queue, hosts and cards. These models are the JSON of `paddock status`: add to them, only."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePath
from typing import Literal

from pydantic import Field

from agents.protocol.config import Metric
from agents.protocol.devices import Device
from agents.system.frozen import Frozen
from agents.system.progress import Activity
from orchestrator.decide import cards
from orchestrator.model.device_groups import device_groups
from orchestrator.model.metrics import figure
from orchestrator.results.this_host import this_host
from orchestrator.scheduler.fleet import Fleet, answers_lately, read_fleet
from orchestrator.scheduler.leadership import current_leader
from orchestrator.scheduler.waiting import why_waiting
from orchestrator.store import (
    attempts,
    contests,
    decisions,
    devices,
    experiments,
    hosts,
    jobs,
    lane_entries,
)
from orchestrator.store.cluster_tables import HostRow, LeaderRow
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ExperimentRow, ExperimentState


def whether_ended(tx: Transaction, wanted: str) -> tuple[str, bool]:
    """With its whole id."""
    experiment = experiments.find(tx, wanted)
    return experiment.id, experiment.state not in experiments.UNFINISHED


class JobStatus(Frozen):
    experiment: str
    host: str
    device_ids: tuple[str, ...]
    is_round: bool
    """Else it builds and fetches."""
    activity: Activity | None
    since: datetime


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
    """Why nothing is happening to it, or to a part of it, and what to do."""
    priority: int = 0
    jobs: tuple[JobStatus, ...] = ()
    paused: bool = False
    """It is `running`, but no scheduler is at it, as after Ctrl-C."""
    models: tuple[str, ...] = ()
    """Its spec's, with drafters: a file's name, or a repository."""
    verdicts: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The configs that got each verdict, in any lane."""

    @property
    def shown_state(self) -> str:
        return "paused" if self.paused else self.state


class CardStatus(Frozen):
    id: str
    model: str
    keeps_throttling: bool
    host: str | None = None
    device: Device | None = None
    job: JobStatus | None = None
    quarantined_until: datetime | None = None
    quarantine_reason: str | None = None
    slowed_by_heat: bool = False
    """Lately, by its sensors. Dips alone can make it `keeps_throttling`."""

    @property
    def what_to_check(self) -> str:
        """If it keeps throttling."""
        if self.slowed_by_heat:
            return "Check its cooling."
        return "No sensor saw heat, so check what else runs on its host, and its power supply."


class HostStatus(Frozen):
    name: str
    state: Literal["busy", "idle", "draining", "drained", "away"]
    device_ids: tuple[str, ...]
    seen_at: datetime | None
    problem: str | None


class Status(Frozen):
    experiments: tuple[ExperimentStatus, ...] = ()
    cards: tuple[CardStatus, ...] = ()
    hosts: tuple[HostStatus, ...] = ()
    head: str | None = None
    """Its address, while a head's scheduler is up."""


def current_status(tx: Transaction, recent: int = 10, only: str | None = None) -> Status:
    """Unfinished experiments and the `recent` latest; or `only` one, by name or id."""
    rows = [experiments.find(tx, only)] if only else experiments.unfinished_and_recent(tx, recent)
    return status(tx, rows)


def status(tx: Transaction, rows: Sequence[ExperimentRow]) -> Status:
    leader = current_leader(tx)
    fleet = fleet_as_stored(tx, leader)
    running = running_jobs(tx, fleet)
    return Status(
        experiments=tuple(_experiment(tx, row, leader, fleet, running) for row in rows),
        cards=tuple(_card(tx, card, fleet, running) for card in devices.last_seen(tx).values()),
        hosts=tuple(_host(host, fleet, running, leader) for host in fleet.hosts.values()),
        head=leader.head_address if leader else None,
    )


def fleet_as_stored(tx: Transaction, leader: LeaderRow | None) -> Fleet:
    present = [name for name, host in hosts.everyone(tx).items() if leader and answers_lately(host)]
    return read_fleet(tx, present, alone=bool(leader and leader.experiment_id))


def running_jobs(tx: Transaction, fleet: Fleet) -> list[JobStatus]:
    return [
        JobStatus(
            experiment=contests.get(tx, job.contest_id).experiment_id,
            host=job.host,
            device_ids=job.device_ids,
            is_round=job.round_id is not None,
            activity=job.activity,
            since=job.started_at,
        )
        for job in jobs.live(tx)
        if job.host not in fleet.away
    ]


def waiting_of(
    tx: Transaction, row: ExperimentRow, leader: LeaderRow | None, fleet: Fleet
) -> str | None:
    if row.state not in experiments.UNFINISHED:
        return None
    if leader and _serves(leader, row):
        return why_waiting(tx, row, fleet, awaits_cards=leader.experiment_id is None)
    cause = f"the scheduler is busy with {leader.experiment_id}" if leader else "no scheduler is up"
    advice = cards_elsewhere(tx, row, fleet) or f"`paddock resume {row.id}` runs it"
    return f"{cause}; {advice}"


def is_paused(row: ExperimentRow, leader: LeaderRow | None) -> bool:
    return row.state == "running" and not (leader and _serves(leader, row))


def _serves(leader: LeaderRow, row: ExperimentRow) -> bool:
    return leader.experiment_id in (None, row.id)


def cards_elsewhere(tx: Transaction, row: ExperimentRow, fleet: Fleet) -> str | None:
    """`resume` has only this machine's cards. This says what to do if they won't do."""
    known, here = list(fleet.cards.values()), this_host()
    own = [card for card in known if card.host == here]
    if begun := contests.of_experiment(tx, row.id):
        lacking = [
            contest.device.model
            for contest in begun
            if not contest.concluded_at and not any(c.id in contest.device_ids for c in own)
        ]
    else:
        # Where no host has been seen yet, `submit` has just checked this machine's cards.
        lacking = [] if not known or device_groups(row.plan, own) else list(row.plan.devices)
    if not lacking:
        return None
    return (
        f"it needs {', '.join(lacking)}, which this machine was not seen to have. Under `paddock "
        f"up` it runs once a host with that has joined; `paddock cancel {row.id}` drops it"
    )


def _experiment(
    tx: Transaction,
    row: ExperimentRow,
    leader: LeaderRow | None,
    fleet: Fleet,
    running: Sequence[JobStatus],
) -> ExperimentStatus:
    timeline = experiments.timeline(tx, row.id)
    verdicts: dict[str, tuple[str, ...]] = {}
    for verdict, config in decisions.verdicts_of(tx, row.id):
        verdicts[verdict] = (*verdicts.get(verdict, ()), config)
    models = row.plan.models.values()
    return ExperimentStatus(
        id=row.id,
        name=row.name,
        state=row.state,
        attempts=len(timeline),
        device_time_s=sum(seconds for _, seconds in timeline),
        submitted_at=row.submitted_at,
        finished_at=row.finished_at,
        error=row.error,
        waiting=waiting_of(tx, row, leader, fleet),
        priority=0 if row.plan.watch else row.plan.priority,
        jobs=tuple(job for job in running if job.experiment == row.id),
        paused=is_paused(row, leader),
        models=tuple(dict.fromkeys(m.hf or PurePath(m.path or "").stem for m in models)),
        verdicts=verdicts,
    )


def _card(tx: Transaction, card: Device, fleet: Fleet, running: Sequence[JobStatus]) -> CardStatus:
    until, reason = fleet.quarantines.get(card.id, (None, None))
    return CardStatus(
        id=card.id,
        model=card.model,
        keeps_throttling=cards.keeps_throttling(
            devices.recently_disturbed(tx, card.id, cards.WINDOW)
        ),
        host=card.host,
        device=card,
        job=next((job for job in running if card.id in job.device_ids), None),
        quarantined_until=until,
        quarantine_reason=reason,
        slowed_by_heat=devices.recently_hot(tx, card.id, cards.WINDOW),
    )


def _host(
    host: HostRow, fleet: Fleet, running: Sequence[JobStatus], leader: LeaderRow | None
) -> HostStatus:
    # With no head to hear it, the machine that answers this question is plainly here.
    has_head = bool(leader and leader.head_address)
    is_away = host.name in fleet.away and (has_head or host.name != this_host())
    is_busy = any(job.host == host.name for job in running)
    state: Literal["busy", "idle", "draining", "drained", "away"]
    if host.is_drained:
        state = "draining" if is_busy else "drained"
    else:
        state = "away" if is_away else "busy" if is_busy else "idle"
    return HostStatus(
        name=host.name,
        state=state,
        device_ids=host.device_ids,
        seen_at=host.seen_at,
        problem=host.problem,
    )


class FinishedAttempt(Frozen):
    id: str
    label: str
    outcome: str
    reason: str | None
    metric: Metric | None
    value: float | None


class ExperimentProgress(Frozen):
    state: ExperimentState
    waiting: str | None
    jobs: tuple[JobStatus, ...]
    attempts: tuple[FinishedAttempt, ...]
    entries: int = 0
    """Of its configs in lanes. It rises as they are prepared."""


def progress_of(tx: Transaction, experiment_id: str, seen: frozenset[str]) -> ExperimentProgress:
    """With the attempts that are not among those `seen`."""
    row, leader = experiments.get(tx, experiment_id), current_leader(tx)
    fleet = fleet_as_stored(tx, leader)
    finished = []
    for attempt, round_, config in experiments.arrivals(tx, experiment_id):
        if attempt.id in seen:
            continue
        first = next(iter(attempts.measurements_in_full(tx, attempt.id)), None)
        metric = row.plan.point(first.point).metric if first else None
        finished.append(
            FinishedAttempt(
                id=attempt.id,
                label=f"{attempt.setting.devices[0].host}: round {round_ + 1}, {config}",
                outcome=attempt.outcome,
                reason=attempt.reason,
                metric=metric,
                value=figure(metric, first.samples) if metric and first else None,
            )
        )
    return ExperimentProgress(
        state=row.state,
        waiting=waiting_of(tx, row, leader, fleet),
        jobs=tuple(job for job in running_jobs(tx, fleet) if job.experiment == experiment_id),
        attempts=tuple(finished),
        entries=lane_entries.count(tx, experiment_id),
    )
