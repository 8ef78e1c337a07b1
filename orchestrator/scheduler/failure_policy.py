"""Whether a failure is the config's, the card's, or nobody's."""

from collections.abc import Iterable
from datetime import timedelta

from agents.protocol.attempt import Attempt
from orchestrator.model.reasons import BROKEN_CAUSES, CARD_CAUSES, Loss, loss_in_words
from orchestrator.store import attempts, contests, devices, failures, jobs, records, rounds
from orchestrator.store.database import Transaction
from orchestrator.store.tables import AssignmentRow, now

# A trial that is cut off this often is the cause, not the victim.
MOST_DEATHS = 3
# Each hang costs the host's whole silence timeout.
MOST_HANGS = 2
# One host may have gone down by chance. A third is never put at risk.
MOST_HOSTS = 2
# With no good attempt between them, and not all of one config.
FAILURES_TO_QUARANTINE = 3
# Then it gets a fresh start: a driver's reset or a reboot may have cured it.
QUARANTINE = timedelta(minutes=30)


def is_cut_off(tx: Transaction, attempt: Attempt, assignment: AssignmentRow) -> bool:
    """Whether a stored attempt says nothing of its config, so that its trial is run again."""
    if attempt.cause in ("stopped", "hidden_config"):
        return True
    own = failures.of_trial(tx, assignment.trial_id)
    if attempt.cause == "agent_died":
        hosts = [row.setting.devices[0].host for row in own if row.cause == "agent_died"]
        return len(hosts) < MOST_DEATHS and len(set(hosts)) < MOST_HOSTS
    if attempt.cause == "hang" or attempt.killed:
        # Over all its trials: a config that the kernel kills now and then must hold no record.
        config_id = attempts.config_of(tx, assignment).id
        mishaps = failures.count_for_config(tx, config_id, ("crash", "hang"))
        return mishaps < MOST_DEATHS and sum(row.cause == "hang" for row in own) < MOST_HANGS
    if attempt.cause in BROKEN_CAUSES:
        # Its record is at stake, so one failure is not enough.
        config = attempts.config_of(tx, assignment)
        return len(own) < MOST_DEATHS and records.is_a_holder(tx, config.fingerprint)
    return False


def may_stall_again(tx: Transaction, trial_id: int) -> bool:
    """A server whose clock is wrong looks like a stall every time, and so gets no further try."""
    return sum(row.outcome == "ok" for row in failures.of_trial(tx, trial_id)) < MOST_DEATHS


def hosts_taken_down(tx: Transaction, trial_id: int) -> list[str]:
    """Once for each attempt in which its agent died, or its host fell silent and said no more."""
    hosts = jobs.expired_during(tx, trial_id)
    for row in failures.of_trial(tx, trial_id):
        if row.cause == "agent_died":
            hosts[row.id] = row.setting.devices[0].host
        else:
            hosts.pop(row.id, None)
    return list(hosts.values())


def run_again(
    tx: Transaction, assignment: AssignmentRow, reason: str, loss: Loss | None = None
) -> None:
    attempts.rule(tx, assignment.id, "lost", reason, loss=loss)
    rerun = assignment.rerun_of, assignment.rerun_reason, assignment.by_hand
    rounds.assign(tx, assignment.trial_id, assignment.position, *rerun)


def review_cards(tx: Transaction, device_ids: Iterable[str]) -> set[int]:
    """Quarantine each that fails again and again. Gives the contests whose trials it clears."""
    cleared = set()
    for device_id in device_ids:
        card = devices.get(tx, device_id)
        is_out = card.quarantined_until is not None and card.quarantined_until > now()
        let_out_at = None if is_out else card.quarantined_until
        marks = (failures.last_success_at(tx, device_id), card.pardoned_at, let_out_at)
        since = max(filter(None, marks), default=None)
        failed = [
            failure
            for failure in failures.of_proven_configs(tx, device_id, CARD_CAUSES, since)
            # A trial is cleared once. If it fails again, it may be its prompts that crash servers.
            if not failures.was_lost_as(tx, failure.assignment.trial_id, "quarantined")
        ]
        silences = jobs.card_failures(tx, card.host, device_id, since)
        reasons = [failure.reason for failure in failed] + silences
        witnesses = len({failure.config.fingerprint for failure in failed}) + len(silences)
        if not is_out:
            if len(reasons) < FAILURES_TO_QUARANTINE or witnesses < 2:
                continue
            card.quarantined_until = now() + QUARANTINE
            card.quarantine_reason = f"it failed {len(reasons)} times in a row. {reasons[-1]}"
        for failure in failed:
            if not failure.is_lost and not contests.get(tx, failure.config.contest_id).concluded_at:
                reason = loss_in_words("quarantined", failure.reason)
                run_again(tx, failure.assignment, reason, "quarantined")
                cleared.add(failure.config.contest_id)
    return cleared
