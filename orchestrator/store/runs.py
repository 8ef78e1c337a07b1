"""A contest's rounds, each with the attempts that were asked of it and what came of them."""

import marshal
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlalchemy import BindParameter, Text, bindparam, cast, func, select

from agents.protocol.attempt import Agreement, Answer, Sample, Transcript
from orchestrator.decide.evidence import Task
from orchestrator.store.database import Transaction
from orchestrator.store.reply_tables import AnswerRow, OutputRow, SampleRow, TranscriptRow
from orchestrator.store.tables import (
    AssignmentRow,
    AttemptRow,
    ConfigRow,
    MeasurementRow,
    RoundRow,
    RulingKind,
    RulingRow,
    TrialRow,
)

# So that a long contest's samples are never all unpacked at once.
_ROUNDS_AT_ONCE = 50
_FIGURES = [name for name in Sample.model_fields if name not in ("text", "token_ids", "timings")]
_SCORE_COLUMNS = [getattr(AnswerRow, name) for name in Answer.model_fields if name != "text"]

# These run between rounds, and to build a statement takes longer than to run it.
_STAMPS = (
    select(
        RoundRow.id,
        cast(RoundRow.device_ids, Text),
        func.count(AssignmentRow.id),
        func.count(AttemptRow.id),
        func.count(RulingRow.id),
    )
    .select_from(RoundRow)
    .outerjoin(TrialRow)
    .outerjoin(AssignmentRow)
    .outerjoin(AttemptRow, AttemptRow.id == AssignmentRow.id)
    .outerjoin(RulingRow, RulingRow.attempt_id == AssignmentRow.id)
    .where(RoundRow.contest_id == bindparam("contest_id"))
    .group_by(RoundRow.number, RoundRow.id)
    .order_by(RoundRow.number)
)
_ROUND_IDS: BindParameter[int] = bindparam("round_ids", expanding=True)
_ROUNDS = select(RoundRow).where(RoundRow.id.in_(_ROUND_IDS))
_ASSIGNED = select(AssignmentRow.id).join(TrialRow).where(TrialRow.round_id.in_(_ROUND_IDS))
_RUNS = (
    _ASSIGNED.with_only_columns(AssignmentRow, TrialRow.round_id, TrialRow.config_id, AttemptRow)
    .outerjoin(AttemptRow, AttemptRow.id == AssignmentRow.id)
    .order_by(AssignmentRow.position, AttemptRow.started_at.nulls_last())
)
_SAMPLES = (
    select(MeasurementRow.attempt_id, MeasurementRow.id, MeasurementRow.point)
    .add_columns(MeasurementRow.peak_memory_bytes)
    .add_columns(*(getattr(SampleRow, name) for name in _FIGURES))
    .join(SampleRow)
    .where(MeasurementRow.attempt_id.in_(_ASSIGNED))
    .order_by(MeasurementRow.id, SampleRow.position)
)
_RULINGS = select(RulingRow).where(RulingRow.attempt_id.in_(_ASSIGNED)).order_by(RulingRow.id)
_ANSWERS = (
    select(AnswerRow.attempt_id, *_SCORE_COLUMNS)
    .where(AnswerRow.attempt_id.in_(_ASSIGNED))
    .order_by(AnswerRow.position)
)
_TRANSCRIPTS = (
    select(TranscriptRow)
    .where(TranscriptRow.attempt_id.in_(_ASSIGNED))
    .order_by(TranscriptRow.position)
)
_OUTPUTS = select(OutputRow.attempt_id, OutputRow.position, OutputRow.agreement).where(
    OutputRow.attempt_id.in_(_ASSIGNED)
)


class PackedSamples(Mapping[str, list[Sample]]):
    """By point, in a tenth of the memory. Each look-up unpacks them anew."""

    def __init__(self, figures: Mapping[str, list[tuple[Any, ...]]]) -> None:
        self._packed = {point: marshal.dumps(rows) for point, rows in figures.items()}
        self.size_bytes = sum(map(len, self._packed.values()))

    def __getitem__(self, point: str) -> list[Sample]:
        rows = marshal.loads(self._packed[point])
        return [Sample(**dict(zip(_FIGURES, row, strict=True))) for row in rows]

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)


@dataclass
class Run:
    """An assignment, and its attempt if that has arrived."""

    assignment: AssignmentRow
    round: RoundRow
    config: ConfigRow
    attempt: AttemptRow | None
    samples: Mapping[str, list[Sample]] = field(default_factory=dict)
    """By point; without the replies' text."""
    measurement_ids: dict[str, int] = field(default_factory=dict)
    peak_bytes: dict[str, int | None] = field(default_factory=dict)
    rulings: list[RulingRow] = field(default_factory=list)
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    """By point; without the replies' text."""
    transcripts: dict[str, list[Transcript]] = field(default_factory=dict)
    """By point."""
    outputs: dict[int, Agreement] = field(default_factory=dict)
    """By their places among its config's tasks."""

    @property
    def id(self) -> str:
        return self.assignment.id

    @property
    def tasks(self) -> list[Task]:
        return [task for task in self.round.tasks if task.config == self.config.name]

    def memory_at(self, point: str) -> int | None:
        return (
            self.peak_bytes.get(point) or (self.attempt and self.attempt.peak_memory_bytes) or None
        )

    def counts_at(self, point: str) -> bool:
        is_ok = self.attempt is not None and self.attempt.outcome == "ok"
        return is_ok and point in self.samples and not self.ruled_out_at(point)

    def ruled_out_at(self, point: str) -> RulingRow | None:
        return (
            self.ruling("lost") or self.ruling("superseded", point) or self.ruling("invalid", point)
        )

    def ruling(self, kind: RulingKind, point: str | None = None) -> RulingRow | None:
        """At that point; without one, anywhere in the attempt."""
        for ruling in self.rulings:
            here = point is None or ruling.measurement_id == self.measurement_ids.get(point)
            if ruling.kind == kind and here:
                return ruling
        return None


