"""Watches, and the experiments that each has queued. Rounds added to a finished contest."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column(
        "contests", sa.Column("extensions", sa.JSON(), nullable=False, server_default="[]")
    )
    op.create_table(
        "watches",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("plan", sa.JSON(), nullable=False),
        sa.Column("every_s", sa.Double(), nullable=False),
        sa.Column("added_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("removed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("newest", sa.Text(), nullable=False),
        sa.Column("looked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_watches")),
    )
    op.create_table(
        "watch_steps",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("watch_id", sa.Text(), nullable=False),
        sa.Column("card", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("base", sa.Text(), nullable=False),
        sa.Column("head", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("experiment_id", sa.Text(), nullable=True),
        sa.Column("finding", sa.JSON(), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint(
            "purpose IN ('check', 'gain', 'recovery', 'bisection', 'restart')",
            name=op.f("ck_watch_steps_purpose"),
        ),
        sa.CheckConstraint(
            "(purpose = 'restart') = (experiment_id IS NULL)",
            name=op.f("ck_watch_steps_experiment"),
        ),
        sa.ForeignKeyConstraint(["watch_id"], ["watches.id"], name=op.f("fk_watch_steps_watch_id")),
        sa.ForeignKeyConstraint(
            ["experiment_id"], ["experiments.id"], name=op.f("fk_watch_steps_experiment_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_watch_steps")),
        sa.UniqueConstraint(
            "watch_id", "card", "number", name=op.f("uq_watch_steps_watch_id_card_number")
        ),
        sa.UniqueConstraint("experiment_id", name=op.f("uq_watch_steps_experiment_id")),
    )
    for name, table, columns, condition in (
        ("one_live_watch_per_name", "watches", ["name"], "removed_at IS NULL"),
        ("one_open_step_per_card", "watch_steps", ["watch_id", "card"], "finding IS NULL"),
    ):
        where = sa.text(condition)
        op.create_index(
            name, table, columns, unique=True, sqlite_where=where, postgresql_where=where
        )
