"""The site's own questions to the store."""

from collections.abc import Mapping

from agents.errors import InputError
from agents.secrecy import SECRET
from orchestrator.exchange.imports import ImportedFigure, imported_figures
from orchestrator.questions import question
from orchestrator.reports.attempts import AttemptLog, attempt_logs
from orchestrator.reports.status import ExperimentStatus, Status, current_status, status
from orchestrator.store import attempts, contests, experiments, history
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ExperimentRow


class AttemptInContext(AttemptLog):
    experiment: str
    experiment_name: str
    rerun_as: tuple[str, ...]
    """The attempts that ran its trial again."""
    rerun_of_arrived: bool
    """Whether `rerun_of` ever reported back, and so can be looked at."""


@question
def attempt(tx: Transaction, start_of_id: str) -> AttemptInContext:
    assignment = attempts.find(tx, start_of_id)
    if assignment is None:
        raise InputError(f'There is no attempt "{start_of_id}". An experiment lists its own.')
    past = history.load(tx, attempts.config_of(tx, assignment).contest_id)
    arrived = {run.id: run.assignment.rerun_of for run in past.runs if run.attempt}
    [log] = attempt_logs(tx, assignment.id, None)
    return _in_context(log, past.experiment, arrived)


@question
def attempts_of(tx: Transaction, experiment_id: str) -> list[AttemptInContext]:
    experiment, logs = experiments.get(tx, experiment_id), attempt_logs(tx, experiment_id, None)
    arrived = {log.id: log.rerun_of for log in logs}
    return [_in_context(log, experiment, arrived) for log in logs]


@question
def pulse(tx: Transaction, wanted: str) -> tuple[ExperimentStatus, str]:
    """With a text that changes when its page would. Far cheaper than making that page."""
    row = experiments.find(tx, wanted)
    [now] = status(tx, [row]).experiments
    own = [
        (contests.progress_of(tx, contest.id), contest.concluded_at)
        for contest in contests.of_experiment(tx, row.id)
    ]
    labels = [job.activity and job.activity.label for job in now.jobs]
    return now, repr((now.state, now.attempts, now.waiting, labels, own))


@question
def overview(tx: Transaction, recent: int) -> Status:
    """That a head is up is told, but not where."""
    found = current_status(tx, recent)
    return found.model_copy(update={"head": found.head and SECRET})


@question
def imported(tx: Transaction) -> list[ImportedFigure]:
    """Where a file lay is nobody else's business."""
    return [figure.model_copy(update={"path": figure.file}) for figure in imported_figures(tx)]


def _in_context(
    log: AttemptLog, experiment: ExperimentRow, arrived: Mapping[str, str | None]
) -> AttemptInContext:
    """`arrived` gives, for each attempt that reported back, the one that it reran."""
    return AttemptInContext(
        **dict(log),
        experiment=experiment.id,
        experiment_name=experiment.name,
        rerun_as=tuple(rerun for rerun, first in arrived.items() if first == log.id),
        rerun_of_arrived=log.rerun_of in arrived,
    )
