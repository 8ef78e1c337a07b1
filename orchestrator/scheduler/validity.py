"""Rulings on invalid measurements, for SQL users. Decisions derive validity afresh."""

from agents.contract import Attempt
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.validity import may_be_a_stall, why_invalid
from orchestrator.scheduler import blame
from orchestrator.store import attempts, experiments
from orchestrator.store.database import Transaction
from orchestrator.store.history import History


def rule_on_arrival(tx: Transaction, attempt: Attempt, slot: attempts.Slot) -> None:
    """At once, so that the views are right for a round that never ends."""
    assignment, config = slot.assignment, slot.config
    plan = experiments.get(tx, slot.experiment_id).plan
    samples = {each.point: each.samples for each in attempt.measurements}
    faults = {
        p: why for p in samples if (why := why_invalid(plan.point(p), config.config, samples))
    }
    stalls = [why for point, why in faults.items() if may_be_a_stall(why, samples[point])]
    if stalls and blame.may_stall_again(tx, assignment.trial_id):
        blame.run_again(tx, assignment, f"Its host may have stalled: {stalls[0]}.")
    else:
        attempts.rule_invalid(tx, attempt.id, faults)


def rule_on_older(tx: Transaction, past: History, evidence: Evidence) -> None:
    """Release 0.1.0 stored an attempt unruled until its round ended."""
    for attempt in (attempt for round_ in evidence.rounds for attempt in round_.attempts):
        for each in (each for each in attempt.measurements if each.invalid):
            run = past.run(attempt.id)
            point = past.point_in(run.config, each.lane) or ""
            if not run.ruling("invalid", point):
                attempts.rule_invalid(tx, run.id, {point: each.invalid or ""})
