"""Hosts, the jobs that they are given, and the scheduler's seat."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_MOMENT = sa.DateTime(timezone=True)
_LIVE = sa.text("ended_at IS NULL")


def upgrade() -> None:
    op.add_column("devices", sa.Column("quarantined_until", _MOMENT))
    op.add_column("devices", sa.Column("quarantine_reason", sa.Text()))
    op.add_column("devices", sa.Column("pardoned_at", _MOMENT))
    # Left by a scheduler that was killed. From here on a lease ends with its job.
    op.execute("UPDATE leases SET released_at = taken_at WHERE released_at IS NULL")
    op.create_table(
        "seat",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("store_id", sa.Text(), nullable=False),
        sa.Column("term", sa.BigInteger(), nullable=False),
        sa.Column("place", sa.Text()),
        sa.Column("head_address", sa.Text()),
        sa.Column("experiment_id", sa.Text()),
        sa.Column("seen_at", _MOMENT, nullable=False),
        sa.CheckConstraint("id = 1", name=op.f("ck_seat_only_one")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_seat")),
    )
    op.create_table(
        "hosts",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("machine_id", sa.Text()),
        sa.Column("device_ids", sa.JSON(), nullable=False),
        sa.Column("one_trial_per", sa.Text(), nullable=False),
        sa.Column("is_drained", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.Text()),
        sa.Column("seen_at", _MOMENT),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_hosts")),
    )
    _create_jobs()
    op.create_table(
        "turns",
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("rounds", sa.Integer(), nullable=False),
        sa.Column("busy_s", sa.Double(), nullable=False),
        sa.Column("faults_in_a_row", sa.Integer(), nullable=False),
        sa.Column("fault", sa.Text()),
        sa.Column("retry_at", _MOMENT),
        _refers("turns", "contest_id", "contests.id"),
        _refers("turns", "host", "hosts.name"),
        sa.PrimaryKeyConstraint("contest_id", "host", name=op.f("pk_turns")),
    )
    op.create_table(
        "preparations",
        sa.Column("config_id", sa.Integer(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("refusal", sa.Text()),
        sa.Column("answer", sa.JSON(), nullable=False),
        _refers("preparations", "config_id", "configs.id"),
        _refers("preparations", "host", "hosts.name"),
        sa.PrimaryKeyConstraint("config_id", "host", name=op.f("pk_preparations")),
    )


def _create_jobs() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("round_id", sa.Integer()),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("device_ids", sa.JSON(), nullable=False),
        sa.Column("activity", sa.JSON()),
        sa.Column("started_at", _MOMENT, nullable=False),
        sa.Column("boot_id", sa.Text(), nullable=False),
        sa.Column("uptime_s", sa.Double(), nullable=False),
        sa.Column("ended_at", _MOMENT),
        sa.Column("ending", sa.Text()),
        sa.Column("fault", sa.Text()),
        sa.Column("in_flight", sa.Text()),
        sa.CheckConstraint(
            "ending IN ('done', 'fault', 'card_failed', 'gone', 'expired')",
            name=op.f("ck_jobs_ending"),
        ),
        _refers("jobs", "contest_id", "contests.id"),
        _refers("jobs", "round_id", "rounds.id"),
        _refers("jobs", "host", "hosts.name"),
        _refers("jobs", "in_flight", "assignments.id"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
    )
    op.create_index(op.f("ix_jobs_contest_id"), "jobs", ["contest_id"])
    op.create_index(op.f("ix_jobs_round_id"), "jobs", ["round_id"])
    op.create_index(op.f("ix_jobs_in_flight"), "jobs", ["in_flight"])
    op.create_index(op.f("ix_jobs_host_started_at"), "jobs", ["host", "started_at"])
    op.create_index("live_jobs", "jobs", ["host"], sqlite_where=_LIVE, postgresql_where=_LIVE)
    op.create_index(
        "one_live_job_per_round",
        "jobs",
        ["round_id"],
        unique=True,
        sqlite_where=_LIVE,
        postgresql_where=_LIVE,
    )


def _refers(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=op.f(f"fk_{table}_{column}"))
