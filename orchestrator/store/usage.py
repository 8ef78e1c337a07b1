"""Everything in the store that names a source, a build or a model."""

from collections.abc import Iterator

from sqlalchemy import or_, select

from orchestrator.store.database import Transaction
from orchestrator.store.record_tables import DecisionRow, RecordRow
from orchestrator.store.tables import ConfigRow, ContestRow, ExperimentRow

# A plan holds its patches, so it can be large.
_BATCH = 50


def experiments(tx: Transaction) -> Iterator[ExperimentRow]:
    yield from tx.scalars(select(ExperimentRow).execution_options(yield_per=_BATCH))


def configs(tx: Transaction) -> Iterator[tuple[str, ConfigRow]]:
    """With the id of its experiment."""
    query = select(ContestRow.experiment_id, ConfigRow).join_from(ConfigRow, ContestRow)
    yield from map(tuple, tx.execute(query.execution_options(yield_per=_BATCH)))


def behind_records(tx: Transaction) -> Iterator[tuple[str, ConfigRow]]:
    """By record id: its holder, and the opponent that it beat.

    A superseded record counts, since a retraction brings it back.
    """
    opponent = (ConfigRow.contest_id == DecisionRow.contest_id) & (
        ConfigRow.name == DecisionRow.opponent
    )
    query = (
        select(RecordRow.id, ConfigRow)
        .join(DecisionRow, DecisionRow.id == RecordRow.decision_id)
        .join(ConfigRow, or_(ConfigRow.id == DecisionRow.config_id, opponent))
        .where(RecordRow.state != "retracted")
        .order_by(RecordRow.set_at)
    )
    yield from map(tuple, tx.execute(query.execution_options(yield_per=_BATCH)))
