"""Records that can't run any more, and what was last seen of those that can."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_STATES = "state IN ('current', 'superseded', 'retracted', 'stale')"


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.drop_constraint(op.f("ck_records_state"), "records")
        op.create_check_constraint(op.f("ck_records_state"), "records", _STATES)
    else:
        _remake_sqlite_records()
    for table, column in (
        ("records", sa.Column("stale_at", sa.DateTime(timezone=True), nullable=True)),
        ("records", sa.Column("stale_reason", sa.Text(), nullable=True)),
        ("records", sa.Column("last_run", sa.JSON(), nullable=True)),
        ("records", sa.Column("survey", sa.JSON(), nullable=True)),
        ("configs", sa.Column("is_gone", sa.Boolean(), nullable=False, server_default=sa.false())),
    ):
        op.add_column(table, column)


def _remake_sqlite_records() -> None:
    """SQLite can't change a constraint. Nothing is renamed, so every view stays as it is."""
    own = "SELECT sql FROM sqlite_master WHERE tbl_name = 'records' AND sql IS NOT NULL"
    table, *indexes = op.get_bind().exec_driver_sql(f"{own} ORDER BY type <> 'table'").scalars()
    op.execute("CREATE TEMPORARY TABLE records_before AS SELECT * FROM records")
    op.execute("DROP TABLE records")
    op.get_bind().exec_driver_sql(table.replace(_STATES.replace(", 'stale'", ""), _STATES))
    op.execute("INSERT INTO records SELECT * FROM records_before")
    op.execute("DROP TABLE records_before")
    for statement in indexes:
        op.get_bind().exec_driver_sql(statement)
