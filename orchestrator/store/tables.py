"""The tables of experiments, down to their attempts. migrations/ holds the same schema.

The database holds the invariants: attempts, measurements and rulings are append-only, by triggers.
"""

from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    ForeignKey,
    Index,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from agents.protocol.attempt import CanaryAnswer, Cause, Setting
from agents.protocol.config import Config, Prepared
from agents.protocol.devices import Device, Telemetry
from orchestrator.decide.evidence import Duel, Extension, Phase, Task
from orchestrator.decide.loops import OPENING_ROUNDS
from orchestrator.model.lanes import LaneFields
from orchestrator.model.plan import Plan, PointOrigin
from orchestrator.model.proposals import ConfigOrigin, Proposal, Role
from orchestrator.model.reasons import Loss
from orchestrator.store.columns import Document, Prose, Row, one_of, unique_where

ExperimentState = Literal[
    "queued",  # no agent has seen it
    "running",  # placed on devices; also while it waits for `paddock resume`
    "done",
    "failed",  # no config gave a measurement, or no device matched
    "cancelled",
]
Heat = Literal[
    "cooled",  # each trial follows a cool-down, and one that throttles does not count
    "too_hot",  # that gave no answer, so a sustained contest has taken its place
    "sustained",  # each trial is timed heat-soaked
]
RecordState = Literal[
    "current",  # holds its lane
    "superseded",  # beaten; comes back if its successor is retracted
    "retracted",
    "stale",  # it could not run when it was challenged; `recheck` lets it compete again
]
RulingKind = Literal[
    "superseded",  # a rerun replaced this measurement
    "invalid",  # its samples can't count
    "lost",  # the attempt was cut off, through no fault of its config
]

NAME_PREFIXES: dict[Role, str] = {"holder": "record:", "reference": "reference:"}


def now() -> datetime:
    return datetime.now(UTC)


class ExperimentRow(Row):
    __tablename__ = "experiments"
    __table_args__ = (one_of("state", "queued", "running", "done", "failed", "cancelled"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    state: Mapped[ExperimentState] = mapped_column(default="queued", index=True)
    error: Mapped[str | None] = mapped_column(Prose)
    spec_path: Mapped[str] = mapped_column(Prose)
    spec_text: Mapped[str] = mapped_column(Prose)
    plan: Mapped[Plan] = mapped_column(Document(Plan))
    paddock_version: Mapped[str]
    submitted_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]


class ContestRow(Row):
    """An experiment on one model of card."""

    __tablename__ = "contests"

    id: Mapped[int] = mapped_column(primary_key=True)
    experiment_id: Mapped[str] = mapped_column(ForeignKey("experiments.id"), index=True)
    device: Mapped[Device] = mapped_column(Document(Device))
    device_ids: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    concluded_at: Mapped[datetime | None]
    heat: Mapped[Heat] = mapped_column(default="cooled", server_default="cooled")
    opening_rounds: Mapped[int] = mapped_column(default=OPENING_ROUNDS, server_default="3")
    """See decide/loops.py. A contest that concluded before schema 0006 had no other rounds."""
    version: Mapped[int] = mapped_column(default=0, server_default="0")
    """It rises with every change that bears on what the contest runs next."""
    extensions: Mapped[tuple[Extension, ...]] = mapped_column(
        Document(tuple[Extension, ...]), default=(), server_default="[]"
    )


class ConfigRow(Row):
    """These rows, and not the plan, say what a contest runs. More may be added while it does."""

    __tablename__ = "configs"
    __table_args__ = (UniqueConstraint("contest_id", "name"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    name: Mapped[str]
    baseline: Mapped[str | None]
    """By name. One that was brought in has none."""
    config: Mapped[Config] = mapped_column(Document(Config))
    prepared: Mapped[Prepared | None] = mapped_column(Document(Prepared))
    fingerprint: Mapped[str | None] = mapped_column(index=True)
    refusal: Mapped[str | None] = mapped_column(Prose)
    is_gone: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Every host's refusal will last."""
    role: Mapped[Role] = mapped_column(server_default="challenger")
    points: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]), server_default="[]")
    """That it was proposed for. A holder runs at those where it is entered to defend a lane."""
    origin: Mapped[ConfigOrigin] = mapped_column(Document(ConfigOrigin), server_default="{}")
    first_round: Mapped[int] = mapped_column(default=0, server_default="0")
    """How many rounds the contest had when this was proposed."""

    @property
    def is_brought_in(self) -> bool:
        return self.role in ("holder", "reference")

    @property
    def own_name(self) -> str:
        """As its own experiment called it."""
        return self.name.removeprefix(NAME_PREFIXES.get(self.role, ""))

    @property
    def model_label(self) -> str | None:
        return self.prepared.model.label if self.prepared else None

    @property
    def proposal(self) -> Proposal:
        assert self.baseline  # One that was brought in was never proposed.
        return Proposal(**{name: getattr(self, name) for name in Proposal.model_fields})


