"""What a watch runs next on one model of card, given all that it has run there.

The newest commit always meets the anchor, which moves only when a change is proven. So small drops
add up until they can be seen. Each check may be followed by experiments on fresh rounds: one that
proves its gain, some that ask whether a regression is over, and a bisection. Only that alarms.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from agents.protocol.config import Metric
from orchestrator.model.figures import Estimate

Purpose = Literal[
    "check",  # the newest commit against the anchor
    "gain",  # the same again, with the record at stake
    "recovery",  # the newest commit against the one before a regression
    "bisection",
    "restart",  # in place of a bisection, where a rewritten branch leaves no commits to search
]
# Each open regression costs an experiment after every gain, and old ones are there to stay.
MOST_RECOVERIES = 3


@dataclass(frozen=True, slots=True)
class Case:
    """One config at one workload, on two commits. Both are None for the pool of all cases."""

    config: str | None
    workload: str | None
    gain: Estimate
    beyond_noise: bool
    metric: Metric | None = None
    base_value: float | None = None
    head_value: float | None = None


@dataclass(frozen=True, slots=True)
class Culprit:
    kind: Literal["speed", "output"]
    good: str
    """The last commit that is known to be without it."""
    commit: str
    """The first that is known to have it."""
    title: str
    is_range: bool = False
    """It lies somewhere after `good`, up to `commit`."""
    gain: Estimate | None = None
    config: str | None = None
    workload: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """What an experiment had found when it ended. The watch acted on this, so it never changes."""

    cases: tuple[Case, ...] = ()
    """If there are several, their pool comes last."""
    output_changed: bool | None = None
    """None where it was not checked."""
    head_failure: str | None = None
    """Why a config does not run on the newer commit."""
    base_failure: str | None = None
    """Why one runs only on the newer commit."""
    culprits: tuple[Culprit, ...] = ()
    """In the order of their commits."""
    no_change: bool = False
    """A bisection found that its ends don't differ."""

    def is_slower(self, margin: float) -> bool:
        return any(case.beyond_noise and case.gain.value <= -margin for case in self.cases)

    def is_faster(self, margin: float) -> bool:
        return any(case.beyond_noise and case.gain.value >= margin for case in self.cases)


@dataclass(frozen=True, slots=True)
class Task:
    purpose: Purpose
    base: str
    head: str
    only: Literal["speed"] | None = None
    """For a bisection, when the change of output is a repair."""


@dataclass(frozen=True, slots=True)
class Done:
    purpose: Purpose
    base: str
    head: str
    finding: Finding


@dataclass(frozen=True, slots=True)
class Alarm:
    culprit: Culprit
    raised_by: int
    mended_by: int | None = None
    """These two are places among the steps."""


@dataclass
class Course:
    """Where a watch stands on one model of card."""

    anchor: str
    margin: float
    alarms: list[Alarm] = field(default_factory=list)
    _last_good: str | None = None
    """The newest commit that was like the anchor."""
    _since_check: list[Done] = field(default_factory=list)
    """The latest check, and what has followed it."""
    _output_is_back: bool = False
    _steps: int = 0

    @classmethod
    def of(cls, first: str, margin: float, steps: Sequence[Done]) -> "Course":
        course = cls(first, margin)
        for step in steps:
            course.add(step)
        return course

    def next_task(self, newest: str) -> Task | None:
        if task := self._follow_up():
            return task
        checked = [(step.base, step.head) for step in self._since_check[:1]]
        if newest == self.anchor or (self.anchor, newest) in checked:
            return None
        return Task("check", self.anchor, newest)

    def add(self, step: Done) -> None:
        if step.purpose == "check":
            self._since_check, self._output_is_back = [], False
        self._since_check.append(step)
        if step.purpose == "recovery":
            self._note_recovery(step)
        known = {(alarm.culprit.kind, alarm.culprit.commit) for alarm in self._open()}
        new = (each for each in step.finding.culprits if (each.kind, each.commit) not in known)
        self.alarms += [Alarm(culprit, self._steps) for culprit in new]
        self._steps += 1
        if not self._follow_up():
            self._move_anchor()

    def _follow_up(self) -> Task | None:
        if not self._since_check:
            return None
        check, found = self._since_check[0], self._since_check[0].finding
        if self._done("bisection") or self._done("restart"):
            return None
        if found.is_faster(self.margin) and not self._done("gain"):
            return Task("gain", check.base, check.head)
        is_other_output = found.output_changed and not self._output_is_back
        may_be_over = {"speed": self._has_gained(), "output": is_other_output}
        asked = [step.base for step in self._done("recovery")]
        for culprit in (alarm.culprit for alarm in reversed(self._open())):
            is_new = culprit.good not in asked and len(asked) < MOST_RECOVERIES
            if is_new and may_be_over[culprit.kind]:
                return Task("recovery", culprit.good, check.head)
        if is_other_output or found.is_slower(self.margin):
            only: Literal["speed"] | None = "speed" if self._output_is_back else None
            return Task("bisection", check.base, check.head, only)
        return None

    def _note_recovery(self, step: Done) -> None:
        for at, alarm in enumerate(self.alarms):
            is_asked = alarm.mended_by is None and alarm.culprit.good == step.base
            if is_asked and self._is_over(alarm.culprit, step.finding):
                self.alarms[at] = replace(alarm, mended_by=self._steps)
                self._output_is_back |= alarm.culprit.kind == "output"

    def _is_over(self, culprit: Culprit, found: Finding) -> bool:
        """The drop is ruled out, most of it is made up, and no rest of it is proven."""
        if culprit.kind == "output" or culprit.gain is None:
            return found.output_changed is False and not found.head_failure
        drop = culprit.gain.value
        return any(
            (case.config, case.workload) == (culprit.config, culprit.workload)
            and case.gain.low is not None
            and case.gain.low > drop
            and case.gain.value > drop / 2
            and not (case.beyond_noise and case.gain.value <= -self.margin)
            for case in found.cases
        )

    def _move_anchor(self) -> None:
        check, last = self._since_check[0], self._since_check[-1]
        # A bisection begins elsewhere only if the anchor has been taken off the branch.
        lost_with_history = last.finding.no_change and last.base != check.base
        # One that was cancelled, or could not run, leaves its suspicion for the next check.
        is_unanswered = last.purpose == "bisection" and not last.finding.no_change
        if self._output_is_back:
            # Against any earlier commit, the repair would look like a change.
            anchor = check.head
        elif last.finding.culprits:
            # Not to the newest commit: what came after the culprit is still to be looked at.
            anchor = last.finding.culprits[-1].commit
        elif check.finding.base_failure:
            anchor = self._last_good or check.head
        elif last.purpose == "restart" or lost_with_history:
            anchor = check.head
        elif is_unanswered or check.finding.head_failure:
            return
        elif self._has_gained():
            anchor = check.head
        else:
            self._last_good = check.head if check.finding.cases else self._last_good
            return
        self.anchor, self._last_good = anchor, None

    def _has_gained(self) -> bool:
        return any(step.finding.is_faster(self.margin) for step in self._done("gain"))

    def _done(self, purpose: Purpose) -> list[Done]:
        return [step for step in self._since_check if step.purpose == purpose]

    def _open(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.mended_by is None]
