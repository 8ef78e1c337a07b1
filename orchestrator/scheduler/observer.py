"""What a scheduler tells whoever shows its progress, or writes its log."""

import logging

from agents.protocol.attempt import Attempt
from agents.protocol.orders import RoundJob
from agents.system.progress import Activity
from orchestrator.scheduler.jobs import Work
from orchestrator.scheduler.leadership import LeadershipLost
from orchestrator.store.contests import OpenContest
from orchestrator.store.troubles import Unavailable

_log = logging.getLogger("paddock")


class Observer:
    """Told what happens, for display only."""

    def activity(self, activity: Activity | None) -> None: ...
    def assigned(self, work: Work) -> None: ...
    def refused(self, config: str, reason: str) -> None: ...
    def left_out(self, sentence: str) -> None: ...
    def attempted(self, attempt: Attempt) -> None: ...
    def faulted(self, host: str, fault: str) -> None: ...

    def broke(self, contest: OpenContest, error: Exception) -> None:
        """A contest could not be advanced. To return is to go on with the others."""
        raise error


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

    def left_out(self, sentence: str) -> None:
        _log.info("%r", sentence)

    def attempted(self, attempt: Attempt) -> None:
        if attempt.outcome != "ok":
            _log.info("%s %s: %r", attempt.id, attempt.outcome, attempt.reason)

    def faulted(self, host: str, fault: str) -> None:
        _log.warning("%s: %s", host, fault)

    def broke(self, contest: OpenContest, error: Exception) -> None:
        """One experiment's fault must not stop the whole lab's night."""
        if isinstance(error, Unavailable | LeadershipLost):
            raise error
        if contest.id not in self._broken:
            _log.error("%s can't go on. Please report it.", contest.experiment_id, exc_info=error)
        self._broken.add(contest.id)
