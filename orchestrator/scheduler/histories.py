"""What the scheduler has already read of open contests, so that it reads only what is new.

Every load is checked against the store, so forgetting costs time and nothing else.
"""

from collections.abc import Collection
from dataclasses import dataclass

from orchestrator.model.plan import Plan
from orchestrator.store import history
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.runs import PackedSamples, RoundRuns

# Some 30,000 trials of a usual size. Past it, the contests that were asked longest ago are dropped.
MOST_BYTES = 256 << 20
# Rough sizes in memory, with what evidence derives from them.
_RUN_BYTES, _REPLY_BYTES, _TOKEN_BYTES = 5000, 1500, 300


@dataclass(frozen=True)
class _Kept:
    plan: Plan
    """The store parses a plan only if nobody holds it."""
    plan_bytes: int
    rounds: dict[RoundRuns, int]
    """With the size of each."""


class Histories:
    def __init__(self) -> None:
        self._kept: dict[int, _Kept] = {}
        self._bytes = 0

    def load(self, tx: Transaction, contest_id: int) -> History:
        kept = self._kept.get(contest_id)
        return self._keep(history.load(tx, contest_id, list(kept.rounds) if kept else []))

    def with_rounds_as_now(self, tx: Transaction, past: History) -> History:
        return self._keep(history.with_rounds_as_now(tx, past))

    def forget(self, contest_id: int) -> None:
        """Required after a rollback: what the transaction saw may never have been stored."""
        if kept := self._kept.pop(contest_id, None):
            self._bytes -= kept.plan_bytes + sum(kept.rounds.values())

    def keep_only(self, contest_ids: Collection[int]) -> None:
        for contest_id in self._kept.keys() - contest_ids:
            self.forget(contest_id)

    def _keep(self, past: History) -> History:
        plan, before = past.experiment.plan, self._kept.get(past.contest.id)
        sizes = before.rounds if before else {}
        kept = _Kept(
            plan,
            before.plan_bytes if before else 2 * len(plan.model_dump_json()),
            {own: sizes.get(own) or _size_bytes(own) for own in past.by_round},
        )
        self.forget(past.contest.id)
        self._kept[past.contest.id] = kept
        self._bytes += kept.plan_bytes + sum(kept.rounds.values())
        while self._bytes > MOST_BYTES and len(self._kept) > 1:
            self.forget(next(iter(self._kept)))
        return past


def _size_bytes(own: RoundRuns) -> int:
    return sum(
        _RUN_BYTES
        + (run.samples.size_bytes if isinstance(run.samples, PackedSamples) else 0)
        + _REPLY_BYTES * sum(map(len, run.answers.values()))
        + _TOKEN_BYTES * sum(len(t.token_ids) for each in run.transcripts.values() for t in each)
        for run in own.runs
    )
