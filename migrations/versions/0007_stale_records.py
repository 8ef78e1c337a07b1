"""Records that can't run any more, and what was last seen of those that can."""

import re

import sqlalchemy as sa
from alembic import op
from alembic.script import ScriptDirectory

revision = "0007"
down_revision = "0006"

_STATES = "state IN ('current', 'superseded', 'retracted', 'stale')"
# As orchestrator/reports/record_fates.py has it.
_VIEW_CHANGES = {
    "AS sustained": "AS sustained, r.stale_at, r.stale_reason",
    "d.verdict, d.reason, d.decided_at": """
    CASE WHEN h.state IN ('retracted', 'stale') THEN h.state ELSE d.verdict END AS verdict,
    CASE WHEN h.state <> 'current' THEN REPLACE(REPLACE(REPLACE(d.reason,
        ' takes the record from ', ' took the record from '),
        ' takes the empty lane: ', ' took the empty lane: '),
        ' holds the record: ', ' held the record: ') ELSE d.reason END AS reason,
    d.decided_at, h.id AS record_id, h.state AS record_state""",
    "\nWHERE d.decided_at = k.concluded_at": """
    LEFT JOIN records h ON d.verdict = 'record' AND h.id = (
        SELECT own.id FROM records own
        JOIN decisions proof ON proof.id = own.decision_id
        JOIN configs holder ON holder.id = proof.config_id
        WHERE own.lane_id = d.lane_id AND holder.fingerprint = c.fingerprint
            AND own.set_at <= d.decided_at
        ORDER BY own.set_at DESC LIMIT 1
    )
WHERE d.decided_at = k.concluded_at""",
}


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
        ("attempts", sa.Column("killed", sa.Boolean(), nullable=False, server_default=sa.false())),
        ("configs", sa.Column("is_gone", sa.Boolean(), nullable=False, server_default=sa.false())),
    ):
        op.add_column(table, column)
    _remake_views()


def _remake_views() -> None:
    """From their first texts, with the last release's changes and then these."""
    scripts = op.get_context().script
    assert isinstance(scripts, ScriptDirectory)
    first, last = (scripts.get_revision(name).module for name in ("0005", down_revision))
    changes = {first._WITH_DROPPED: last._WITH_DROPPED, **last._CHANGES, **_VIEW_CHANGES}
    is_postgres = op.get_bind().dialect.name == "postgresql"
    for name in ("records_view", "leaderboard_view", "results_view"):
        query = first._VIEWS[name]
        for old, new in changes.items():
            query = query.replace(old, new)
        if not is_postgres:
            op.execute(f"DROP VIEW {name}")
        create = "CREATE OR REPLACE" if is_postgres else "CREATE"
        op.execute(f"{create} VIEW {name} AS {re.sub(first._JSON_KEY, first._json_text, query)}")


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
