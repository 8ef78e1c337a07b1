"""What the studies measure beside speed."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # Plain ADD COLUMN, since rebuilding the table would drop its triggers.
    for column in (
        sa.Column("tool", sa.Text(), nullable=False, server_default="llama-server"),
        sa.Column("problem_id", sa.Text(), nullable=True),
        sa.Column("copied_share", sa.Double(), nullable=True),
        sa.Column("looped", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("wave", sa.Integer(), nullable=True),
    ):
        op.add_column("samples", column)
    _create_replies(
        "answers",
        sa.Column("problem_id", sa.Text(), nullable=False),
        sa.Column("correct", sa.Boolean(), nullable=True),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("finished", sa.Boolean(), nullable=False),
        sa.Column("copied_share", sa.Double(), nullable=True),
        sa.Column("looped", sa.Boolean(), nullable=False),
    )
    _create_replies(
        "transcripts",
        sa.Column("problem_id", sa.Text(), nullable=True),
        sa.Column("token_ids", sa.JSON(), nullable=False),
        sa.Column("rivals", sa.JSON(), nullable=False),
    )


def _create_replies(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("attempt_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("point", sa.Text(), nullable=False),
        sa.Column("prompt_class", sa.Text(), nullable=False),
        sa.Column("prompt_sha256", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(
            ["attempt_id"], ["attempts.id"], name=op.f(f"fk_{table}_attempt_id")
        ),
        sa.PrimaryKeyConstraint("attempt_id", "position", name=op.f(f"pk_{table}")),
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            f"CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE ON {table} "
            "FOR EACH ROW EXECUTE FUNCTION refuse_change()"
        )
        return
    for change in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER {table}_no_{change} BEFORE {change.upper()} ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        )
