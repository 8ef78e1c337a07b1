"""What a scheduler tells whoever shows its progress."""

from agents.activity import Activity
from agents.contract import Attempt
from orchestrator.scheduler.jobs import Work
from orchestrator.store.contests import OpenContest


class Observer:
    """Told what happens, for display only."""

    def activity(self, activity: Activity | None) -> None: ...
    def assigned(self, work: Work) -> None: ...
    def refused(self, config: str, reason: str) -> None: ...
    def attempted(self, attempt: Attempt) -> None: ...
    def faulted(self, host: str, fault: str) -> None: ...

    def broke(self, contest: OpenContest, error: Exception) -> None:
        """A contest could not be advanced. To return is to go on with the others."""
        raise error
