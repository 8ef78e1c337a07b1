"""What someone who follows an experiment asks of the store."""

from agents.contract import Metric
from agents.frozen import Frozen
from orchestrator.decide.metrics import figure
from orchestrator.questions import question
from orchestrator.reports.attempts import AttemptLog, attempt_logs
from orchestrator.reports.experiment import ExperimentReport, experiment_report
from orchestrator.reports.status import JobStatus, fleet_as_stored, running_jobs, waiting_of
from orchestrator.scheduler.seat import seated
from orchestrator.store import attempts, experiments
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ExperimentState


class FinishedAttempt(Frozen):
    id: str
    label: str
    outcome: str
    reason: str | None
    metric: Metric | None
    value: float | None


class ExperimentProgress(Frozen):
    state: ExperimentState
    waiting: str | None
    jobs: tuple[JobStatus, ...]
    attempts: tuple[FinishedAttempt, ...]


@question
def progress_of(tx: Transaction, experiment_id: str, seen: frozenset[str]) -> ExperimentProgress:
    """With the attempts that are not among those `seen`."""
    row, seat = experiments.get(tx, experiment_id), seated(tx)
    fleet = fleet_as_stored(tx, seat)
    finished = []
    for attempt, round_, config in experiments.arrivals(tx, experiment_id):
        if attempt.id in seen:
            continue
        first = next(iter(attempts.measurements_in_full(tx, attempt.id)), None)
        metric = row.plan.point(first.point).metric if first else None
        finished.append(
            FinishedAttempt(
                id=attempt.id,
                label=f"{attempt.setting.devices[0].host}: round {round_ + 1}, {config}",
                outcome=attempt.outcome,
                reason=attempt.reason,
                metric=metric,
                value=figure(metric, first.samples) if metric and first else None,
            )
        )
    return ExperimentProgress(
        state=row.state,
        waiting=waiting_of(tx, row, seat, fleet),
        jobs=tuple(job for job in running_jobs(tx, fleet) if job.experiment == experiment_id),
        attempts=tuple(finished),
    )


@question
def shown(tx: Transaction, wanted: str | None) -> ExperimentReport:
    return experiment_report(tx, experiments.find(tx, wanted))


@question
def logged(tx: Transaction, wanted: str | None, config: str | None) -> list[AttemptLog]:
    return attempt_logs(tx, wanted, config)
