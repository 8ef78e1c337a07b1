"""All that the scheduler remembers of open contests, each behind its version in the store.

When a version changes, what was worked out from the last one goes. Only the rounds stay, since they
are append-only: each load holds them against the store's counts, and reads those that differ.
Forgetting anything costs time and nothing else.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from orchestrator.model.plan import Plan
from orchestrator.scheduler.poll_backoff import PollBackoff
from orchestrator.store import contests, history
from orchestrator.store.contests import Version
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.runs import PackedSamples, RoundRuns

# Some 30,000 trials of a usual size. Past it, the contests that were asked longest ago are dropped.
MOST_BYTES = 256 << 20
# Rough sizes in memory, with what evidence derives from them.
_RUN_BYTES, _REPLY_BYTES, _TOKEN_BYTES = 5000, 1500, 300


@dataclass(frozen=True)
class _Rounds:
    plan: Plan
    """The store parses a plan only if nobody holds it."""
    plan_bytes: int
    sizes: dict[RoundRuns, int]


@dataclass
class Known:
    version: Version | None = None
    backoff: PollBackoff = field(default_factory=PollBackoff)
    most_cards: int = 1
    """That one of its trials may need at once."""


class ContestCache:
    def __init__(self) -> None:
        self._known: defaultdict[int, Known] = defaultdict(Known)
        self._rounds: dict[int, _Rounds] = {}
        """The contest that was asked longest ago comes first."""
        self._bytes = 0
        self.changed_experiments: set[str] = set()
        """For the queue, which clears it once it has worked out their turns again."""

    def __getitem__(self, contest_id: int) -> Known:
        return self._known[contest_id]

    def sync(self, open_now: Collection[Version]) -> None:
        """With the store, which other processes write too. A contest that is not open goes."""
        for contest_id in self._known.keys() - {version.contest_id for version in open_now}:
            self.forget(contest_id)
            del self._known[contest_id]
        for version in open_now:
            if self[version.contest_id].version != version:
                self._renew(self[version.contest_id], version)

    def touch(self, tx: Transaction, contest_id: int, *, by_attempts: bool = False) -> None:
        """This transaction changes the contest; with `by_attempts`, only in that some arrive."""
        known, version = self[contest_id], contests.touch(tx, contest_id)
        if by_attempts and known.version and version.number == known.version.number + 1:
            known.version, known.backoff = version, known.backoff.after_attempts()
        else:
            self._renew(known, version)

    def doubt_all(self) -> None:
        for known in self._known.values():
            self._renew(known, known.version)

    def end_occupations(self) -> None:
        """They hold only for the fleet as it was."""
        for known in self._known.values():
            known.backoff.occupied = None

    def forget(self, contest_id: int) -> None:
        """Required after a rollback: what the transaction saw may never have been stored."""
        self._renew(self[contest_id], self[contest_id].version)
        self._drop_rounds(contest_id)

    def load(self, tx: Transaction, contest_id: int) -> History:
        kept = self._rounds.get(contest_id)
        past = history.load(tx, contest_id, list(kept.sizes) if kept else [])
        self[contest_id].most_cards = max(row.config.cards for row in past.configs)
        return self._keep(past)

    def with_rounds_as_now(self, tx: Transaction, past: History) -> History:
        return self._keep(history.with_rounds_as_now(tx, past))

    def _renew(self, known: Known, version: Version | None) -> None:
        known.version, known.backoff = version, PollBackoff()
        if version:
            self.changed_experiments.add(version.experiment_id)

    def _keep(self, past: History) -> History:
        plan, before = past.experiment.plan, self._drop_rounds(past.contest.id)
        sizes = before.sizes if before else {}
        kept = self._rounds[past.contest.id] = _Rounds(
            plan,
            before.plan_bytes if before else 2 * len(plan.model_dump_json()),
            {own: sizes.get(own) or _size_bytes(own) for own in past.by_round},
        )
        self._bytes += kept.plan_bytes + sum(kept.sizes.values())
        while self._bytes > MOST_BYTES and len(self._rounds) > 1:
            self._drop_rounds(next(iter(self._rounds)))
        return past

    def _drop_rounds(self, contest_id: int) -> _Rounds | None:
        if kept := self._rounds.pop(contest_id, None):
            self._bytes -= kept.plan_bytes + sum(kept.sizes.values())
        return kept


def _size_bytes(own: RoundRuns) -> int:
    return sum(
        _RUN_BYTES
        + (run.samples.size_bytes if isinstance(run.samples, PackedSamples) else 0)
        + _REPLY_BYTES * sum(map(len, run.answers.values()))
        + _TOKEN_BYTES * sum(len(t.token_ids) for each in run.transcripts.values() for t in each)
        for run in own.runs
    )
