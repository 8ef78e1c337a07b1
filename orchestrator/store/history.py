"""All that the store knows about one contest, read at one moment."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from sqlalchemy import Select, select

from agents.contract import Answer, Sample, Transcript
from orchestrator.decide.identity import LaneFields
from orchestrator.store import contests, experiments, records
from orchestrator.store.database import Transaction
from orchestrator.store.tables import (
    AnswerRow,
    AssignmentRow,
    AttemptRow,
    ConfigRow,
    ContestRow,
    EntryRow,
    ExperimentRow,
    LaneRow,
    MeasurementRow,
    RoundRow,
    RulingKind,
    RulingRow,
    SampleRow,
    TranscriptRow,
    TrialRow,
)

_FIGURE_COLUMNS = [
    getattr(SampleRow, name)
    for name in Sample.model_fields
    if name not in ("text", "token_ids", "timings")
]
_SCORE_COLUMNS = [getattr(AnswerRow, name) for name in Answer.model_fields if name != "text"]


@dataclass
class Run:
    """An assignment, and its attempt if that has arrived."""

    assignment: AssignmentRow
    round: RoundRow
    config: ConfigRow
    attempt: AttemptRow | None
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    """By point; without the replies' text."""
    measurement_ids: dict[str, int] = field(default_factory=dict)
    rulings: list[RulingRow] = field(default_factory=list)
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    """By point; without the replies' text."""
    transcripts: dict[str, list[Transcript]] = field(default_factory=dict)
    """By point."""

    @property
    def id(self) -> str:
        return self.assignment.id

    def ruling(self, kind: RulingKind, point: str | None = None) -> RulingRow | None:
        """At that point; without one, anywhere in the attempt."""
        for ruling in self.rulings:
            here = point is None or ruling.measurement_id == self.measurement_ids.get(point)
            if ruling.kind == kind and here:
                return ruling
        return None


@dataclass(frozen=True)
class History:
    experiment: ExperimentRow
    contest: ContestRow
    configs: list[ConfigRow]
    entries: dict[int, dict[str, str]]
    """For each config's id, its lane at each point."""
    lanes: dict[str, LaneFields]
    holders: dict[str, records.Holding]
    """By lane: whom this contest has to beat. Never a record that it set itself."""
    own_records: dict[str, records.Holding]
    rounds: list[RoundRow]
    runs: list[Run]
    """In running order."""
    timeline: list[tuple[datetime, float]]
    """Of the whole experiment."""
    lanes_elsewhere: int

    def config(self, name: str) -> ConfigRow:
        return next(config for config in self.configs if config.name == name)

    def run(self, attempt_id: str) -> Run:
        return self._runs_by_id[attempt_id]

    @cached_property
    def _runs_by_id(self) -> dict[str, Run]:
        return {run.id: run for run in self.runs}

    def point_in(self, config: ConfigRow, lane_id: str) -> str | None:
        own = self.entries[config.id]
        return next((point for point, lane in own.items() if lane == lane_id), None)

    @property
    def pending(self) -> list[Run]:
        return pending_of(self.runs)


def pending_of(runs: Iterable[Run]) -> list[Run]:
    return [run for run in runs if run.attempt is None and not run.ruling("lost")]


