"""The tables. The database holds the invariants; migrations/ holds the same schema.

Attempts and all that they hold, rulings and decisions are append-only, by triggers.
"""

from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

from pydantic import JsonValue
from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Double,
    ForeignKey,
    Index,
    MetaData,
    Text,
    UniqueConstraint,
    false,
    text,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from agents.contract import CanaryAnswer, Cause, Config, Prepared, Rivals, Setting, Tool
from agents.devices.device import Device
from agents.devices.telemetry import Telemetry
from orchestrator.decide.evidence import Duel, Phase, Policy
from orchestrator.decide.identity import LaneFields
from orchestrator.decide.steps import Verdict
from orchestrator.spec.plan import Plan
from orchestrator.store.columns import Document, Moment, Prose

ExperimentState = Literal[
    "queued",  # no agent has seen it
    "running",  # placed on devices; also while it waits for `paddock resume`
    "done",
    "failed",  # no config gave a measurement, or no device matched
    "cancelled",
]
RecordState = Literal[
    "current",  # holds its lane
    "superseded",  # beaten; comes back if its successor is retracted
    "retracted",
]
RulingKind = Literal[
    "superseded",  # a rerun replaced this measurement
    "invalid",  # its samples can't count
    "lost",  # the attempt was cut off, through no fault of its config
]


def now() -> datetime:
    return datetime.now(UTC)


def one_of(column: str, *values: str) -> CheckConstraint:
    return CheckConstraint(f"{column} IN ({', '.join(map(repr, values))})", name=column)


def unique_where(name: str, column: str, condition: str) -> Index:
    where = text(condition)
    return Index(name, column, unique=True, sqlite_where=where, postgresql_where=where)


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        datetime: Moment,
        Literal: Text,
    }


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


class ConfigRow(Row):
    __tablename__ = "configs"
    __table_args__ = (UniqueConstraint("contest_id", "name"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    name: Mapped[str]
    baseline: Mapped[str | None]
    """The name of its baseline. None for a record holder brought in as an opponent."""
    config: Mapped[Config] = mapped_column(Document(Config))
    prepared: Mapped[Prepared | None] = mapped_column(Document(Prepared))
    fingerprint: Mapped[str | None] = mapped_column(index=True)
    refusal: Mapped[str | None] = mapped_column(Prose)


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


class MeasurementRow(Row):
    __tablename__ = "measurements"
    __table_args__ = (UniqueConstraint("attempt_id", "point"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"))
    point: Mapped[str]


class SampleRow(Row):
    """The columns are the fields of `agents.contract.Sample`, which explains them."""

    __tablename__ = "samples"

    measurement_id: Mapped[int] = mapped_column(ForeignKey("measurements.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    prompt_class: Mapped[str] = mapped_column(Prose)
    prompt_sha256: Mapped[str]
    seed: Mapped[int] = mapped_column(BigInteger)
    server_start: Mapped[int]
    started_s: Mapped[float]
    prompt_tokens: Mapped[int]
    cached_tokens: Mapped[int]
    prompt_ms: Mapped[float]
    output_tokens: Mapped[int]
    decode_ms: Mapped[float]
    drafted_tokens: Mapped[int | None]
    accepted_tokens: Mapped[int | None]
    verify_steps: Mapped[int | None]
    stop_type: Mapped[str | None]
    truncated: Mapped[bool]
    ttft_ms: Mapped[float]
    last_token_ms: Mapped[float]
    wall_ms: Mapped[float]
    text: Mapped[str] = mapped_column(Prose)
    token_ids: Mapped[tuple[int, ...]] = mapped_column(Document(tuple[int, ...]))
    timings: Mapped[dict[str, JsonValue]] = mapped_column(Document(dict[str, JsonValue]))
    tool: Mapped[Tool] = mapped_column(server_default="llama-server")
    problem_id: Mapped[str | None] = mapped_column(Prose)
    copied_share: Mapped[float | None]
    looped: Mapped[bool] = mapped_column(server_default=false())
    wave: Mapped[int | None]


class AnswerRow(Row):
    """The columns are the fields of `agents.contract.Answer`."""

    __tablename__ = "answers"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    point: Mapped[str]
    problem_id: Mapped[str] = mapped_column(Prose)
    prompt_class: Mapped[str] = mapped_column(Prose)
    prompt_sha256: Mapped[str]
    correct: Mapped[bool | None]
    output_tokens: Mapped[int]
    finished: Mapped[bool]
    copied_share: Mapped[float | None]
    looped: Mapped[bool]
    text: Mapped[str] = mapped_column(Prose)


class TranscriptRow(Row):
    """The columns are the fields of `agents.contract.Transcript`."""

    __tablename__ = "transcripts"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    point: Mapped[str]
    problem_id: Mapped[str | None] = mapped_column(Prose)
    prompt_class: Mapped[str] = mapped_column(Prose)
    prompt_sha256: Mapped[str]
    text: Mapped[str] = mapped_column(Prose)
    token_ids: Mapped[tuple[int, ...]] = mapped_column(Document(tuple[int, ...]))
    rivals: Mapped[tuple[Rivals, ...]] = mapped_column(Document(tuple[Rivals, ...]))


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


class DecisionRow(Row):
    """A `decide.steps.Standing`. Those decided at the contest's `concluded_at` are in force."""

    __tablename__ = "decisions"

    id: Mapped[int] = mapped_column(primary_key=True)
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    lane_id: Mapped[str] = mapped_column(ForeignKey("lanes.id"))
    config_id: Mapped[int] = mapped_column(ForeignKey("configs.id"))
    verdict: Mapped[Verdict]
    reason: Mapped[str] = mapped_column(Prose)
    value: Mapped[float | None]
    low: Mapped[float | None]
    high: Mapped[float | None]
    figure_attempts: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    opponent: Mapped[str | None]
    gain: Mapped[float | None]
    gain_low: Mapped[float | None]
    gain_high: Mapped[float | None]
    gain_attempts: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    gain_deviation: Mapped[float | None]
    gain_df: Mapped[int]
    confirmed: Mapped[bool]
    unstable: Mapped[bool]
    lane_notes: Mapped[tuple[str, ...]] = mapped_column(Document(tuple[str, ...]))
    policy: Mapped[Policy] = mapped_column(Document(Policy))
    alpha: Mapped[float | None]
    decided_at: Mapped[datetime]


class RecordRow(Row):
    __tablename__ = "records"
    __table_args__ = (
        one_of("state", "current", "superseded", "retracted"),
        unique_where("one_current_record_per_lane", "lane_id", "state = 'current'"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    lane_id: Mapped[str] = mapped_column(ForeignKey("lanes.id"), index=True)
    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"))
    state: Mapped[RecordState]
    supersedes: Mapped[str | None] = mapped_column(ForeignKey("records.id"))
    device: Mapped[Device] = mapped_column(Document(Device))
    """The card that it was set on, with that day's driver, clocks and power limit."""
    set_at: Mapped[datetime] = mapped_column(default=now)
    retracted_at: Mapped[datetime | None]
    retraction: Mapped[str | None] = mapped_column(Prose)
