"""Verdicts, each with the attempts and the policy that it rested on."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import case, select

from orchestrator.decide.steps import LaneOutcome, Standing
from orchestrator.model.figures import Estimate
from orchestrator.model.plan import Policy
from orchestrator.store.database import Transaction
from orchestrator.store.record_tables import DecisionRow, RecordRow
from orchestrator.store.tables import ConfigRow, ContestRow


def add(
    tx: Transaction,
    contest_id: int,
    outcome: LaneOutcome,
    config_ids: Mapping[str, int],
    policy: Policy,
    decided_at: datetime,
) -> dict[str, DecisionRow]:
    """By config name."""
    rows = {}
    for standing in outcome.standings:
        figure, gain = standing.figure, standing.gain
        rows[standing.config] = DecisionRow(
            contest_id=contest_id,
            lane_id=outcome.lane,
            config_id=config_ids[standing.config],
            verdict=standing.verdict,
            reason=standing.reason,
            value=figure and figure.value,
            low=figure and figure.low,
            high=figure and figure.high,
            figure_attempts=standing.figure_attempts,
            opponent=standing.opponent,
            gain=gain and gain.value,
            gain_low=gain and gain.low,
            gain_high=gain and gain.high,
            gain_attempts=standing.gain_attempts,
            gain_deviation=standing.gain_deviation,
            gain_df=standing.gain_df,
            confirmed=standing.confirmed,
            unstable=standing.unstable,
            barred=standing.barred,
            lane_notes=outcome.notes,
            policy=policy,
            alpha=outcome.alpha,
            decided_at=decided_at,
        )
    tx.add_all(rows.values())
    tx.flush()
    return rows


def in_force(tx: Transaction, contest: ContestRow) -> tuple[LaneOutcome, ...]:
    """What a concluded contest decided, as it was decided then."""
    rows = tx.execute(
        select(DecisionRow, ConfigRow.name)
        .join(ConfigRow, ConfigRow.id == DecisionRow.config_id)
        .where(DecisionRow.contest_id == contest.id, DecisionRow.decided_at == contest.concluded_at)
        .order_by(DecisionRow.id)
    )
    standings: dict[str, list[Standing]] = {}
    lanes = {}
    for row, name in rows:
        lanes[row.lane_id] = row
        standings.setdefault(row.lane_id, []).append(
            Standing(
                config=name,
                verdict=row.verdict,
                reason=row.reason,
                figure=_estimate(row.value, row.low, row.high),
                figure_attempts=row.figure_attempts,
                opponent=row.opponent,
                gain=_estimate(row.gain, row.gain_low, row.gain_high),
                gain_attempts=row.gain_attempts,
                gain_deviation=row.gain_deviation,
                gain_df=row.gain_df,
                confirmed=row.confirmed,
                unstable=row.unstable,
                barred=row.barred,
            )
        )
    return tuple(
        LaneOutcome(lane, tuple(standings[lane]), notes=row.lane_notes, alpha=row.alpha)
        for lane, row in lanes.items()
    )


def verdicts_of(tx: Transaction, experiment_id: str) -> list[tuple[str, str]]:
    """Each verdict in force, with its config. A record that was retracted since says so."""
    verdict = case((RecordRow.state == "retracted", "retracted"), else_=DecisionRow.verdict)
    rows = tx.execute(
        select(verdict, ConfigRow.name)
        .select_from(ContestRow)
        .join(DecisionRow, DecisionRow.contest_id == ContestRow.id)
        .join(ConfigRow, ConfigRow.id == DecisionRow.config_id)
        .outerjoin(
            RecordRow,
            (RecordRow.lane_id == DecisionRow.lane_id) & (RecordRow.decision_id == DecisionRow.id),
        )
        .where(ContestRow.experiment_id == experiment_id)
        .where(DecisionRow.decided_at == ContestRow.concluded_at)
        .order_by(DecisionRow.id)
    )
    return list(dict.fromkeys((verdict, name) for verdict, name in rows))


def _estimate(value: float | None, low: float | None, high: float | None) -> Estimate | None:
    return None if value is None else Estimate(value, low, high)
