"""The tables of hosts, their devices, and who holds them."""

from datetime import datetime
from typing import Literal

from sqlalchemy import BigInteger, CheckConstraint, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from agents.protocol.devices import Device
from agents.protocol.orders import Preparation, TrialScope
from agents.system.progress import Activity
from orchestrator.store.columns import Document, Prose, Row, one_of, unique_where
from orchestrator.store.tables import now

JobEnd = Literal[
    "done",  # the agent saw it through, or stopped it as asked
    "fault",  # the host could not go on
    "card_failed",  # likewise, because the card did not answer
    "gone",  # its host came back without it
    "expired",  # its host stayed silent, and the round went to another card
]
_LIVE = text("ended_at IS NULL")


class LeaderRow(Row):
    """The one scheduler that may act. Each of its writes is conditional on the term."""

    __tablename__ = "seat"
    __table_args__ = (CheckConstraint("id = 1", name="only_one"),)

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    store_id: Mapped[str]
    """Names this store's spool on every host."""
    term: Mapped[int] = mapped_column(BigInteger)
    place: Mapped[str | None]
    """The leader's machine and lock file. None while there is no leader."""
    head_address: Mapped[str | None]
    experiment_id: Mapped[str | None]
    """The only one that a `paddock run` drives. None for a head."""
    seen_at: Mapped[datetime]


class HostRow(Row):
    __tablename__ = "hosts"

    name: Mapped[str] = mapped_column(primary_key=True)
    machine_id: Mapped[str | None]
    """Tells two machines of one name apart. Empty once the machine has said that it leaves."""
    device_ids: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]), default=())
    one_trial_per: Mapped[TrialScope] = mapped_column(default="host")
    is_drained: Mapped[bool] = mapped_column(default=False)
    problem: Mapped[str | None] = mapped_column(Prose)
    """Why the head last turned it away."""
    seen_at: Mapped[datetime | None]

    @property
    def has_left(self) -> bool:
        return self.machine_id == ""


class DeviceRow(Row):
    """A device as it was last seen. Each attempt keeps its own copy."""

    __tablename__ = "devices"

    id: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    description: Mapped[Device] = mapped_column(Document(Device))
    seen_at: Mapped[datetime]
    quarantined_until: Mapped[datetime | None]
    quarantine_reason: Mapped[str | None] = mapped_column(Prose)
    pardoned_at: Mapped[datetime | None]
    """Failures before this no longer count against it."""


class JobRow(Row):
    """A round, or a contest's preparation, handed to a host."""

    __tablename__ = "jobs"
    __table_args__ = (
        one_of("ending", "done", "fault", "card_failed", "gone", "expired"),
        unique_where("one_live_job_per_round", "round_id", "ended_at IS NULL"),
        Index("live_jobs", "host", sqlite_where=_LIVE, postgresql_where=_LIVE),
        Index(None, "host", "started_at"),
        Index(None, "round_id"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    round_id: Mapped[int | None] = mapped_column(ForeignKey("rounds.id"))
    host: Mapped[str] = mapped_column(ForeignKey("hosts.name"))
    device_ids: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    activity: Mapped[Activity | None] = mapped_column(Document(Activity))
    started_at: Mapped[datetime]
    boot_id: Mapped[str]
    uptime_s: Mapped[float]
    """The scheduler's machine at that moment, by a clock that nobody sets."""
    ended_at: Mapped[datetime | None]
    ending: Mapped[JobEnd | None]
    fault: Mapped[str | None] = mapped_column(Prose)
    in_flight: Mapped[str | None] = mapped_column(ForeignKey("assignments.id"), index=True)
    """The attempt that was next to arrive when the job expired."""


class TurnRow(Row):
    """What a contest has had of a host. It orders the queue, and sets the pause after faults."""

    __tablename__ = "turns"

    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), primary_key=True)
    host: Mapped[str] = mapped_column(ForeignKey("hosts.name"), primary_key=True)
    rounds: Mapped[int] = mapped_column(default=0)
    busy_s: Mapped[float] = mapped_column(default=0.0)
    faults_in_a_row: Mapped[int] = mapped_column(default=0)
    fault: Mapped[str | None] = mapped_column(Prose)
    retry_at: Mapped[datetime | None]


class PreparationRow(Row):
    """Whether a host can run a config. Each host builds and fetches for itself."""

    __tablename__ = "preparations"

    config_id: Mapped[int] = mapped_column(ForeignKey("configs.id"), primary_key=True)
    host: Mapped[str] = mapped_column(ForeignKey("hosts.name"), primary_key=True)
    refusal: Mapped[str | None] = mapped_column(Prose)
    answer: Mapped[Preparation] = mapped_column(Document(Preparation), deferred=True)


class LeaseRow(Row):
    """A card, held for a job. It lasts as long as its host keeps answering the scheduler."""

    __tablename__ = "leases"
    __table_args__ = (unique_where("one_live_lease_per_card", "device_id", "released_at IS NULL"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    device_id: Mapped[str] = mapped_column(ForeignKey("devices.id"))
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    taken_at: Mapped[datetime] = mapped_column(default=now)
    released_at: Mapped[datetime | None]