def load(tx: Transaction, contest_id: int) -> History:
    contest = contests.get(tx, contest_id)
    own_configs = select(ConfigRow).where(ConfigRow.contest_id == contest_id)
    configs = {row.id: row for row in tx.scalars(own_configs.order_by(ConfigRow.id))}
    own_rounds = select(RoundRow).where(RoundRow.contest_id == contest_id)
    rounds = {row.id: row for row in tx.scalars(own_rounds.order_by(RoundRow.number))}
    own_entries = select(EntryRow).join(ConfigRow).where(ConfigRow.contest_id == contest_id)
    entries: dict[int, dict[str, str]] = {config_id: {} for config_id in configs}
    experiment = experiments.get(tx, contest.experiment_id)
    order = {point.name: at for at, point in enumerate(experiment.plan.points)}
    for entry in sorted(tx.scalars(own_entries), key=lambda entry: order[entry.point]):
        entries[entry.config_id][entry.point] = entry.lane_id
    lane_ids = dict.fromkeys(lane for own in entries.values() for lane in own.values())
    lanes = {r.id: r.fields for r in tx.scalars(select(LaneRow).where(LaneRow.id.in_(lane_ids)))}
    current = {held.lane.id: held for held in records.current(tx, lanes)}
    own = {lane: held for lane, held in current.items() if held.config.contest_id == contest_id}
    opposed = current | {lane: records.before(tx, held.record) for lane, held in own.items()}
    return History(
        experiment=experiment,
        contest=contest,
        configs=list(configs.values()),
        entries=entries,
        lanes={lane_id: lanes[lane_id] for lane_id in lane_ids},
        holders={lane: held for lane, held in opposed.items() if held},
        own_records=own,
        rounds=list(rounds.values()),
        runs=_runs(tx, contest_id, configs, rounds),
        timeline=experiments.timeline(tx, experiment.id),
        lanes_elsewhere=contests.lanes_elsewhere(tx, contest),
    )


def _runs(
    tx: Transaction, contest_id: int, configs: dict[int, ConfigRow], rounds: dict[int, RoundRow]
) -> list[Run]:
    assigned = (
        select(AssignmentRow.id)
        .join(TrialRow)
        .join(RoundRow)
        .where(RoundRow.contest_id == contest_id)
    )
    rows = tx.execute(
        assigned.with_only_columns(AssignmentRow, TrialRow.round_id, TrialRow.config_id, AttemptRow)
        .outerjoin(AttemptRow, AttemptRow.id == AssignmentRow.id)
        .order_by(RoundRow.number, AssignmentRow.position, AttemptRow.started_at.nulls_last())
    )
    runs = {
        assignment.id: Run(assignment, rounds[round_id], configs[config_id], attempt)
        for assignment, round_id, config_id, attempt in rows
    }
    samples = tx.execute(
        select(MeasurementRow.attempt_id, MeasurementRow.id, MeasurementRow.point, *_FIGURE_COLUMNS)
        .join(SampleRow)
        .where(MeasurementRow.attempt_id.in_(assigned))
        .order_by(MeasurementRow.id, SampleRow.position)
    )
    names = [column.key for column in _FIGURE_COLUMNS]
    for attempt_id, measurement_id, point, *values in samples:
        run = runs[attempt_id]
        run.measurement_ids[point] = measurement_id
        run.samples.setdefault(point, []).append(Sample(**dict(zip(names, values, strict=True))))
    rulings = select(RulingRow).where(RulingRow.attempt_id.in_(assigned)).order_by(RulingRow.id)
    for ruling in tx.scalars(rulings):
        runs[ruling.attempt_id].rulings.append(ruling)
    _add_untimed_replies(tx, runs, assigned)
    return list(runs.values())


def _add_untimed_replies(tx: Transaction, runs: dict[str, Run], assigned: Select[str]) -> None:
    answers = select(AnswerRow.attempt_id, *_SCORE_COLUMNS).order_by(AnswerRow.position)
    for scored in tx.execute(answers.where(AnswerRow.attempt_id.in_(assigned))):
        answer = Answer.model_validate(scored, from_attributes=True)
        runs[scored.attempt_id].answers.setdefault(answer.point, []).append(answer)
    transcripts = select(TranscriptRow).order_by(TranscriptRow.position)
    for row in tx.scalars(transcripts.where(TranscriptRow.attempt_id.in_(assigned))):
        transcript = Transcript.model_validate(row, from_attributes=True)
        runs[row.attempt_id].transcripts.setdefault(row.point, []).append(transcript)
