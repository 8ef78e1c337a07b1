"""The tables of decisions, which are append-only by triggers, and of records."""

from datetime import datetime

from sqlalchemy import (
    ForeignKey,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from agents.protocol.config import Prepared, Survey
from agents.protocol.devices import Device
from agents.system.frozen import Frozen
from orchestrator.decide.steps import Output, Verdict
from orchestrator.model.plan import Policy
from orchestrator.store.columns import Document, Prose, Row, one_of, unique_where
from orchestrator.store.tables import RecordState, now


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
    barred: Mapped[bool] = mapped_column(server_default=false())


class LastRun(Frozen):
    """A record's latest defence or recheck. Its figure describes, and replaces nothing."""

    at: datetime
    experiment: str
    value: float
    low: float | None
    high: float | None
    device: Device
    prepared: Prepared


class RecordRow(Row):
    __tablename__ = "records"
    __table_args__ = (
        one_of("state", "current", "superseded", "retracted", "stale"),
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
    output: Mapped[Output | None] = mapped_column(Document(Output))
    """None until its output has been checked."""
    stale_at: Mapped[datetime | None]
    stale_reason: Mapped[str | None] = mapped_column(Prose)
    last_run: Mapped[LastRun | None] = mapped_column(Document(LastRun))
    survey: Mapped[Survey | None] = mapped_column(Document(Survey))
    """What its host last said of its files, for readers on other machines."""
