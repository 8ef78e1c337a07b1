"""The next job of a contest, worked out from the store alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.contract import PrepareJob, RoundJob
from orchestrator.decide import cards
from orchestrator.decide.ladder import advance
from orchestrator.scheduler.evidence import evidence_of
from orchestrator.scheduler.opponents import bring_in_holders
from orchestrator.scheduler.steps import carry_out, rule_on_validity
from orchestrator.scheduler.trials import trials_of
from orchestrator.store import devices, history
from orchestrator.store.database import Conflict, Store, Transaction
from orchestrator.store.history import History, Run

# Each conflict is another experiment taking a lane at the same moment; a run of them is a fault.
_MOST_CONFLICTS = 5


@dataclass(frozen=True)
class Work:
    job: PrepareJob | RoundJob
    history: History


def next_work(store: Store, contest_id: int, device_ids: Sequence[str]) -> Work | None:
    """Advance the contest until it needs a device, and lease that. None once it is concluded."""
    conflicts = 0
    while True:
        try:
            with store.write() as tx:
                past = history.load(tx, contest_id)
                if past.contest.concluded_at or past.experiment.state != "running":
                    return None
                if job := _advance_once(tx, past, device_ids):
                    return Work(job, past)
        except Conflict:
            if (conflicts := conflicts + 1) == _MOST_CONFLICTS:
                raise


def _advance_once(
    tx: Transaction, past: History, device_ids: Sequence[str]
) -> PrepareJob | RoundJob | None:
    if unprepared := [c for c in past.configs if c.prepared is None and c.refusal is None]:
        return PrepareJob(
            device_ids=tuple(device_ids), configs={c.id: c.config for c in unprepared}
        )
    if pending := past.pending:
        return _lease(tx, past, [run for run in pending if run.round is pending[0].round])
    if not bring_in_holders(tx, past):
        evidence = evidence_of(past)
        rule_on_validity(tx, past, evidence)
        carry_out(tx, past, advance(evidence, past.experiment.plan.policy), device_ids)
    return None


def _lease(tx: Transaction, past: History, runs: Sequence[Run]) -> RoundJob:
    round_ = runs[0].round
    devices.lease(tx, round_.device_ids, round_.id)
    disturbed = devices.recently_disturbed(tx, round_.device_ids[0], cards.WINDOW)
    return RoundJob(
        device_ids=round_.device_ids,
        trials=trials_of(tx, past, runs),
        is_rerun=runs[0].assignment.rerun_of is not None,
        rest_s=cards.rest_s(disturbed),
    )
