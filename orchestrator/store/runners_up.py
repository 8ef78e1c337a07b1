"""What each config that entered a lane last did there."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import case, exists, func, select
from sqlalchemy.orm import aliased

from agents.protocol.config import Metric
from orchestrator.decide.steps import Verdict
from orchestrator.model.metrics import METRICS
from orchestrator.store.database import Transaction
from orchestrator.store.record_tables import DecisionRow, RecordRow
from orchestrator.store.tables import ConfigRow, ContestRow

# What a database's integer holds.
_MOST = 2**31 - 1


class Showing(NamedTuple):
    lane: str
    config: str
    fingerprint: str | None
    experiment: str
    verdict: Verdict
    reason: str
    value: float
    low: float | None
    high: float | None
    opponent: str | None
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    decided_at: datetime
    opponent_fingerprint: str | None


def best_showings(tx: Transaction, metrics: Mapping[str, Metric], count: int) -> Sequence[Showing]:
    """The first `count` of each of these lanes, best first.

    A fingerprint stands by its latest figure. One whose output was wrong is left out. So are all
    that it gave in a lane before its record there was retracted or went stale.
    """
    proof, holder, met = aliased(DecisionRow), aliased(ConfigRow), aliased(ConfigRow)
    withdrawn = exists().where(
        RecordRow.lane_id == DecisionRow.lane_id,
        RecordRow.state.not_in(("current", "superseded")),
        func.coalesce(RecordRow.retracted_at, RecordRow.stale_at) > DecisionRow.decided_at,
        proof.id == RecordRow.decision_id,
        holder.id == proof.config_id,
        holder.fingerprint == ConfigRow.fingerprint,
    )
    latest = (
        select(func.max(DecisionRow.id))
        .join(ConfigRow, ConfigRow.id == DecisionRow.config_id)
        .join(ContestRow, ContestRow.id == DecisionRow.contest_id)
        .where(DecisionRow.lane_id.in_(metrics), DecisionRow.decided_at == ContestRow.concluded_at)
        .where(DecisionRow.value.is_not(None), DecisionRow.verdict != "invalid")
        .where(~withdrawn.correlate(DecisionRow, ConfigRow), ~DecisionRow.barred)
        .group_by(DecisionRow.lane_id, ConfigRow.fingerprint)
        .correlate(None)
    )
    timed = DecisionRow.lane_id.in_(
        [lane for lane in metrics if METRICS[metrics[lane]].lower_is_better]
    )
    best_first = case((timed, DecisionRow.value), else_=-DecisionRow.value), DecisionRow.id.desc()
    place = (
        func.row_number().over(partition_by=DecisionRow.lane_id, order_by=best_first).label("place")
    )
    ranked = select(DecisionRow.id, place).where(DecisionRow.id.in_(latest)).subquery()
    elsewhere = {
        "lane": DecisionRow.lane_id,
        "config": ConfigRow.name,
        "fingerprint": ConfigRow.fingerprint,
        "experiment": ContestRow.experiment_id,
        "opponent_fingerprint": met.fingerprint,
    }
    columns = [elsewhere[f] if f in elsewhere else getattr(DecisionRow, f) for f in Showing._fields]
    rows = tx.execute(
        select(*columns)
        .select_from(DecisionRow)
        .join(ranked, ranked.c.id == DecisionRow.id)
        .join(ConfigRow, ConfigRow.id == DecisionRow.config_id)
        .join(ContestRow, ContestRow.id == DecisionRow.contest_id)
        .outerjoin(met, (met.contest_id == ContestRow.id) & (met.name == DecisionRow.opponent))
        .where(ranked.c.place <= min(count, _MOST))
        .order_by(ranked.c.place)
    )
    return [Showing(*row) for row in rows]
