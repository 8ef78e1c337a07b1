"""What published pages ask of the store, beyond what the commands do."""

from collections.abc import Mapping

from agents.protocol.devices import Device
from agents.system.errors import InputError
from agents.system.frozen import Frozen
from agents.system.secrecy import SECRET
from orchestrator.results.attempts import AttemptLog, public_logs
from orchestrator.results.status import ExperimentStatus, Status, current_status, status
from orchestrator.store import attempts, contests, devices, experiments, history
from orchestrator.store.database import Transaction
from orchestrator.store.held_secrets import fingerprints_of_secrets
from orchestrator.store.tables import ExperimentRow

# Few, as every page asks. A page's own paths name the users that matter most to it.
_RECENT_EXPERIMENTS = 10


class AttemptInContext(AttemptLog):
    experiment: str
    experiment_name: str
    rerun_as: tuple[str, ...]
    """The attempts that ran its trial again."""
    rerun_of_arrived: bool
    """Whether `rerun_of` ever reported back, and so can be looked at."""


def get_attempt(tx: Transaction, start_of_id: str) -> AttemptInContext:
    assignment = attempts.find(tx, start_of_id)
    if assignment is None:
        raise InputError(f'There is no attempt "{start_of_id}". An experiment lists its own.')
    past = history.load(tx, attempts.config_of(tx, assignment).contest_id)
    arrived = {run.id: run.assignment.rerun_of for run in past.runs if run.attempt}
    [log] = public_logs(tx, assignment.id)
    return _in_context(log, past.experiment, arrived)


def attempts_of(tx: Transaction, experiment_id: str) -> list[AttemptInContext]:
    experiment, logs = experiments.get(tx, experiment_id), public_logs(tx, experiment_id)
    arrived = {log.id: log.rerun_of for log in logs}
    return [_in_context(log, experiment, arrived) for log in logs]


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


def overview(tx: Transaction, recent: int) -> Status:
    """That a head is up is told, but not where."""
    found = current_status(tx, recent)
    return found.model_copy(update={"head": found.head and SECRET})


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


class Surroundings(Frozen):
    """Where the names of hosts and users show, whatever page is being made."""

    devices: tuple[Device, ...]
    spec_paths: tuple[str, ...]
    private_fingerprints: tuple[str, ...]
    """A short secret could be guessed from one, given the rest of its config."""


def surroundings(tx: Transaction) -> Surroundings:
    recent = experiments.unfinished_and_recent(tx, _RECENT_EXPERIMENTS)
    return Surroundings(
        devices=tuple(devices.last_seen(tx).values()),
        spec_paths=tuple({row.spec_path for row in recent}),
        private_fingerprints=fingerprints_of_secrets(tx),
    )
