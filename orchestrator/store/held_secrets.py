"""The secrets that the store's settings hold: marks, and values that releases up to 0.3 wrote.

Those values stay, since attempts are append-only and a record needs them to be defended.
"""

import json
from typing import Any

from sqlalchemy import JSON, ColumnElement, Text, cast, func, select, type_coerce
from sqlalchemy.orm import InstrumentedAttribute

from agents.secrecy import Secrets, holds_secret
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ConfigRow, ContestRow, ExperimentRow, LaneRow

_PLACES: tuple[tuple[InstrumentedAttribute[Any], tuple[str, ...]], ...] = (
    (ConfigRow.config, ("env",)),
    (ConfigRow.config, ("flags",)),
    (ConfigRow.config, ("build", "cmake")),
    (ConfigRow.prepared, ("build", "run_env")),
    (LaneRow.fields, ("request",)),
)


def held_secrets(tx: Transaction) -> Secrets:
    secrets = Secrets()
    for column, path in _PLACES:
        part = _part(column, path)
        # In the order of their arrival, so that a later one renumbers none.
        query = select(part).group_by(part).order_by(func.min(column.class_.id))
        found = [json.loads(text) for text in tx.scalars(query) if text]
        secrets.learn_from(found, path[-1])
    unplaced = ~select(ContestRow.id).where(ContestRow.experiment_id == ExperimentRow.id).exists()
    configs = type_coerce(ExperimentRow.plan, JSON)["configs"]
    for planned in tx.scalars(select(configs).where(unplaced).order_by(ExperimentRow.submitted_at)):
        secrets.learn_from([config.get("swept", {}) for config in planned], "swept")
    return secrets


def fingerprints_of_secrets(tx: Transaction) -> tuple[str, ...]:
    """Of the configs that have a secret variable."""
    env = _part(ConfigRow.config, ("env",))
    secret = [
        text
        for text in tx.scalars(select(env).distinct())
        if text and any(holds_secret(*variable) for variable in json.loads(text).items())
    ]
    query = select(ConfigRow.fingerprint).where(env.in_(secret)).distinct()
    return tuple(filter(None, tx.scalars(query))) if secret else ()


def _part(column: InstrumentedAttribute[Any], path: tuple[str, ...]) -> ColumnElement[str]:
    return cast(type_coerce(column, JSON)[path].as_string(), Text)
