"""A round stays on one card. If that card is lost, the round begins again on another."""

from collections.abc import Sequence

from agents.protocol.attempt import Attempt, Setting
from orchestrator.model.reasons import CARD_CAUSES, Loss, loss_in_words
from orchestrator.scheduler import failure_policy
from orchestrator.scheduler.fleet import Fleet
from orchestrator.store import attempts, failures, jobs, rounds
from orchestrator.store.cluster_tables import JobRow
from orchestrator.store.database import Transaction
from orchestrator.store.history import History
from orchestrator.store.runs import Run, pending_of
from orchestrator.store.tables import RoundRow, now


def may_leave(tx: Transaction, job: JobRow | None, runs: Sequence[Run], fleet: Fleet) -> bool:
    """Whether a round whose card is lost may go to another."""
    pending = pending_of(runs)
    # A rerun by hand must not be a way to measure a whole healthy round afresh.
    if all(run.assignment.by_hand for run in pending):
        return False
    if job is None or job.host in fleet.drained:
        return True
    # Silence proves nothing, so it is neither failed nor sent on, until one of the hosts says more.
    hosts = {job.host, *failure_policy.hosts_taken_down(tx, pending[0].assignment.trial_id)}
    return len(hosts) < failure_policy.MOST_HOSTS


def expire(tx: Transaction, job: JobRow, runs: Sequence[Run]) -> None:
    """End a silent host's lease. Its round must move in the same transaction."""
    job.in_flight = pending_of(runs)[0].id
    jobs.end(tx, job, "expired")


def move(
    tx: Transaction,
    round_: RoundRow,
    runs: Sequence[Run],
    device_ids: Sequence[str],
    loss: Loss,
    detail: str,
    fleet: Fleet,
) -> None:
    """What the old card measured is kept, as is whatever it still sends, and none of it counts."""
    reason = loss_in_words(loss, detail)
    trials: dict[int, list[Run]] = {}
    for run in runs:
        trials.setdefault(run.assignment.trial_id, []).append(run)
    for trial_id, own in trials.items():
        standing = [run for run in own if not run.ruling("lost")]
        failed = [r for r in standing if r.attempt and r.attempt.outcome == "failed"]
        kept = [] if loss == "all_failed" else failed
        for run in standing:
            if run not in kept:
                attempts.rule(tx, run.id, "lost", reason, loss=loss)
        if not kept:
            attempt_id = rounds.assign(tx, trial_id, own[0].assignment.position)
            _fail_if_deadly(tx, trial_id, attempt_id, round_, fleet)
    rounds.place(tx, round_, device_ids)


def seek_second_opinion(tx: Transaction, past: History, fleet: Fleet) -> bool:
    """Move a round in which every server broke down: it may be the card. True if one moved."""
    for own in past.by_round:
        round_, runs = own.round, own.runs
        if own.pending or not all(row.cause in CARD_CAUSES for _, row in own.arrived):
            continue
        if failures.was_lost_as(tx, runs[0].assignment.trial_id, "all_failed"):
            continue
        others = [i for i in past.contest.device_ids if i not in round_.device_ids]
        if cards := fleet.usable(others, past.contest.id):
            beside = [card.id for card in cards if card.host == cards[0].host]
            if len(chosen := beside[: len(round_.device_ids)]) == len(round_.device_ids):
                move(tx, round_, runs, chosen, "all_failed", round_.device_ids[0], fleet)
                return True
    return False


def _fail_if_deadly(
    tx: Transaction, trial_id: int, attempt_id: str, round_: RoundRow, fleet: Fleet
) -> None:
    hosts = sorted(set(failure_policy.hosts_taken_down(tx, trial_id)))
    card = fleet.cards.get(round_.device_ids[0])
    if len(hosts) >= failure_policy.MOST_HOSTS and card:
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
