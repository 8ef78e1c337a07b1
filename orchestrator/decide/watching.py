"""What a watch runs next on one model of card, given all that it has run there.

The newest commit always meets the anchor, which moves only when a change is proven. So small drops
add up until they can be seen. Each check may be followed by experiments on fresh rounds: one that
proves its gain, some that ask whether a regression is over, and a bisection. Only that alarms.
It follows one change, so what lies before its culprits is bisected too before the anchor passes it.
"""

from collections.abc import Iterator, Sequence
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

Kind = Literal["speed", "output"]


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
    kind: Kind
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
class Task:
    purpose: Purpose
    base: str
    head: str
    only: Kind | None = None
    """For a bisection, when a change of the other kind is known."""


@dataclass(frozen=True, slots=True)
class Finding:
    """What an experiment had found when it ended. The watch acted on this, so it never changes."""

    cases: tuple[Case, ...] = ()
    """If there are several, their pool comes last."""
    output_changed: bool | None = None
    """None where it was not checked."""
    head_failure: str | None = None
    """Why a config runs only on the older commit, or why nothing ran."""
    base_failure: str | None = None
    """Why one runs only on the newer commit."""
    culprits: tuple[Culprit, ...] = ()
    """In the order of their commits."""
    no_change: bool = False
    """A bisection found that its ends don't differ."""
    broken: tuple[str, ...] = ()
    """The configs that run only on the older commit."""
    rest: tuple[Task, ...] = ()
    """The bisections that would find what one with culprits has left."""
    off_branch: tuple[str, ...] = ()
    """The commits of earlier culprits that a rewrite has taken off the branch."""

    def is_slower(self, margin: float) -> bool:
        return any(case.beyond_noise and case.gain.value <= -margin for case in self.cases)

    def is_faster(self, margin: float) -> bool:
        return any(case.beyond_noise and case.gain.value >= margin for case in self.cases)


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
    rebased_as: str | None = None
    """The commit that was last found in the culprit's place."""


def rest_of(line: Sequence[str], culprits: Sequence[Culprit], only: Kind | None) -> Iterator[Task]:
    """A bisection of these commits follows one case's large drops, and the first change of output.

    So any other change lies between its culprits, which are in the order of their commits.
    """
    if not culprits:
        return
    spans = sorted((line.index(each.good), line.index(each.commit)) for each in culprits)
    reached = 0
    for good, bad in (*spans, (len(line) - 1, len(line) - 1)):
        if reached < good:
            yield Task("bisection", line[reached], line[good], only)
        reached = max(reached, bad)
    if any(each.kind == "output" for each in culprits):
        ranges = (each for each in culprits if each.kind == "speed" and each.is_range)
        yield from (Task("bisection", each.good, each.commit, "output") for each in ranges)


@dataclass(frozen=True, slots=True)
class _Failures:
    """As of the latest check. One counts the second time, since a compiler can be killed."""

    known: frozenset[str] = frozenset()
    """The head's failures that have been confirmed."""
    new: frozenset[str] = frozenset()
    """Those of this check's head that were not known before it."""
    seen: frozenset[str] = frozenset()
    """In any try of this check."""
    needs_retry: bool = False

    def after(self, found: Finding, *, is_retry: bool) -> "_Failures":
        of_head = frozenset(f"head {name}" for name in found.broken or [""] if found.head_failure)
        new = of_head - self.known
        unknown = new | ({"base"} if found.base_failure else set())
        seen_before = self.seen if is_retry else frozenset()
        needs_retry = not unknown <= seen_before
        known = of_head if not needs_retry and (found.cases or of_head) else self.known
        return _Failures(known, new, seen_before | unknown, needs_retry)


