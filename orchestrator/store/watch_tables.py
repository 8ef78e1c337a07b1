"""The tables of watches. Anchors and alarms are not stored: `decide.watching` works them out."""

from datetime import datetime

from sqlalchemy import CheckConstraint, ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from orchestrator.decide.watching import Finding, Purpose
from orchestrator.model.plan import Plan
from orchestrator.store.columns import Document, Prose, Row, one_of, unique_where
from orchestrator.store.tables import now

_IS_OPEN = text("finding IS NULL")


class WatchRow(Row):
    __tablename__ = "watches"
    __table_args__ = (unique_where("one_live_watch_per_name", "name", "removed_at IS NULL"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    plan: Mapped[Plan] = mapped_column(Document(Plan))
    """A comparison of the first commit with itself. Each step puts its own two in."""
    every_s: Mapped[float]
    added_at: Mapped[datetime] = mapped_column(default=now)
    removed_at: Mapped[datetime | None]
    newest: Mapped[str]
    """The branch's commit when it was last reached."""
    looked_at: Mapped[datetime] = mapped_column(default=now)
    problem: Mapped[str | None] = mapped_column(Prose)
    """Why the last look failed."""


class WatchStepRow(Row):
    """An experiment that a watch queued for one model of card."""

    __tablename__ = "watch_steps"
    __table_args__ = (
        one_of("purpose", "check", "gain", "recovery", "bisection", "restart"),
        CheckConstraint("(purpose = 'restart') = (experiment_id IS NULL)", name="experiment"),
        UniqueConstraint("watch_id", "card", "number"),
        UniqueConstraint("experiment_id"),
        Index(
            "one_open_step_per_card",
            "watch_id",
            "card",
            unique=True,
            sqlite_where=_IS_OPEN,
            postgresql_where=_IS_OPEN,
        ),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    watch_id: Mapped[str] = mapped_column(ForeignKey("watches.id"))
    card: Mapped[str]
    """As `model.device_groups.label_of` gives it."""
    number: Mapped[int]
    purpose: Mapped[Purpose]
    base: Mapped[str]
    head: Mapped[str]
    title: Mapped[str] = mapped_column(Prose)
    """The head's."""
    experiment_id: Mapped[str | None] = mapped_column(ForeignKey("experiments.id"))
    finding: Mapped[Finding | None] = mapped_column(Document(Finding))
    """None until its experiment has ended."""
    at: Mapped[datetime] = mapped_column(default=now)
    """When it was queued, and then when its finding was written."""
