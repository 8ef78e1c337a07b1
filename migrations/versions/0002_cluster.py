"""Hosts, leases that expire, and the scheduler's seat."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
