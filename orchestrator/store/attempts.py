"""Attempts with their samples, and rulings on them. All of it is only ever appended."""

from sqlalchemy import insert, select

from agents.contract import Answer, Attempt, Measurement, Sample
from orchestrator.store.database import Transaction, insert_once
from orchestrator.store.ids import complete
from orchestrator.store.tables import (
    AnswerRow,
    AssignmentRow,
    AttemptRow,
    ConfigRow,
    MeasurementRow,
    RulingKind,
    RulingRow,
    SampleRow,
    TranscriptRow,
    TrialRow,
)


def assignment_of(tx: Transaction, attempt_id: str) -> AssignmentRow | None:
    return tx.get(AssignmentRow, attempt_id)


def config_of(tx: Transaction, assignment: AssignmentRow) -> ConfigRow:
    return tx.get_one(ConfigRow, tx.get_one(TrialRow, assignment.trial_id).config_id)


def find(tx: Transaction, start_of_id: str) -> AssignmentRow | None:
    found = complete(tx, AttemptRow.id, start_of_id)
    return assignment_of(tx, found) if found else None


def add(tx: Transaction, attempt: Attempt) -> bool:
    """Store it once, however often it is delivered. False if it was there already."""
    row = insert_once(tx, AttemptRow).values(
        id=attempt.id,
        device_id=attempt.setting.devices[0].id,
        outcome=attempt.outcome,
        cause=attempt.cause,
        reason=attempt.reason,
        started_at=attempt.started_at,
        duration_s=attempt.duration_s,
        peak_memory_bytes=attempt.telemetry.peak_memory_bytes,
        canary=attempt.canary,
        setting=attempt.setting,
        telemetry=attempt.telemetry,
        log=attempt.log,
    )
    if tx.scalar(row.returning(AttemptRow.id)) is None:
        return False
    for measurement in attempt.measurements:
        parent = MeasurementRow(attempt_id=attempt.id, point=measurement.point)
        tx.add(parent)
        tx.flush()
        samples = [
            {"measurement_id": parent.id, "position": position, **dict(sample)}
            for position, sample in enumerate(measurement.samples)
        ]
        tx.execute(insert(SampleRow), samples)
    for table, values in ((AnswerRow, attempt.answers), (TranscriptRow, attempt.transcripts)):
        rows = [
            {"attempt_id": attempt.id, "position": position, **dict(value)}
            for position, value in enumerate(values)
        ]
        if rows:
            tx.execute(insert(table), rows)
    return True


def measurements_in_full(tx: Transaction, attempt_id: str) -> list[Measurement]:
    """With each reply's text, which a history leaves out."""
    rows = tx.execute(
        select(MeasurementRow.point, SampleRow)
        .join(SampleRow)
        .where(MeasurementRow.attempt_id == attempt_id)
        .order_by(MeasurementRow.id, SampleRow.position)
    )
    samples: dict[str, list[Sample]] = {}
    for point, row in rows:
        samples.setdefault(point, []).append(Sample.model_validate(row, from_attributes=True))
    return [Measurement(point=point, samples=tuple(own)) for point, own in samples.items()]


def answers_in_full(tx: Transaction, attempt_id: str) -> list[Answer]:
    """With each reply's text, which a history leaves out."""
    own = select(AnswerRow).where(AnswerRow.attempt_id == attempt_id).order_by(AnswerRow.position)
    return [Answer.model_validate(row, from_attributes=True) for row in tx.scalars(own)]


def memory_last_used(
    tx: Transaction, fingerprint: str | None, device_id: str, context_tokens: int
) -> int | None:
    """By the latest good attempt of this config on this card, in any experiment."""
    latest = tx.execute(
        select(AttemptRow.peak_memory_bytes, AttemptRow.setting)
        .join(AssignmentRow, AssignmentRow.id == AttemptRow.id)
        .join(TrialRow)
        .join(ConfigRow)
        .where(ConfigRow.fingerprint == fingerprint, AttemptRow.device_id == device_id)
        .where(AttemptRow.outcome == "ok")
        .order_by(AttemptRow.started_at.desc())
        .limit(1)
    ).first()
    # A context that Paddock sized is not in the fingerprint.
    return latest[0] if latest and latest[1].asked_context_tokens == context_tokens else None


def rule(
    tx: Transaction,
    attempt_id: str,
    kind: RulingKind,
    reason: str,
    *,
    measurement_id: int | None = None,
    by_attempt_id: str | None = None,
    is_dip: bool = False,
) -> None:
    tx.add(
        RulingRow(
            attempt_id=attempt_id,
            kind=kind,
            reason=reason,
            measurement_id=measurement_id,
            by_attempt_id=by_attempt_id,
            is_dip=is_dip,
        )
    )
