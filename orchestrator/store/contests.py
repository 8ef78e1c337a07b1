"""Contests, their configs, and the lanes that these compete in."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import bindparam, exists, func, select, update

from agents.protocol.config import Config
from agents.protocol.devices import Device
from agents.system.keyring import with_marks
from orchestrator.model.lanes import LaneFields
from orchestrator.model.plan import PointOrigin
from orchestrator.model.proposals import ConfigOrigin, Proposal, Role
from orchestrator.store.cluster_tables import TurnRow
from orchestrator.store.database import Transaction
from orchestrator.store.record_tables import DecisionRow
from orchestrator.store.statements import insert_once
from orchestrator.store.tables import (
    AssignmentRow,
    AttemptRow,
    ConfigRow,
    ContestRow,
    EntryRow,
    ExperimentRow,
    LaneRow,
    RoundRow,
    TrialRow,
    now,
)

_ONE = select(ContestRow).where(ContestRow.id == bindparam("id"))
_SIBLINGS = select(func.count()).where(ContestRow.experiment_id == bindparam("experiment_id"))


_OPEN_VERSIONS = (
    select(ContestRow.id, ContestRow.experiment_id, ContestRow.version)
    .join(ExperimentRow)
    .where(ExperimentRow.state == "running", ContestRow.concluded_at.is_(None))
)
_TOUCH = (
    update(ContestRow)
    .where(ContestRow.id == bindparam("contest_id"))
    .values(version=ContestRow.version + 1)
    .returning(ContestRow.id, ContestRow.experiment_id, ContestRow.version)
)

_SHARES = (
    select(ContestRow.id, ContestRow.experiment_id, ContestRow.device_ids, ContestRow.concluded_at)
    .add_columns(func.sum(TurnRow.rounds), func.sum(TurnRow.busy_s))
    .join(ExperimentRow)
    .outerjoin(TurnRow)
    .where(ExperimentRow.id.in_(bindparam("experiment_ids", expanding=True)))
    .where(ExperimentRow.state == "running")
    .group_by(ContestRow.id)
)
_OF_CONTEST = (
    select(ConfigRow).where(ConfigRow.contest_id == bindparam("contest_id")).order_by(ConfigRow.id)
)


class Version(NamedTuple):
    contest_id: int
    experiment_id: str
    number: int


@dataclass(frozen=True)
class OpenContest:
    id: int
    experiment_id: str
    device_ids: frozenset[str]


@dataclass(frozen=True)
class Share:
    """What a contest has had of all hosts."""

    experiment_id: str
    contest: OpenContest | None
    """None once it has concluded."""
    rounds: int
    busy_s: float


def add(tx: Transaction, experiment_id: str, devices: Sequence[Device]) -> ContestRow:
    ids = tuple(device.id for device in devices)
    row = ContestRow(experiment_id=experiment_id, device=devices[0], device_ids=ids)
    tx.add(row)
    tx.flush()
    return row


def continue_sustained(tx: Transaction, contest: ContestRow) -> ContestRow:
    """End a contest undecided, and begin another on its cards."""
    contest.heat, contest.concluded_at = "too_hot", now()
    same = {name: getattr(contest, name) for name in ("experiment_id", "device", "device_ids")}
    row = ContestRow(**same, heat="sustained")
    tx.add(row)
    tx.flush()
    return row


def get(tx: Transaction, contest_id: int) -> ContestRow:
    return tx.scalars(_ONE, {"id": contest_id}).one()


def of_experiment(tx: Transaction, experiment_id: str) -> Sequence[ContestRow]:
    query = select(ContestRow).where(ContestRow.experiment_id == experiment_id)
    return tx.scalars(query.order_by(ContestRow.id)).all()


def latest(tx: Transaction, count: int) -> Sequence[ContestRow]:
    return tx.scalars(select(ContestRow).order_by(ContestRow.id.desc()).limit(count)).all()


def add_configs(
    tx: Transaction, contest_id: int, proposals: Iterable[Proposal], first_round: int = 0
) -> list[ConfigRow]:
    rows = [
        ConfigRow(
            **dict(with_marks(proposal)),
            contest_id=contest_id,
            role=proposal.role,
            first_round=first_round,
        )
        for proposal in proposals
    ]
    tx.add_all(rows)
    tx.flush()
    return rows


def bring_in(
    tx: Transaction, contest_id: int, role: Role, name: str, config: Config, fingerprint: str | None
) -> ConfigRow:
    """A config of another experiment."""
    row = ConfigRow(
        contest_id=contest_id,
        role=role,
        name=name,
        config=config,
        fingerprint=fingerprint,
        points=(),
        origin=ConfigOrigin(),
    )
    tx.add(row)
    tx.flush()
    return row


def get_config(tx: Transaction, config_id: int) -> ConfigRow:
    return tx.get_one(ConfigRow, config_id)


def enter(
    tx: Transaction, config_id: int, point: str, origin: PointOrigin, lane: LaneFields
) -> None:
    tx.execute(insert_once(tx, LaneRow).values(id=lane.id, fields=lane))
    entry = {"config_id": config_id, "point": point, "origin": origin, "lane_id": lane.id}
    tx.execute(insert_once(tx, EntryRow).values(entry))


def has_siblings(tx: Transaction, contest: ContestRow) -> bool:
    return tx.scalars(_SIBLINGS, {"experiment_id": contest.experiment_id}).one() > 1


def lanes_elsewhere(tx: Transaction, contest: ContestRow) -> int:
    """How many lanes the experiment has on other models of card.

    A contest whose host is still building is taken to have as many as this one.
    """
    rows = tx.execute(
        select(ContestRow.id, ContestRow.concluded_at, func.count(EntryRow.lane_id.distinct()))
        .select_from(ContestRow)
        .join(ConfigRow)
        .outerjoin(EntryRow)
        .where(ContestRow.experiment_id == contest.experiment_id)
        .group_by(ContestRow.id, ContestRow.concluded_at)
    ).all()
    own = next((lanes for other, _, lanes in rows if other == contest.id), 0)
    return sum(
        lanes or (0 if concluded_at else own)
        for other, concluded_at, lanes in rows
        if other != contest.id
    )


def reopen(tx: Transaction, contest: ContestRow, *, prepare_again: bool) -> None:
    contest.concluded_at = None
    touch(tx, contest.id)
    if prepare_again:
        refused = ConfigRow.contest_id == contest.id, ConfigRow.refusal.is_not(None)
        tx.execute(
            update(ConfigRow).where(*refused).values(refusal=None, prepared=None, is_gone=False)
        )


def open_versions(tx: Transaction) -> list[Version]:
    return list(map(Version._make, tx.execute(_OPEN_VERSIONS)))


def touch(tx: Transaction, contest_id: int) -> Version:
    """Raise its version, so that a scheduler drops what it had worked out about it."""
    return Version._make(tx.connection().execute(_TOUCH, {"contest_id": contest_id}).one())


def shares(tx: Transaction, experiment_ids: Collection[str]) -> list[Share]:
    """Of each contest of those experiments that are running."""
    rows = tx.execute(_SHARES, {"experiment_ids": list(experiment_ids)})
    return [
        Share(
            owner, None if ended else OpenContest(i, owner, frozenset(cards)), rounds or 0, s or 0
        )
        for i, owner, cards, ended, rounds, s in rows
    ]


def progress_of(tx: Transaction, contest_id: int) -> tuple[bool, int]:
    """Whether its configs are all prepared, and how many rounds it has begun."""
    waiting = exists().where(
        ConfigRow.contest_id == contest_id,
        ConfigRow.prepared.is_(None),
        ConfigRow.refusal.is_(None),
    )
    begun = select(func.count()).where(RoundRow.contest_id == contest_id)
    return not tx.scalar(select(waiting)), tx.scalars(begun).one()


def has_decided(tx: Transaction, experiment_id: str) -> bool:
    own = DecisionRow.contest_id == ContestRow.id, ContestRow.experiment_id == experiment_id
    return bool(tx.scalar(select(exists().where(*own))))


def configs_of(tx: Transaction, contest_id: int) -> Sequence[ConfigRow]:
    return tx.scalars(_OF_CONTEST, {"contest_id": contest_id}).all()


def configs_of_attempts(tx: Transaction, start_of_id: str) -> list[tuple[str, ConfigRow]]:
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
