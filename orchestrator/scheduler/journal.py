"""What a head's scheduler writes to its log."""

import logging

from agents.activity import Activity
from agents.contract import Attempt, RoundJob
from orchestrator.scheduler.jobs import Work
from orchestrator.scheduler.observer import Observer
from orchestrator.scheduler.seat import Unseated
from orchestrator.store.contests import OpenContest
from orchestrator.store.database import Unavailable

_log = logging.getLogger("paddock")


def start_logging() -> None:
    # A log that a full disk refuses must not take the cluster down, or fill another disk.
    logging.raiseExceptions = False
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    _log.addHandler(handler)
    _log.setLevel(logging.INFO)
    _log.propagate = False


class Journal(Observer):
    def __init__(self) -> None:
        self._activity: Activity | None = None
        self._broken: set[int] = set()

    def activity(self, activity: Activity | None) -> None:
        if activity and activity != self._activity:
            _log.info("%s.", activity.label)
        self._activity = activity

    def assigned(self, work: Work) -> None:
        job = work.job
        what = f"round {job.trials[0].round_number + 1}" if isinstance(job, RoundJob) else "builds"
        _log.info("%s: %s on %s.", work.history.experiment.id, what, job.device_ids[0])

    def refused(self, config: str, reason: str) -> None:
        _log.info("%r was refused: %r", config, reason)

    def attempted(self, attempt: Attempt) -> None:
        if attempt.outcome != "ok":
            _log.info("%s %s: %r", attempt.id, attempt.outcome, attempt.reason)

    def faulted(self, host: str, fault: str) -> None:
        _log.warning("%s: %s", host, fault)

    def broke(self, contest: OpenContest, error: Exception) -> None:
        """One experiment's fault must not stop the whole lab's night."""
        if isinstance(error, Unavailable | Unseated):
            raise error
        if contest.id not in self._broken:
            _log.error("%s can't go on. Please report it.", contest.experiment_id, exc_info=error)
        self._broken.add(contest.id)
