"""All that the store knows about one contest, read at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from sqlalchemy import bindparam, select

from orchestrator.model.lanes import LaneFields
from orchestrator.store import contests, experiments, records, runs
from orchestrator.store.database import Transaction
from orchestrator.store.runs import RoundRuns, Run
from orchestrator.store.tables import (
    ConfigRow,
    ContestRow,
    EntryRow,
    ExperimentRow,
    LaneRow,
    RoundRow,
)

__all__ = ["History", "Run", "load", "with_rounds_as_now"]

_LANES = select(LaneRow.id, LaneRow.fields).where(LaneRow.id.in_(bindparam("ids", expanding=True)))
_ENTRIES = (
    select(EntryRow.config_id, EntryRow.point, EntryRow.lane_id)
    .join(ConfigRow)
    .where(ConfigRow.contest_id == bindparam("contest_id"))
)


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
    origins: dict[str, ConfigRow]
    """By lane, where its holder's output was never checked: the config to check it against."""
    own_records: dict[str, records.Holding]
    by_round: list[RoundRuns]
    timeline_elsewhere: list[tuple[datetime, float]]
    lanes_elsewhere: int
    """Both are of the experiment's other contests."""

    @cached_property
    def rounds(self) -> list[RoundRow]:
        return [own.round for own in self.by_round]

    @cached_property
    def runs(self) -> list[Run]:
        """In running order."""
        return [run for own in self.by_round for run in own.runs]

    @cached_property
    def pending(self) -> list[Run]:
        return [run for own in self.by_round for run in own.pending]

    @cached_property
    def timeline(self) -> list[tuple[datetime, float]]:
        """Of the whole experiment."""
        here = (attempt for own in self.by_round for attempt in own.timeline)
        return sorted([*here, *self.timeline_elsewhere])

    @property
    def spent_s(self) -> float:
        """Of the experiment's budget."""
        return sum(seconds for _, seconds in self.timeline)

    def config(self, name: str) -> ConfigRow:
        return self._configs_by_name[name]

    def run(self, attempt_id: str) -> Run:
        return self._runs_by_id[attempt_id]

    def point_in(self, config: ConfigRow, lane_id: str) -> str | None:
        own = self.entries[config.id]
        return next((point for point, lane in own.items() if lane == lane_id), None)

    @cached_property
    def _configs_by_name(self) -> dict[str, ConfigRow]:
        return {config.name: config for config in self.configs}

    @cached_property
    def _runs_by_id(self) -> dict[str, Run]:
        return {run.id: run for run in self.runs}


def load(tx: Transaction, contest_id: int, earlier: Sequence[RoundRuns] | None = None) -> History:
    """`earlier` is for a reader that keeps the rounds, and spares it those that are unchanged."""
    contest = contests.get(tx, contest_id)
    experiment = experiments.get(tx, contest.experiment_id)
    own_configs = {row.id: row for row in contests.configs_of(tx, contest_id)}
    entries: dict[int, dict[str, str]] = {config_id: {} for config_id in own_configs}
    order = {point.name: at for at, point in enumerate(experiment.plan.points)}
    entered = tx.execute(_ENTRIES, {"contest_id": contest_id})
    for config_id, point, lane_id in sorted(entered, key=lambda entry: order[entry.point]):
        entries[config_id][point] = lane_id
    lanes = _lanes(tx, entries)
    current = {held.lane.id: held for held in records.current(tx, lanes)}
    own = {lane: held for lane, held in current.items() if held.config.contest_id == contest_id}
    opposed = current | {lane: records.before(tx, held.record) for lane, held in own.items()}
    holders = {lane: held for lane, held in opposed.items() if held}
    is_alone = not contests.has_siblings(tx, contest)
    return History(
        experiment=experiment,
        contest=contest,
        configs=list(own_configs.values()),
        entries=entries,
        lanes=lanes,
        holders=holders,
        origins={
            lane: records.origin_of(tx, held)
            for lane, held in holders.items()
            if held.record.output is None
        },
        own_records=own,
        by_round=runs.by_round(tx, contest_id, own_configs, earlier),
        timeline_elsewhere=[] if is_alone else experiments.timeline(tx, experiment.id, contest_id),
        lanes_elsewhere=0 if is_alone else contests.lanes_elsewhere(tx, contest),
    )


def with_rounds_as_now(tx: Transaction, past: History) -> History:
    """Within the transaction that loaded it, once that has added to its rounds and nothing else."""
    own_configs = {row.id: row for row in past.configs}
    return replace(past, by_round=runs.by_round(tx, past.contest.id, own_configs, past.by_round))


def _lanes(tx: Transaction, entries: Mapping[int, Mapping[str, str]]) -> dict[str, LaneFields]:
    ids = dict.fromkeys(lane for own in entries.values() for lane in own.values())
    fields = dict(tx.execute(_LANES, {"ids": list(ids)}).all())
    return {lane_id: fields[lane_id] for lane_id in ids}
