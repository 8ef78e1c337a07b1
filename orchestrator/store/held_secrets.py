"""The secrets that the store's settings hold: marks, and values that releases up to 0.3 wrote.

Those values stay, since attempts are append-only and a record needs them to be defended.
"""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import JSON, ColumnElement, Engine, func, select, type_coerce
from sqlalchemy.orm import InstrumentedAttribute

from agents.system.secrecy import Secrets
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ConfigRow, ContestRow, ExperimentRow, LaneRow

_OF_A_CONFIG: dict[str, tuple[InstrumentedAttribute[Any], tuple[str, ...]]] = {
    "env": (ConfigRow.config, ("env",)),
    "flags": (ConfigRow.config, ("flags",)),
    "cmake": (ConfigRow.config, ("build", "cmake")),
    "run_env": (ConfigRow.prepared, ("build", "run_env")),
}


@dataclass
class _Found:
    """What has been read so far. Every question needs it, so no row is read twice."""

    last_config: int = 0
    plans: set[str] = field(default_factory=set)
    secrets: Secrets = field(default_factory=Secrets)
    secret_envs: set[str] = field(default_factory=set)
    configs_with_secrets: set[int] = field(default_factory=set)


_found: WeakKeyDictionary[Engine, _Found] = WeakKeyDictionary()
_reading = threading.Lock()


def held_secrets(tx: Transaction) -> Secrets:
    with _reading:
        return _up_to_date(tx).secrets.copy()


def fingerprints_of_secrets(tx: Transaction) -> tuple[str, ...]:
    """Of the configs that have a secret variable."""
    with _reading:
        ids = frozenset(_up_to_date(tx).configs_with_secrets)
    if not ids:
        return ()
    query = select(ConfigRow.id, ConfigRow.fingerprint)
    rows = tx.execute(query.where(ConfigRow.id.between(min(ids), max(ids))))
    return tuple({fingerprint for id_, fingerprint in rows if fingerprint and id_ in ids})


def _up_to_date(tx: Transaction) -> _Found:
    found = _found.setdefault(tx.get_bind().engine, _Found())
    last = tx.scalar(select(func.max(ConfigRow.id))) or 0
    if last > found.last_config:
        _read_configs(tx, found, last)
    is_placed = select(ContestRow.id).where(ContestRow.experiment_id == ExperimentRow.id).exists()
    for waiting in tx.scalars(select(ExperimentRow.id).where(~is_placed)).all():
        if waiting not in found.plans:
            query = select(_part(ExperimentRow.plan, "configs")).where(ExperimentRow.id == waiting)
            planned = json.loads(tx.scalars(query).one())
            found.secrets.learn_from([config.get("swept", {}) for config in planned], "swept")
            found.plans.add(waiting)
    return found


def _read_configs(tx: Transaction, found: _Found, last: int) -> None:
    """In the order of their arrival, so that a later one renumbers no swept value."""
    parts = [_part(column, *path).label(kind) for kind, (column, path) in _OF_A_CONFIG.items()]
    query = select(ConfigRow.id, *parts).where(ConfigRow.id.between(found.last_config + 1, last))
    rows = tx.execute(query.order_by(ConfigRow.id)).all()
    for at, kind in enumerate(_OF_A_CONFIG, 1):
        for text in dict.fromkeys(str(row[at]) for row in rows if row[at]):
            settings: Mapping[str, object] = json.loads(text)
            found.secrets.learn_from(settings, kind)
            if kind == "env" and Secrets.among(settings, kind):
                found.secret_envs.add(text)
    found.configs_with_secrets |= {row[0] for row in rows if row[1] in found.secret_envs}
    for text in tx.scalars(select(_part(LaneRow.fields, "request")).distinct()):
        found.secrets.learn_from(json.loads(text or "{}"), "request")
    found.last_config = last


def _part(column: InstrumentedAttribute[Any], *path: str) -> ColumnElement[str]:
    """As JSON text: whole rows would take too long to load."""
    part: ColumnElement[str] = type_coerce(column, JSON)[path].as_string()
    return part
