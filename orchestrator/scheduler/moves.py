"""A round stays on one card. If that card is lost, the round begins again on another."""

from collections.abc import Sequence

from agents.contract import Attempt, Setting
from orchestrator.scheduler import blame
from orchestrator.scheduler.fleet import Fleet
from orchestrator.store import attempts, jobs, rounds
from orchestrator.store.cluster_tables import JobRow
from orchestrator.store.database import Transaction
from orchestrator.store.history import History, Run
from orchestrator.store.tables import RoundRow, now


def expire(tx: Transaction, job: JobRow, runs: Sequence[Run]) -> None:
    """End a silent host's lease. Its round must move in the same transaction."""
    in_flight = next(run for run in runs if run.attempt is None and not run.ruling("lost"))
    job.in_flight = in_flight.id
    jobs.end(tx, job, "expired")


def move(
    tx: Transaction,
    round_: RoundRow,
    runs: Sequence[Run],
    device_ids: Sequence[str],
    why: str,
    fleet: Fleet,
    *,
    failures_stand: bool = True,
) -> None:
    """What the old card measured is kept, as is whatever it still sends, and none of it counts."""
    reason = f"Its round began again on another card, since {why}."
    trials: dict[int, list[Run]] = {}
    for run in runs:
        trials.setdefault(run.assignment.trial_id, []).append(run)
    for trial_id, own in trials.items():
        standing = [run for run in own if not run.ruling("lost")]
        failed = [r for r in standing if r.attempt and r.attempt.outcome == "failed"]
        kept = failed if failures_stand else []
        for run in standing:
            if run not in kept:
                attempts.rule(tx, run.id, "lost", reason)
        if not kept:
            attempt_id = rounds.assign(tx, trial_id, own[0].assignment.position)
            _fail_if_deadly(tx, trial_id, attempt_id, round_, fleet)
    round_.device_ids = tuple(device_ids)


def seek_second_opinion(tx: Transaction, past: History, fleet: Fleet) -> bool:
    """Move a round in which every server broke down: it may be the card. True if one moved."""
    for round_ in past.rounds:
        runs = [run for run in past.runs if run.round is round_]
        standing = [run.attempt for run in runs if not run.ruling("lost")]
        tried = {run.attempt.device_id for run in runs if run.attempt}
        if len(tried) != 1 or not all(row and row.cause in blame.CARD_CAUSES for row in standing):
            continue
        others = [i for i in past.contest.device_ids if i not in round_.device_ids]
        if cards := fleet.usable(others, past.contest.id):
            beside = [card.id for card in cards if card.host == cards[0].host]
            if len(chosen := beside[: len(round_.device_ids)]) == len(round_.device_ids):
                why = f"every trial of it failed on {round_.device_ids[0]}"
                move(tx, round_, runs, chosen, why, fleet, failures_stand=False)
                return True
    return False


def _fail_if_deadly(
    tx: Transaction, trial_id: int, attempt_id: str, round_: RoundRow, fleet: Fleet
) -> None:
    hosts = sorted(set(blame.hosts_taken_down(tx, trial_id)))
    card = fleet.cards.get(round_.device_ids[0])
    if len(hosts) >= blame.MOST_HOSTS and card:
        refusal = Attempt(
            id=attempt_id,
            outcome="failed",
            cause="agent_died",
            reason=f"{' and '.join(hosts)} each went down while it ran, so no other host gets it.",
            started_at=now(),
            setting=Setting(devices=(card,)),
        )
        tx.flush()
        attempts.add(tx, refusal)
