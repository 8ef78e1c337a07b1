"""Experiments on their way in and out, and whose turn it is."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from agents.errors import InputError
from orchestrator.scheduler.fleet import Fleet
from orchestrator.scheduler.placement import awaited_selectors, place
from orchestrator.scheduler.seat import Seat
from orchestrator.store import contests, decisions, experiments, history
from orchestrator.store.contests import OpenContest
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ExperimentState


@dataclass(frozen=True)
class _Placed:
    circumstances: object
    priority: int
    most_cards: int
    awaits_cards: bool


class Queue:
    """It remembers only what would be slow to read again: a plan can hold a whole dataset."""

    def __init__(self, seat: Seat, only: str | None) -> None:
        self._seat = seat
        self._only = only
        self._placed: dict[str, _Placed] = {}

    def admit(self, fleet: Fleet, heard: Collection[str]) -> bool:
        """Place what is new, and what newly arrived cards suit. True if anything was."""
        with self._seat.store.read() as tx:
            states = experiments.unfinished_states(tx, self._only)
        here = frozenset(
            card.id
            for card in fleet.cards.values()
            if card.host in heard and card.host not in fleet.drained
        )
        before = self._placed
        self._placed = {i: before[i] for i in states if i in before}
        stale = [
            i for i in states if i not in before or before[i].circumstances != (states[i], here)
        ]
        for experiment_id in stale:
            with self._seat.write() as tx:
                placed = self._place(tx, experiment_id, fleet, here)
            self._placed[experiment_id] = placed
        return bool(stale)

    def in_turn(self, tx: Transaction, fleet: Fleet) -> list[OpenContest]:
        """By priority, then the experiment that has had least, then its contest that has had least.

        So a short experiment overtakes a long one, and a budget is not spent on one card.
        """
        open_ = [c for c in contests.still_open(tx) if c.experiment_id in self._placed]
        owners = contests.owners_among_running(tx)
        had_ms: Counter[str | None] = Counter()
        rounds: Counter[int] = Counter()
        for turn in fleet.turns.values():
            had_ms[owners.get(turn.contest_id)] += round(turn.busy_s * 1000)
            rounds[turn.contest_id] += turn.rounds
        return sorted(
            open_,
            key=lambda c: (
                -self._placed[c.experiment_id].priority,
                had_ms[c.experiment_id],
                rounds[c.id],
                c.id,
            ),
        )

    def most_cards(self, contest: OpenContest) -> int:
        """That a trial of its experiment may need at once."""
        return self._placed[contest.experiment_id].most_cards

    def finish(self, open_: Iterable[OpenContest]) -> None:
        """End each experiment that has nothing left to run, and no card to wait for."""
        busy = {contest.experiment_id for contest in open_}
        for experiment_id, placed in self._placed.items():
            if experiment_id in busy or placed.awaits_cards:
                continue
            with self._seat.write() as tx:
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
        cards = max(layer.cards or 1 for config in plan.configs for layer in config.layers)
        return _Placed((state, here), plan.priority, cards, awaits_cards=on_cluster and awaits)


def _why_nothing_was_measured(tx: Transaction, experiment_id: str) -> str | None:
    reasons = []
    for contest in contests.of_experiment(tx, experiment_id):
        standings = [s for lane in decisions.in_force(tx, contest) for s in lane.standings]
        if any(standing.verdict != "invalid" for standing in standings):
            return None
        reasons += [c.refusal for c in history.load(tx, contest.id).configs if c.refusal]
        reasons += [standing.reason for standing in standings]
    return f"No config gave a measurement. {reasons[0]}"
