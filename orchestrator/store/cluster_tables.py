"""The tables of hosts, their devices, and who holds them."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from agents.devices.device import Device
from orchestrator.store.columns import Document
from orchestrator.store.tables import Row, now, unique_where


class DeviceRow(Row):
    """A device as it was last seen. Each attempt keeps its own copy."""

    __tablename__ = "devices"

    id: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    description: Mapped[Device] = mapped_column(Document(Device))
    seen_at: Mapped[datetime]


class LeaseRow(Row):
    __tablename__ = "leases"
    __table_args__ = (unique_where("one_live_lease_per_card", "device_id", "released_at IS NULL"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    device_id: Mapped[str] = mapped_column(ForeignKey("devices.id"))
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    taken_at: Mapped[datetime] = mapped_column(default=now)
    released_at: Mapped[datetime | None]
