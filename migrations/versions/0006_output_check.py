"""The output check, sustained contests, and a rule for loops that later rounds can't change."""

import re

import sqlalchemy as sa
from alembic import op
from alembic.script import ScriptDirectory

revision = "0006"
down_revision = "0005"

# As orchestrator/decide/loops.py has it. It ends in `void` and `dropped`, which the views read.
_WITH_DROPPED = """
WITH sound AS (
    SELECT m.id, m.point, t.round_id, t.config_id, c.contest_id,
        DENSE_RANK() OVER (PARTITION BY c.contest_id, m.point ORDER BY r.number)
            <= k.opening_rounds AS opening
    FROM measurements m
    JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN rounds r ON r.id = t.round_id
    JOIN configs c ON c.id = t.config_id
    JOIN contests k ON k.id = c.contest_id
    WHERE a.outcome = 'ok'
        AND NOT EXISTS (SELECT 1 FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'lost')
), loops AS (
    SELECT DISTINCT o.contest_id, o.point, o.round_id, o.opening, s.prompt_sha256
    FROM samples s JOIN sound o ON o.id = s.measurement_id WHERE s.looped
), spoilt AS (
    SELECT DISTINCT o.id, s.position
    FROM loops p
    JOIN sound o ON o.contest_id = p.contest_id AND o.point = p.point
        AND (p.opening OR o.round_id = p.round_id)
    JOIN entries e ON e.config_id = o.config_id AND e.point = o.point
    JOIN lanes l ON l.id = e.lane_id
    JOIN samples f ON f.measurement_id = o.id AND f.position = 0
    JOIN samples x ON x.measurement_id = o.id AND x.prompt_sha256 = p.prompt_sha256
    JOIN samples s ON s.measurement_id = o.id
    WHERE s.position = x.position OR s.wave = x.wave
        OR ({l.fields:metric} = 'first_request_tps' AND (x.position = 0 OR x.wave = f.wave))
), emptied AS (
    SELECT id FROM spoilt GROUP BY id
    HAVING COUNT(*) = (SELECT COUNT(*) FROM samples s WHERE s.measurement_id = spoilt.id)
), unavoidable AS (
    SELECT contest_id, point FROM sound WHERE opening GROUP BY contest_id, point
    HAVING 2 * COUNT(DISTINCT CASE WHEN id NOT IN (SELECT id FROM emptied) THEN round_id END)
        <= COUNT(DISTINCT round_id)
), kept_whole AS (
    SELECT o.id FROM sound o JOIN unavoidable USING (contest_id, point)
    WHERE o.id IN (SELECT id FROM emptied)
), void AS (
    SELECT id FROM emptied WHERE id NOT IN (SELECT id FROM kept_whole)
), dropped AS (
    SELECT id * 4294967296 + position AS sample FROM spoilt
    WHERE id NOT IN (SELECT id FROM kept_whole)
)"""


# As orchestrator/decide/metrics.py has it: a rate's clock starts no later than the server's did.
_LAST_MS = "CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END"
_FIRST_MS = f"""CASE WHEN s.ttft_ms < {_LAST_MS} - s.decode_ms
    THEN s.ttft_ms ELSE {_LAST_MS} - s.decode_ms END"""
_CHANGES = {
    "s.wall_ms - s.ttft_ms": f"s.wall_ms - {_FIRST_MS}",
    "THEN 0 ELSE s.ttft_ms END": f"THEN 0 ELSE {_FIRST_MS} END",
    "WHERE a.outcome = 'ok' AND NOT": "WHERE k.heat <> 'too_hot' AND a.outcome = 'ok' AND NOT",
    "c.config AS recipe": "c.config AS recipe, COALESCE({r.output:state}, 'unchecked') AS output, "
    "k.heat = 'sustained' AS sustained",
}


def upgrade() -> None:
    # Plain ADD COLUMN, since rebuilding a table would drop its triggers.
    for table, column in (
        ("contests", sa.Column("heat", sa.Text(), nullable=False, server_default="cooled")),
        ("contests", sa.Column("opening_rounds", sa.Integer(), nullable=False, server_default="3")),
        ("rounds", sa.Column("tasks", sa.JSON(), nullable=False, server_default="[]")),
        (
            "attempts",
            sa.Column("slowed_by_heat", sa.Boolean(), nullable=False, server_default=sa.false()),
        ),
        ("decisions", sa.Column("barred", sa.Boolean(), nullable=False, server_default=sa.false())),
        ("measurements", sa.Column("peak_memory_bytes", sa.BigInteger(), nullable=True)),
        ("records", sa.Column("output", sa.JSON(), nullable=True)),
    ):
        op.add_column(table, column)
    # What has been decided keeps the samples that it was decided on.
    op.execute("UPDATE contests SET opening_rounds = 1000000 WHERE concluded_at IS NOT NULL")
    _create_outputs()
    _remake_views()


def _create_outputs() -> None:
    op.create_table(
        "outputs",
        sa.Column("attempt_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("agreement", sa.JSON(), nullable=False),
        sa.Column("replies", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"], ["attempts.id"], name=op.f("fk_outputs_attempt_id")
        ),
        sa.PrimaryKeyConstraint("attempt_id", "position", name=op.f("pk_outputs")),
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE TRIGGER outputs_append_only BEFORE UPDATE OR DELETE ON outputs "
            "FOR EACH ROW EXECUTE FUNCTION refuse_change()"
        )
        return
    for change in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER outputs_no_{change} BEFORE {change.upper()} ON outputs "
            "BEGIN SELECT RAISE(ABORT, 'outputs is append-only'); END"
        )


def _remake_views() -> None:
    """From their first texts, which never change, with the parts that do."""
    scripts = op.get_context().script
    assert isinstance(scripts, ScriptDirectory)
    first = scripts.get_revision(down_revision).module
    changes = {first._WITH_DROPPED: _WITH_DROPPED, **_CHANGES}
    is_postgres = op.get_bind().dialect.name == "postgresql"
    for name, query in first._VIEWS.items():
        for old, new in changes.items():
            query = query.replace(old, new)
        # Replaced in place where the database would refuse to drop it from under a user's view.
        if not is_postgres:
            op.execute(f"DROP VIEW {name}")
        create = "CREATE OR REPLACE" if is_postgres else "CREATE"
        op.execute(f"{create} VIEW {name} AS {re.sub(first._JSON_KEY, first._json_text, query)}")
