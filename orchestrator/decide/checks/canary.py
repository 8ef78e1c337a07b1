"""Whether a config still answers the small questions that its reference does."""

from collections.abc import Sequence

from agents.protocol.attempt import CanaryAnswer
from orchestrator.decide.checks.replies import Entrant, Replies

# Rounding changes a word here and there, which can cost a weak model a task or two.
FEWEST_LOST = 3


class Canary:
    def __init__(self, replies: Replies) -> None:
        self._replies = replies
        self._scores = {name: _tasks_passed(own) for name, own in replies.canaries.items()}

    def is_owed(self, config: str) -> bool:
        return config not in self._scores

    def alarm(self, config: str) -> str | None:
        if config not in self._scores:
            return None
        reference = self._reference(self._replies.entrants[config])
        if reference is None:
            return None
        own, needed = self._scores[config], self._scores[reference]
        if needed - own < max(FEWEST_LOST, needed / 2):
            return None
        tasks = len({answer.task for answer in self._replies.canaries[config]})
        return f"fails the canary: it passes {own:g} of {tasks} tasks, and {reference} {needed:g}"

    def _reference(self, config: Entrant) -> str | None:
        """The better of its baseline and the holders that it challenges.

        Other weights are another model, which may fairly know less; and a baseline that gave no
        answers has the first config that did in its place.
        """
        if config.is_brought_in:
            return None
        replies, weights = self._replies, config.config.model.sha256
        alike = [
            name
            for name, other in replies.entrants.items()
            if name in self._scores and other.config.model.sha256 == weights
        ]
        rivals = [config.baseline] if config.baseline in alike else alike[:1]
        rivals += [
            replies.holders[at].config for at in config.lanes.values() if at in replies.holders
        ]
        scored = [name for name in rivals if name in self._scores and name != config.name]
        return max(scored, key=self._scores.__getitem__, default=None)


def _tasks_passed(answers: Sequence[CanaryAnswer]) -> float:
    """A task that was asked several times counts by the share of them that it passed."""
    tasks = len({answer.task for answer in answers})
    return round(tasks * sum(answer.passed for answer in answers) / len(answers), 1)
