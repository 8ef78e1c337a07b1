"""Devices, their leases, and how their latest attempts went."""

from collections.abc import Sequence

from sqlalchemy import bindparam, exists, insert, or_, select, update

from agents.protocol.devices import Device
from orchestrator.store.cluster_tables import DeviceRow, LeaseRow
from orchestrator.store.database import Transaction
from orchestrator.store.statements import plain
from orchestrator.store.tables import AttemptRow, RulingRow, now

_LEASE = insert(LeaseRow)
_RELEASE = update(LeaseRow).where(
    LeaseRow.device_id == bindparam("card"), LeaseRow.released_at.is_(None)
)
_DIPPED = exists().where(RulingRow.attempt_id == AttemptRow.id, RulingRow.is_dip)
_LATEST = (
    select(AttemptRow.slowed_by_heat)
    .where(AttemptRow.device_id == bindparam("card"), AttemptRow.outcome != "failed")
    .order_by(AttemptRow.started_at.desc())
    .limit(bindparam("count"))
)
_DISTURBED = _LATEST.with_only_columns(
    or_(AttemptRow.cause.is_not_distinct_from("throttled"), _DIPPED)
)


def note_seen(tx: Transaction, devices: Sequence[Device]) -> None:
    for device in devices:
        tx.merge(DeviceRow(id=device.id, host=device.host, description=device, seen_at=now()))
    tx.flush()


def get(tx: Transaction, device_id: str) -> DeviceRow:
    return tx.get_one(DeviceRow, device_id)


def everything(tx: Transaction) -> Sequence[DeviceRow]:
    return tx.scalars(select(DeviceRow).order_by(DeviceRow.id)).all()


def described(tx: Transaction, device_ids: Sequence[str]) -> Sequence[Device]:
    return tx.scalars(select(DeviceRow.description).where(DeviceRow.id.in_(device_ids))).all()


def last_seen(tx: Transaction) -> dict[str, Device]:
    return {row.id: row.description for row in everything(tx)}


def lease(tx: Transaction, device_ids: Sequence[str], round_id: int) -> None:
    """An index refuses a second live lease on a card."""
    plain(tx).execute(_LEASE, [{"device_id": i, "round_id": round_id} for i in device_ids])


def release(tx: Transaction, device_ids: Sequence[str]) -> None:
    plain(tx).execute(_RELEASE, [{"card": i, "released_at": now()} for i in device_ids])


def recently_disturbed(tx: Transaction, device_id: str, count: int) -> list[bool]:
    """For each of the device's latest attempts, oldest first: was it throttled, or a dip?"""
    latest = tx.scalars(_DISTURBED, {"card": device_id, "count": count})
    return [bool(disturbed) for disturbed in latest][::-1]


def recently_hot(tx: Transaction, device_id: str, count: int) -> bool:
    """Whether a sensor saw heat slow any of those attempts."""
    return any(tx.scalars(_LATEST, {"card": device_id, "count": count}).all())