class LaneRow(Row):
    __tablename__ = "lanes"

    id: Mapped[str] = mapped_column(primary_key=True)
    fields: Mapped[LaneFields] = mapped_column(Document(LaneFields))


class EntryRow(Row):
    """The lane that a config competes in at one point."""

    __tablename__ = "entries"

    config_id: Mapped[int] = mapped_column(ForeignKey("configs.id"), primary_key=True)
    point: Mapped[str] = mapped_column(primary_key=True)
    lane_id: Mapped[str] = mapped_column(ForeignKey("lanes.id"), index=True)
    origin: Mapped[PointOrigin] = mapped_column(Document(PointOrigin), server_default="{}")
    """Of the point, so that a leaderboard need read no plan."""


class RoundRow(Row):
    __tablename__ = "rounds"
    __table_args__ = (UniqueConstraint("contest_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    number: Mapped[int]
    phase: Mapped[Phase]
    device_ids: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    lanes: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    duels: Mapped[tuple[Duel, ...]] = mapped_column(Document(tuple[Duel, ...]))
    tasks: Mapped[tuple[Task, ...]] = mapped_column(Document(tuple[Task, ...]), server_default="[]")


class TrialRow(Row):
    __tablename__ = "trials"
    __table_args__ = (UniqueConstraint("round_id", "config_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    config_id: Mapped[int] = mapped_column(ForeignKey("configs.id"), index=True)
    position: Mapped[int]


class AssignmentRow(Row):
    """An attempt that was asked for. It is pending until an attempt with its id arrives."""

    __tablename__ = "assignments"

    id: Mapped[str] = mapped_column(primary_key=True)
    trial_id: Mapped[int] = mapped_column(ForeignKey("trials.id"), index=True)
    position: Mapped[int]
    """Its place in the round's running order; reruns come after the trials."""
    rerun_of: Mapped[str | None] = mapped_column(ForeignKey("assignments.id"))
    rerun_reason: Mapped[str | None] = mapped_column(Prose)
    by_hand: Mapped[bool] = mapped_column(default=False, server_default=false())
    """A user asked for this rerun."""


class AttemptRow(Row):
    __tablename__ = "attempts"
    __table_args__ = (
        one_of("outcome", "ok", "rejected", "failed"),
        Index(None, "device_id", "started_at"),
    )

    id: Mapped[str] = mapped_column(ForeignKey("assignments.id"), primary_key=True)
    device_id: Mapped[str] = mapped_column(ForeignKey("devices.id"))
    outcome: Mapped[Literal["ok", "rejected", "failed"]]
    cause: Mapped[Cause | None]
    reason: Mapped[str | None] = mapped_column(Prose)
    started_at: Mapped[datetime]
    duration_s: Mapped[float]
    peak_memory_bytes: Mapped[int | None] = mapped_column(BigInteger)
    canary: Mapped[tuple[CanaryAnswer, ...]] = mapped_column(Document(tuple[CanaryAnswer, ...]))
    setting: Mapped[Setting] = mapped_column(Document(Setting), deferred=True)
    telemetry: Mapped[Telemetry] = mapped_column(Document(Telemetry), deferred=True)
    log: Mapped[str] = mapped_column(Prose, deferred=True)
    slowed_by_heat: Mapped[bool] = mapped_column(server_default=false())
    killed: Mapped[bool] = mapped_column(server_default=false())


class MeasurementRow(Row):
    __tablename__ = "measurements"
    __table_args__ = (UniqueConstraint("attempt_id", "point"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"))
    point: Mapped[str]
    peak_memory_bytes: Mapped[int | None] = mapped_column(BigInteger)
    """None where one server took all of an attempt's points, as it did before schema 0006."""


class RulingRow(Row):
    __tablename__ = "rulings"
    __table_args__ = (
        one_of("kind", "superseded", "invalid", "lost"),
        CheckConstraint("(kind = 'lost') = (measurement_id IS NULL)", name="subject"),
        UniqueConstraint("measurement_id", "kind"),
        unique_where("lost_only_once", "attempt_id", "kind = 'lost'"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    # An assignment, since an attempt can be ruled lost before its result arrives.
    attempt_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"), index=True)
    measurement_id: Mapped[int | None] = mapped_column(ForeignKey("measurements.id"))
    kind: Mapped[RulingKind]
    reason: Mapped[str] = mapped_column(Prose)
    by_attempt_id: Mapped[str | None] = mapped_column(ForeignKey("attempts.id"))
    is_dip: Mapped[bool] = mapped_column(default=False)
    """Superseded for being slow, which counts against the card."""
    ruled_at: Mapped[datetime] = mapped_column(default=now)
    loss: Mapped[Loss | None]
    """For an attempt that is lost because the scheduler gave it up."""