@dataclass(frozen=True, eq=False)
class RoundRuns:
    round: RoundRow
    stamp: object
    """Its cards, and counts of what is only ever appended: while they stay, so does all of it."""
    runs: list[Run]
    """In running order."""

    @cached_property
    def pending(self) -> list[Run]:
        return pending_of(self.runs)

    @cached_property
    def arrived(self) -> list[tuple[Run, AttemptRow]]:
        """Those that were not lost."""
        return [(run, run.attempt) for run in self.runs if run.attempt and not run.ruling("lost")]

    @cached_property
    def beyond_timing(self) -> list[tuple[Run, AttemptRow]]:
        """Of those, the few that failed or brought an untimed check."""
        return [
            (run, row)
            for run, row in self.arrived
            if row.outcome == "failed"
            or any((self.round.tasks, row.canary, run.answers, run.transcripts))
        ]

    @cached_property
    def timeline(self) -> list[tuple[datetime, float]]:
        return [(r.attempt.started_at, r.attempt.duration_s) for r in self.runs if r.attempt]


def pending_of(runs: Iterable[Run]) -> list[Run]:
    return [run for run in runs if run.attempt is None and not run.ruling("lost")]


def by_round(
    tx: Transaction,
    contest_id: int,
    configs: Mapping[int, ConfigRow],
    earlier: Iterable[RoundRuns] | None,
) -> list[RoundRuns]:
    """Those of `earlier` that have not changed are not read again. With None, nothing is packed."""
    stamps = {row[0]: row[1:] for row in tx.execute(_STAMPS, {"contest_id": contest_id})}
    found = {own.round.id: own for own in earlier or () if own.stamp == stamps.get(own.round.id)}
    for run in (run for own in found.values() for run in own.runs):
        run.config = configs[run.config.id]
    changed = [round_id for round_id in stamps if round_id not in found]
    for first in range(0, len(changed), _ROUNDS_AT_ONCE):
        wanted = {"round_ids": changed[first : first + _ROUNDS_AT_ONCE]}
        for round_ in tx.scalars(_ROUNDS, wanted):
            found[round_.id] = RoundRuns(round_, stamps[round_.id], [])
        runs = {}
        for assignment, round_id, config_id, attempt in tx.execute(_RUNS, wanted):
            runs[assignment.id] = Run(
                assignment, found[round_id].round, configs[config_id], attempt
            )
            found[round_id].runs.append(runs[assignment.id])
        for ruling in tx.scalars(_RULINGS, wanted):
            runs[ruling.attempt_id].rulings.append(ruling)
        if any(run.attempt for run in runs.values()):
            _add_samples(tx, runs, wanted, packed=earlier is not None)
            _add_untimed_replies(tx, runs, wanted)
    return [found[round_id] for round_id in stamps]


def _add_samples(
    tx: Transaction, runs: Mapping[str, Run], wanted: Mapping[str, list[int]], *, packed: bool
) -> None:
    figures: dict[str, dict[str, list[tuple[Any, ...]]]] = {}
    for row in tx.execute(_SAMPLES, wanted):
        attempt_id, measurement_id, point, peak_bytes = row[:4]
        runs[attempt_id].measurement_ids[point] = measurement_id
        runs[attempt_id].peak_bytes[point] = peak_bytes
        figures.setdefault(attempt_id, {}).setdefault(point, []).append(row[4:])
    for attempt_id, own in figures.items():
        samples = PackedSamples(own)
        runs[attempt_id].samples = samples if packed else dict(samples)


def _add_untimed_replies(
    tx: Transaction, runs: Mapping[str, Run], wanted: Mapping[str, list[int]]
) -> None:
    for scored in tx.execute(_ANSWERS, wanted):
        answer = Answer.model_validate(scored, from_attributes=True)
        runs[scored.attempt_id].answers.setdefault(answer.point, []).append(answer)
    for row in tx.scalars(_TRANSCRIPTS, wanted):
        transcript = Transcript.model_validate(row, from_attributes=True)
        runs[row.attempt_id].transcripts.setdefault(row.point, []).append(transcript)
    if any(run.round.tasks for run in runs.values()):
        for attempt_id, position, agreement in tx.execute(_OUTPUTS, wanted):
            runs[attempt_id].outputs[position] = agreement
