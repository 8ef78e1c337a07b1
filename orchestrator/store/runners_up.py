"""What each config that entered a lane last did there."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import exists, func, select

from orchestrator.decide.steps import Verdict
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ConfigRow, ContestRow, DecisionRow, RecordRow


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


def latest_showings(tx: Transaction, lane_ids: Collection[str]) -> Sequence[Showing]:
    """One for each lane and fingerprint. The figure of a retracted record is left out."""
    retracted = exists().where(
        RecordRow.lane_id == DecisionRow.lane_id,
        RecordRow.decision_id == DecisionRow.id,
        RecordRow.state == "retracted",
    )
    latest = (
        select(func.max(DecisionRow.id))
        .join(ConfigRow, ConfigRow.id == DecisionRow.config_id)
        .join(ContestRow, ContestRow.id == DecisionRow.contest_id)
        .where(DecisionRow.lane_id.in_(lane_ids), DecisionRow.decided_at == ContestRow.concluded_at)
        .where(DecisionRow.value.is_not(None), DecisionRow.verdict != "invalid", ~retracted)
        .group_by(DecisionRow.lane_id, ConfigRow.fingerprint)
        .correlate(None)
    )
    elsewhere = {
        "lane": DecisionRow.lane_id,
        "config": ConfigRow.name,
        "fingerprint": ConfigRow.fingerprint,
        "experiment": ContestRow.experiment_id,
    }
    columns = [elsewhere[f] if f in elsewhere else getattr(DecisionRow, f) for f in Showing._fields]
    rows = tx.execute(
        select(*columns)
        .join(ConfigRow, ConfigRow.id == DecisionRow.config_id)
        .join(ContestRow, ContestRow.id == DecisionRow.contest_id)
        .where(DecisionRow.id.in_(latest))
        .order_by(DecisionRow.id)
    )
    return [Showing(*row) for row in rows]
