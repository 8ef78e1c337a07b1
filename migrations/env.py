"""Run by Alembic, on the connection and inside the transaction that the store hands it.

A migration is never edited, so it imports nothing of Paddock's. The rules that one needs are handed
to it from here, for data as it is stored.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from alembic import context

from agents.protocol.attempt import Sample
from agents.protocol.config import Config, Point
from agents.protocol.devices import Device
from agents.protocol.selectors import matches
from orchestrator.decide.validity import why_invalid
from orchestrator.store.schema import METADATA


def selects(selector: str | None, device: Mapping[str, Any]) -> bool:
    return selector is None or matches(selector, Device(**device))


def faults_of(
    points: Sequence[Mapping[str, Any]],
    config: Mapping[str, Any],
    rows: Mapping[str, Sequence[Mapping[str, Any]]],
) -> dict[str, str]:
    """By point: why an attempt's samples can't count."""
    figures = Sample.model_fields.keys() - {"token_ids", "timings"}
    samples = {
        point: [Sample(**{name: row[name] for name in figures & row.keys()}) for row in own]
        for point, own in rows.items()
    }
    asked = (Point(**point) for point in points if point["name"] in samples)
    faults = {point.name: why_invalid(point, Config(**config), samples) for point in asked}
    return {name: str(fault) for name, fault in faults.items() if fault}


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    transactional_ddl=True,
    selects=selects,
    faults_of=faults_of,
)
with context.begin_transaction():
    context.run_migrations()
