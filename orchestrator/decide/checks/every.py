"""All the checks of one contest."""

from orchestrator.decide.checks.accuracy import Accuracy
from orchestrator.decide.checks.canary import Canary
from orchestrator.decide.checks.greedy import Greedy
from orchestrator.decide.checks.looping import Looping
from orchestrator.decide.checks.output import OutputCheck
from orchestrator.decide.checks.replies import Check, Replies


class Checks:
    def __init__(self, replies: Replies) -> None:
        self.replies = replies
        self.canary = Canary(replies)
        self.greedy = Greedy(replies)
        self.accuracy = Accuracy(replies)
        self.output = OutputCheck(replies)
        self._all: tuple[Check, ...] = (
            self.greedy,
            self.accuracy,
            self.output,
            self.canary,
            Looping(replies),
        )

    def alarm(self, config: str) -> str | None:
        """Why it may hold no record, in any lane: what is wrong at one point is wrong."""
        return next(filter(None, (check.alarm(config) for check in self._all)), None)
