"""Experiments on their way in and out, and whose turn it is."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

from agents.system.errors import InputError
from orchestrator.model import watched
from orchestrator.model.refusals import could_not_run
from orchestrator.scheduler.contest_cache import ContestCache
from orchestrator.scheduler.fleet import Fleet
from orchestrator.scheduler.leadership import Leadership
from orchestrator.scheduler.placement import awaited_selectors, place
from orchestrator.store import contests, decisions, experiments
from orchestrator.store.contests import OpenContest
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ExperimentState


@dataclass(frozen=True)
class _Placed:
    circumstances: object
    priority: int
    awaits_cards: bool


class Queue:
    def __init__(self, leadership: Leadership, cache: ContestCache, only: str | None) -> None:
        self._leadership = leadership
        self._cache = cache
        self._only = only
        self._here: frozenset[str] = frozenset()
        self._placed: dict[str, _Placed] = {}
        self._turns: dict[OpenContest, tuple[int, ...]] = {}
        self._in_turn: list[OpenContest] = []

    def admit(self, fleet: Fleet, heard: Collection[str]) -> None:
        """Place what is new, and what newly arrived cards suit."""
        with self._leadership.store.read() as tx:
            states = experiments.unfinished_states(tx, self._only)
            self._cache.sync([v for v in contests.open_versions(tx) if v.experiment_id in states])
        here = frozenset(
            card.id
            for card in fleet.cards.values()
            if card.host in heard and card.host not in fleet.drained
        )
        # The same object compares at once.
        self._here = here = self._here if here == self._here else here
        before = self._placed
        self._placed = {i: before[i] for i in states if i in before}
        stale = [
            i for i in states if i not in before or before[i].circumstances != (states[i], here)
        ]
        for experiment_id in stale:
            with self._leadership.write() as tx:
                placed = self._place(tx, experiment_id, fleet, here)
            self._placed[experiment_id] = placed

    def in_turn(self) -> list[OpenContest]:
        """By priority, then the experiment that has had least, then its contest that has had least.

        So a short experiment overtakes a long one, and a budget is not spent on one card.
        """
        if not (changed := self._cache.changed_experiments):
            return self._in_turn
        with self._leadership.store.read() as tx:
            shares = contests.shares(tx, changed & self._placed.keys())
        had_ms: Counter[str] = Counter()
        for share in shares:
            had_ms[share.experiment_id] += round(share.busy_s * 1000)
        turns = {c: turn for c, turn in self._turns.items() if c.experiment_id not in changed}
        for share in shares:
            if contest := share.contest:
                priority = self._placed[share.experiment_id].priority
                turns[contest] = -priority, had_ms[share.experiment_id], share.rounds, contest.id
        self._turns = turns
        changed.clear()
        self._in_turn = sorted(turns, key=turns.__getitem__)
        return self._in_turn

    def giving_way(self, card_ids: Collection[str]) -> set[int]:
        """Watches' contests, if anyone else's has one of these cards. As of the last `in_turn`."""
        last_first = reversed(self._in_turn)
        own = set(takewhile(lambda c: -self._turns[c][0] == watched.PRIORITY, last_first))
        others = (c for c in self._in_turn if c not in own)
        is_wanted = own and any(not c.device_ids.isdisjoint(card_ids) for c in others)
        return {c.id for c in own} if is_wanted else set()

    def finish(self) -> None:
        """End each experiment that has nothing left to run, and no card to wait for."""
        busy = {contest.experiment_id for contest in self.in_turn()}
        for experiment_id, placed in self._placed.items():
            if experiment_id in busy or placed.awaits_cards:
                continue
            with self._leadership.write() as tx:
                own = contests.of_experiment(tx, experiment_id)
                if own and all(contest.concluded_at for contest in own):
                    error = _why_nothing_was_measured(tx, experiment_id)
                    end: ExperimentState = "failed" if error else "done"
                    experiments.change_state(tx, experiment_id, ["running"], end, error)

    def _place(
        self, tx: Transaction, experiment_id: str, fleet: Fleet, here: frozenset[str]
    ) -> _Placed:
        experiment = experiments.get(tx, experiment_id)
        plan, on_cluster = experiment.plan, self._only is None
        known = [
            card
            for card in fleet.cards.values()
            if card.id in here or (on_cluster and card.host not in fleet.drained)
        ]
        try:
            if place(tx, experiment_id, plan, known, here, may_wait=on_cluster):
                experiments.change_state(tx, experiment_id, ["queued"], "running")
        except InputError as error:
            experiments.change_state(
                tx, experiment_id, experiments.UNFINISHED, "failed", str(error)
            )
        state = experiments.state_of(tx, experiment_id)
        awaits = state == "queued" or bool(awaited_selectors(tx, experiment_id, plan, known, here))
        for contest in contests.of_experiment(tx, experiment_id):
            self._cache.touch(tx, contest.id)
        return _Placed((state, here), plan.priority, awaits_cards=on_cluster and awaits)


def _why_nothing_was_measured(tx: Transaction, experiment_id: str) -> str | None:
    reasons = []
    for contest in contests.of_experiment(tx, experiment_id):
        standings = [s for lane in decisions.in_force(tx, contest) for s in lane.standings]
        if any(standing.verdict != "invalid" for standing in standings):
            return None
        configs = contests.configs_of(tx, contest.id)
        reasons += could_not_run((c.name, c.refusal) for c in configs if c.refusal)
        reasons += [standing.reason for standing in standings]
    return " ".join(["No config gave a measurement.", *reasons[:1]])
