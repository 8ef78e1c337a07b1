"""How far each experiment has come, in a few queries for the whole store."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Select, func, select

from orchestrator.store.database import Transaction
from orchestrator.store.record_tables import DecisionRow
from orchestrator.store.tables import (
    AssignmentRow,
    AttemptRow,
    ConfigRow,
    ContestRow,
    EntryRow,
    ExperimentRow,
    RoundRow,
    RulingRow,
    TrialRow,
)


def of_experiments(tx: Transaction) -> dict[str, list[object]]:
    """Values that change whenever an experiment's own rows do. Most rows are only ever added."""
    counted = select(ContestRow.experiment_id, func.count()).group_by(ContestRow.experiment_id)
    counted = counted.select_from(ContestRow)
    assigned = counted.join(RoundRow).join(TrialRow).join(AssignmentRow)
    queries: list[Select[*tuple[Any, ...]]] = [
        select(ExperimentRow.id, ExperimentRow.state, ExperimentRow.finished_at),
        select(ContestRow.experiment_id, ContestRow.version, ContestRow.concluded_at).order_by(
            ContestRow.id
        ),
        counted.join(ConfigRow).add_columns(func.count(ConfigRow.refusal)),
        counted.join(DecisionRow),
        assigned,
        assigned.join(AttemptRow, AttemptRow.id == AssignmentRow.id),
        assigned.join(RulingRow, RulingRow.attempt_id == AssignmentRow.id),
    ]
    found = defaultdict[str, list[object]](list)
    for at, query in enumerate(queries):
        for experiment_id, *values in tx.execute(query):
            found[experiment_id].append((at, *values))
    return found


def entrants(tx: Transaction) -> dict[str, dict[str, set[str | None]]]:
    """By experiment and lane, the fingerprints that it entered."""
    query = select(ContestRow.experiment_id, EntryRow.lane_id, ConfigRow.fingerprint)
    joined = query.select_from(ContestRow).join(ConfigRow).join(EntryRow)
    found = defaultdict[str, dict[str, set[str | None]]](dict)
    for experiment_id, lane, fingerprint in tx.execute(joined):
        found[experiment_id].setdefault(lane, set()).add(fingerprint)
    return found