@dataclass
class Course:
    """Where a watch stands on one model of card."""

    anchor: str
    margin: float
    alarms: list[Alarm] = field(default_factory=list)
    troubles: list[int] = field(default_factory=list)
    """Among the steps: each check that confirmed a new failure, and each bisection given up."""
    searches: list[Task] = field(default_factory=list)
    """The bisections that must end before the anchor moves."""
    _steps: list[Done] = field(default_factory=list)
    _last_good: str | None = None
    """The newest commit that was like the anchor."""
    _failures: _Failures = field(default_factory=_Failures)
    _is_retrying: bool = False
    """The last step failed in a way that may have been bad luck."""
    _may_return: list[int] = field(default_factory=list)
    """The places of the alarms whose commits a rewritten branch may hold under other ids."""

    @classmethod
    def of(cls, first: str, margin: float, steps: Sequence[Done]) -> "Course":
        course = cls(first, margin)
        for step in steps:
            course.add(step)
        return course

    def next_task(self, newest: str) -> Task | None:
        if task := self._follow_up():
            return task
        is_checked = self._steps and (self._check.base, self._check.head) == (self.anchor, newest)
        if newest == self.anchor or is_checked:
            return None
        return Task("check", self.anchor, newest)

    def add(self, step: Done) -> None:
        at = len(self._steps)
        is_retry = self._is_retrying and self._check.head == step.head
        self._steps.append(step)
        if step.purpose == "check":
            self._note_check(step, at, is_retry=is_retry)
        elif step.purpose == "recovery":
            self._note_recovery(step, at)
        elif step.purpose in ("bisection", "restart"):
            self._note_search(step, at)
            self._raise_alarms(step.finding, at)
        if not self._follow_up():
            self._move_anchor()

    @property
    def _check_at(self) -> int:
        """The place of the latest check among the steps."""
        places = reversed(range(len(self._steps)))
        return next((at for at in places if self._steps[at].purpose == "check"), 0)

    @property
    def _check(self) -> Done:
        return self._steps[self._check_at]

    def _follow_up(self) -> Task | None:
        if not self._steps:
            return None
        check = self._check
        if self._searched():
            return next(iter(self.searches), None)
        if self._is_retrying:
            return Task("check", check.base, check.head)
        if check.finding.is_faster(self.margin) and not self._done("gain"):
            return Task("gain", check.base, check.head)
        is_other_output = self._has_other_output() and not self._output_is_back()
        may_be_over = {"speed": self._has_gained(), "output": is_other_output}
        asked = [step.base for step in self._done("recovery")]
        for culprit in (alarm.culprit for alarm in reversed(self._open())):
            is_new = culprit.good not in asked and len(asked) < MOST_RECOVERIES
            if is_new and may_be_over[culprit.kind]:
                return Task("recovery", culprit.good, check.head)
        if is_other_output or any(each.is_slower(self.margin) for each in self._against_anchor()):
            only: Kind | None = "speed" if self._output_is_back() else None
            return Task("bisection", check.base, check.head, only)
        return None

    def _note_check(self, step: Done, at: int, *, is_retry: bool) -> None:
        self.searches, self._may_return = [], []
        self._failures = self._failures.after(step.finding, is_retry=is_retry)
        self._is_retrying = self._failures.needs_retry
        if self._failures.new and not self._is_retrying:
            self.troubles.append(at)

    def _note_search(self, step: Done, at: int) -> None:
        check, found = self._check, step.finding
        if not self._is_answered(step):
            # Where the anchor stays, the next check is the second try.
            if self._output_is_back() and not self.searches:
                self.searches = [Task("bisection", step.base, step.head, "speed")]
            self._is_retrying = bool(self.searches) and not self._is_retrying
            if self._is_retrying:
                return
            self.troubles.append(at)
        self._is_retrying = False
        self.searches = [*found.rest, *self.searches[1:]]
        if found.culprits and step is self._searched()[0] and not self._goes_to_newest():
            # The next check looks at what came after the last culprit.
            after = Task("bisection", found.culprits[-1].commit, check.head)
            self.searches = [task for task in self.searches if task != after]

    def _raise_alarms(self, found: Finding, raised_by: int) -> None:
        known = {(a.culprit.kind, a.rebased_as or a.culprit.commit) for a in self._open()}
        self._may_return += [
            at
            for at, alarm in enumerate(self.alarms)
            if alarm.mended_by is None and alarm.culprit.commit in found.off_branch
        ]
        for culprit in (each for each in found.culprits if (each.kind, each.commit) not in known):
            for at in self._may_return:
                if self._is_same(self.alarms[at].culprit, culprit):
                    self._may_return.remove(at)
                    self.alarms[at] = replace(self.alarms[at], rebased_as=culprit.commit)
                    break
            else:
                self.alarms.append(Alarm(culprit, raised_by))

    def _is_same(self, old: Culprit, new: Culprit) -> bool:
        """A rebase keeps a commit's title and a squash does not. Both keep what it does."""
        if old.kind != new.kind:
            return False
        if not (old.gain and new.gain):
            return old.title == new.title or not self._has_other_output()
        lows = (gain.value if gain.low is None else gain.low for gain in (old.gain, new.gain))
        highs = (gain.value if gain.high is None else gain.high for gain in (old.gain, new.gain))
        is_as_large = max(lows) <= min(highs) + self.margin
        is_same_case = (old.config, old.workload) == (new.config, new.workload)
        return is_as_large and (is_same_case or old.title == new.title)

    def _note_recovery(self, step: Done, mended_by: int) -> None:
        for at, alarm in enumerate(self.alarms):
            is_asked = alarm.mended_by is None and alarm.culprit.good == step.base
            if is_asked and self._is_over(alarm.culprit, step.finding):
                self.alarms[at] = replace(alarm, mended_by=mended_by)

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
        check, first = self._check, next(iter(self._searched()), None)
        if self._goes_to_newest():
            anchor = check.head
        elif first and first.finding.culprits:
            # Not to the newest commit: what came after the culprit is still to be looked at.
            anchor = first.finding.culprits[-1].commit
        elif check.finding.base_failure:
            anchor = self._last_good or check.head
        elif first and not self._is_answered(first):
            # One that was cancelled, or could not run, leaves its suspicion for the next check.
            return
        elif self._has_gained() and not self._failures.new:
            # A config that has just broken holds it back once, in case it is soon repaired.
            anchor = check.head
        else:
            if check.finding.cases and not check.finding.head_failure:
                self._last_good = check.head
            return
        self.anchor, self._last_good = anchor, None

    def _goes_to_newest(self) -> bool:
        """Against any earlier commit, a repaired output or a rebased culprit would look new."""
        base = self._check.base
        # A bisection begins elsewhere only if the anchor has been taken off the branch.
        return self._output_is_back() or any(
            step.purpose == "restart" or (step.base != base and self._is_answered(step))
            for step in self._searched()[:1]
        )

    @staticmethod
    def _is_answered(step: Done) -> bool:
        return step.purpose == "restart" or step.finding.no_change or bool(step.finding.culprits)

    def _searched(self) -> list[Done]:
        return self._done("bisection", "restart")

    def _against_anchor(self) -> list[Finding]:
        return [step.finding for step in self._done("check", "gain")]

    def _has_other_output(self) -> bool:
        return any(found.output_changed for found in self._against_anchor())

    def _output_is_back(self) -> bool:
        """A change of output has been found mended since the latest check."""
        mended = (alarm.mended_by for alarm in self.alarms if alarm.culprit.kind == "output")
        return any(at is not None and at >= self._check_at for at in mended)

    def _has_gained(self) -> bool:
        return any(step.finding.is_faster(self.margin) for step in self._done("gain"))

    def _done(self, *purposes: Purpose) -> list[Done]:
        """Among the latest check and what has followed it."""
        return [step for step in self._steps[self._check_at :] if step.purpose in purposes]

    def _open(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.mended_by is None]
