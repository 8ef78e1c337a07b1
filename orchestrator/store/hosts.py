"""Hosts, as the scheduler last heard from them."""

from collections.abc import Collection

from sqlalchemy import select, update

from agents.protocol.orders import Inventory
from orchestrator.store import devices
from orchestrator.store.cluster_tables import HostRow
from orchestrator.store.database import Transaction
from orchestrator.store.statements import insert_once
from orchestrator.store.tables import now


def get_or_add(tx: Transaction, name: str) -> HostRow:
    tx.execute(insert_once(tx, HostRow).values(name=name))
    return tx.get_one(HostRow, name)


def everyone(tx: Transaction) -> dict[str, HostRow]:
    return {row.name: row for row in tx.scalars(select(HostRow).order_by(HostRow.name))}


def note_arrival(tx: Transaction, inventory: Inventory) -> None:
    row = get_or_add(tx, inventory.host)
    row.device_ids = tuple(device.id for device in inventory.devices)
    row.one_trial_per, row.problem, row.seen_at = inventory.one_trial_per, None, now()
    row.machine_id = None if row.has_left else row.machine_id
    devices.note_seen(tx, inventory.devices)


def note_leaving(tx: Transaction, name: str, machine_id: str) -> None:
    its_own = HostRow.name == name, HostRow.machine_id == machine_id
    tx.execute(update(HostRow).where(*its_own).values(machine_id=""))


def note_heard(tx: Transaction, names: Collection[str]) -> None:
    tx.execute(update(HostRow).where(HostRow.name.in_(names)).values(seen_at=now()))
