"""Everything in the store that names a source, a build or a model."""

from collections.abc import Iterator
from typing import TypeVarTuple

from sqlalchemy import Select, inspect, or_, select

from agents.protocol.builds import Source
from orchestrator.store import watches
from orchestrator.store.database import Transaction
from orchestrator.store.record_tables import DecisionRow, RecordRow
from orchestrator.store.tables import ConfigRow, ContestRow, ExperimentRow

# A plan holds its patches, so it can be large.
_BATCH = 50

Columns = TypeVarTuple("Columns")


def experiments(tx: Transaction) -> Iterator[ExperimentRow]:
    yield from tx.scalars(select(ExperimentRow).execution_options(yield_per=_BATCH))


def configs(tx: Transaction) -> Iterator[tuple[str, ConfigRow]]:
    """With the id of its experiment."""
    query = select(ContestRow.experiment_id, ConfigRow).join_from(ConfigRow, ContestRow)
    yield from map(tuple, tx.execute(query.execution_options(yield_per=_BATCH)))


def behind_records(tx: Transaction) -> Iterator[tuple[str, ConfigRow]]:
    """By record id: its holder, and the opponent that it beat."""
    query = _behind_records(select(RecordRow.id, ConfigRow))
    yield from map(tuple, tx.execute(query.execution_options(yield_per=_BATCH)))


def needed_sources(tx: Transaction) -> list[Source]:
    """Of records, of watches, and of experiments that can go on. It reads a store of any schema."""
    configs = tx.scalars(_behind_records(select(ConfigRow.config).select_from(RecordRow)))
    sources = [config.build.source for config in configs]
    may_go_on = ExperimentRow.state.in_(("queued", "running", "cancelled"))
    added = select(ConfigRow.config).join(ContestRow).join(ExperimentRow).where(may_go_on)
    sources += [config.build.source for config in tx.scalars(added)]
    for plan in tx.scalars(select(ExperimentRow.plan).where(may_go_on)):
        sources += [x.source for build in plan.builds.values() for x in build.layers if x.source]
    if inspect(tx.connection()).has_table("watches"):
        sources += [x for watch in watches.live(tx) for x in watches.sources_in_use(tx, watch)]
    return list(dict.fromkeys(sources))


def _behind_records(query: Select[*Columns]) -> Select[*Columns]:
    """A superseded record counts, since a retraction brings it back, and so does a stale one."""
    opponent = (ConfigRow.contest_id == DecisionRow.contest_id) & (
        ConfigRow.name == DecisionRow.opponent
    )
    return (
        query.join(DecisionRow, DecisionRow.id == RecordRow.decision_id)
        .join(ConfigRow, or_(ConfigRow.id == DecisionRow.config_id, opponent))
        .where(RecordRow.state != "retracted")
        .order_by(RecordRow.set_at)
    )
