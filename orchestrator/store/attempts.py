"""Attempts with their samples, and rulings on them. All of it is only ever appended."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import bindparam, insert, select

from agents.protocol.attempt import Answer, Attempt, Measurement, Reference, Sample, Setting
from orchestrator.model.plan import Plan
from orchestrator.model.reasons import Loss
from orchestrator.store import experiments
from orchestrator.store.database import Transaction
from orchestrator.store.ids import complete
from orchestrator.store.reply_tables import AnswerRow, OutputRow, SampleRow, TranscriptRow
from orchestrator.store.statements import insert_once, plain
from orchestrator.store.tables import (
    AssignmentRow,
    AttemptRow,
    ConfigRow,
    ContestRow,
    ExperimentRow,
    MeasurementRow,
    RoundRow,
    RulingKind,
    RulingRow,
    TrialRow,
)

_SLOT = (
    select(AssignmentRow, ConfigRow, RoundRow.device_ids, RulingRow.id)
    .add_columns(ExperimentRow.id, ExperimentRow.submitted_at)
    .select_from(AssignmentRow)
    .join(TrialRow)
    .join(ConfigRow)
    .join(RoundRow, RoundRow.id == TrialRow.round_id)
    .join(ContestRow, ContestRow.id == RoundRow.contest_id)
    .join(ExperimentRow, ExperimentRow.id == ContestRow.experiment_id)
    .outerjoin(RulingRow, (RulingRow.attempt_id == AssignmentRow.id) & (RulingRow.kind == "lost"))
    .where(AssignmentRow.id == bindparam("id"))
)
_ADD_MEASUREMENT = insert(MeasurementRow).returning(MeasurementRow.id)
_ADD_SAMPLE = insert(SampleRow)


@dataclass(frozen=True)
class Slot:
    """Where an attempt belongs."""

    assignment: AssignmentRow
    config: ConfigRow
    device_ids: tuple[str, ...]
    """Its round's, as they are now."""
    is_lost: bool
    plan: Plan


def slot_of(tx: Transaction, attempt_id: str) -> Slot | None:
    row = tx.execute(_SLOT, {"id": attempt_id}).first()
    if row is None:
        return None
    assignment, config, device_ids, ruling, *experiment = row
    plan = experiments.plan_of(tx, *experiment)
    return Slot(assignment, config, device_ids, ruling is not None, plan)


def setting_of(tx: Transaction, attempt_id: str) -> Setting:
    return tx.scalars(select(AttemptRow.setting).where(AttemptRow.id == attempt_id)).one()


def server_start(tx: Transaction, attempt_id: str, point: str) -> int:
    """Which of the attempt's servers gave its first sample at that point."""
    return tx.scalars(
        select(SampleRow.server_start)
        .join(MeasurementRow, MeasurementRow.id == SampleRow.measurement_id)
        .where(MeasurementRow.attempt_id == attempt_id, MeasurementRow.point == point)
        .order_by(SampleRow.position)
        .limit(1)
    ).one()


def config_of(tx: Transaction, assignment: AssignmentRow) -> ConfigRow:
    return tx.get_one(ConfigRow, tx.get_one(TrialRow, assignment.trial_id).config_id)


def find(tx: Transaction, start_of_id: str) -> AssignmentRow | None:
    found = complete(tx, AttemptRow.id, start_of_id)
    return tx.get(AssignmentRow, found) if found else None


def add(tx: Transaction, attempt: Attempt) -> bool:
    """Store it once, however often it is delivered. False if it was there already."""
    row = {
        "id": attempt.id,
        "device_id": attempt.setting.devices[0].id,
        "outcome": attempt.outcome,
        "cause": attempt.cause,
        "reason": attempt.reason,
        "started_at": attempt.started_at,
        "duration_s": attempt.duration_s,
        "peak_memory_bytes": attempt.telemetry.peak_memory_bytes,
        "canary": attempt.canary,
        "setting": attempt.setting,
        "telemetry": attempt.telemetry,
        "log": attempt.log,
        "slowed_by_heat": attempt.slowed_by_heat,
        "killed": attempt.killed,
    }
    connection = plain(tx)
    if connection.scalar(insert_once(tx, AttemptRow).returning(AttemptRow.id), row) is None:
        return False
    for measurement in attempt.measurements:
        parent = {
            "attempt_id": attempt.id,
            "point": measurement.point,
            "peak_memory_bytes": measurement.peak_memory_bytes,
        }
        parent_id = connection.scalar(_ADD_MEASUREMENT, parent)
        samples = [
            {"measurement_id": parent_id, "position": position, **vars(sample)}
            for position, sample in enumerate(measurement.samples)
        ]
        connection.execute(_ADD_SAMPLE, samples)
    for table, values in ((AnswerRow, attempt.answers), (TranscriptRow, attempt.transcripts)):
        rows = [
            {"attempt_id": attempt.id, "position": position, **dict(value)}
            for position, value in enumerate(values)
        ]
        if rows:
            tx.execute(insert(table), rows)
    for position, output in enumerate(attempt.outputs):
        found = (output.floor, output.replies) if isinstance(output, Reference) else (output, ())
        tx.add(
            OutputRow(
                attempt_id=attempt.id, position=position, agreement=found[0], replies=found[1]
            )
        )
    return True


def reference(tx: Transaction, anchor_id: str) -> Reference:
    attempt_id, _, position = anchor_id.partition("/")
    row = tx.get_one(OutputRow, (attempt_id, int(position)))
    return Reference(replies=row.replies, floor=row.agreement)


def measurements_in_full(tx: Transaction, attempt_id: str) -> list[Measurement]:
    """With each reply's text, which a history leaves out."""
    rows = tx.execute(
        select(MeasurementRow, SampleRow)
        .join(SampleRow)
        .where(MeasurementRow.attempt_id == attempt_id)
        .order_by(MeasurementRow.id, SampleRow.position)
    )
    samples: dict[MeasurementRow, list[Sample]] = {}
    for parent, row in rows:
        samples.setdefault(parent, []).append(Sample.model_validate(row, from_attributes=True))
    return [
        Measurement(point=m.point, samples=tuple(own), peak_memory_bytes=m.peak_memory_bytes)
        for m, own in samples.items()
    ]


def answers_in_full(tx: Transaction, attempt_id: str) -> list[Answer]:
    """With each reply's text, which a history leaves out."""
    own = select(AnswerRow).where(AnswerRow.attempt_id == attempt_id).order_by(AnswerRow.position)
    return [Answer.model_validate(row, from_attributes=True) for row in tx.scalars(own)]


def rule_invalid(tx: Transaction, attempt_id: str, reasons_by_point: Mapping[str, str]) -> None:
    for point, reason in reasons_by_point.items():
        own = MeasurementRow.attempt_id == attempt_id, MeasurementRow.point == point
        subject = tx.scalars(select(MeasurementRow.id).where(*own)).one()
        rule(tx, attempt_id, "invalid", reason, measurement_id=subject)


def rule(
    tx: Transaction,
    attempt_id: str,
    kind: RulingKind,
    reason: str,
    *,
    measurement_id: int | None = None,
    by_attempt_id: str | None = None,
    is_dip: bool = False,
    loss: Loss | None = None,
) -> None:
    tx.add(
        RulingRow(
            attempt_id=attempt_id,
            kind=kind,
            reason=reason,
            measurement_id=measurement_id,
            by_attempt_id=by_attempt_id,
            is_dip=is_dip,
            loss=loss,
        )
    )
