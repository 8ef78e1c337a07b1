"""Watches as they stand. These models are the JSON of `paddock watch list`: add to them, only."""

from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile
from typing import Literal

from agents.system.frozen import Frozen
from orchestrator.decide.watching import Alarm, Case, Finding, Purpose
from orchestrator.model.figures import Estimate
from orchestrator.model.watched import source_of
from orchestrator.store import watches
from orchestrator.store.database import Transaction
from orchestrator.store.watch_tables import WatchRow, WatchStepRow

CheckVerdict = Literal["no_change", "slower", "faster", "output", "failed", "no_answer"]
_IN_WORDS: dict[CheckVerdict, str] = {
    "no_change": "no change seen",
    "slower": "looks slower",
    "faster": "looks faster",
    "output": "looks like other output",
    "failed": "does not run",
    "no_answer": "no answer",
}


class WatchCheck(Frozen):
    """A commit against the anchor of its day."""

    experiment: str
    at: datetime
    commit: str
    title: str
    anchor: str
    verdict: CheckVerdict
    """Of this check alone, so `slower`, `faster` and `output` are only suspicions."""
    confirmed: bool | None = None
    """Whether new rounds on the same two commits proved that. None until they have an answer."""
    failure: str | None
    gain: Estimate | None
    """Over all its cases."""
    cases: tuple[Case, ...]

    @property
    def in_words(self) -> str:
        if self.confirmed is None:
            return _IN_WORDS[self.verdict]
        if not self.confirmed:
            return "not confirmed"
        return "other output" if self.verdict == "output" else self.verdict


class Regression(Frozen):
    experiment: str
    """The bisection that proved it."""
    found_at: datetime
    kind: Literal["speed", "output"]
    commit: str
    title: str
    good: str
    """The last commit that is known to be without it."""
    is_range: bool
    """It lies somewhere after `good`, up to `commit`."""
    gain: Estimate | None
    config: str | None
    workload: str | None
    seen_at: str
    """The commit whose check led to it."""
    mended_at: datetime | None
    mended_commit: str | None
    """The checked commit that was as good as `good` again."""
    mended_experiment: str | None


class WatchWork(Frozen):
    experiment: str
    purpose: Purpose
    base: str
    head: str


class WatchedCard(Frozen):
    device: str
    anchor: str
    checks: tuple[WatchCheck, ...]
    regressions: tuple[Regression, ...]
    """These two are oldest first."""
    running: WatchWork | None


class Watch(Frozen):
    id: str
    name: str
    url: str
    branch: str | None
    """None is the repository's default."""
    every_s: float
    added_at: datetime
    first: str
    newest: str
    looked_at: datetime
    problem: str | None
    """Why the last look at the branch failed."""
    cards: tuple[WatchedCard, ...]


def list_watches(tx: Transaction) -> list[Watch]:
    return [watch_of(tx, row) for row in watches.live(tx)]


def watch_of(tx: Transaction, row: WatchRow) -> Watch:
    source = source_of(row.plan)
    return Watch(
        id=row.id,
        name=row.name,
        url=source.url,
        branch=source.ref,
        every_s=row.every_s,
        added_at=row.added_at,
        first=source.commit,
        newest=row.newest,
        looked_at=row.looked_at,
        problem=row.problem,
        cards=tuple(_card(row, steps) for steps in watches.steps_by_card(tx, row.id).values()),
    )


def _card(watch: WatchRow, steps: Sequence[WatchStepRow]) -> WatchedCard:
    course, last = watches.course_of(watch, steps), steps[-1]
    running = None
    if last.finding is None and last.experiment_id:
        running = WatchWork(
            experiment=last.experiment_id, purpose=last.purpose, base=last.base, head=last.head
        )
    return WatchedCard(
        device=last.card,
        anchor=course.anchor,
        checks=tuple(
            _check(step, step.finding, steps[at + 1 :], course.margin)
            for at, step in enumerate(steps)
            if step.purpose == "check" and step.finding
        ),
        regressions=tuple(_regression(alarm, steps) for alarm in course.alarms),
        running=running,
    )


def _check(
    step: WatchStepRow, found: Finding, later: Sequence[WatchStepRow], margin: float
) -> WatchCheck:
    assert step.experiment_id
    verdicts: dict[CheckVerdict, object] = {
        "output": found.output_changed,
        "slower": found.is_slower(margin),
        "failed": found.head_failure,
        "faster": found.is_faster(margin),
        "no_change": found.cases,
    }
    verdict: CheckVerdict = next((name for name, holds in verdicts.items() if holds), "no_answer")
    cases = tuple(case for case in found.cases if case.config is not None)
    return WatchCheck(
        experiment=step.experiment_id,
        at=step.at,
        commit=step.head,
        title=step.title,
        anchor=step.base,
        verdict=verdict,
        confirmed=_confirmed(verdict, step, later, margin),
        failure=found.head_failure or found.base_failure,
        gain=found.cases[-1].gain if found.cases else None,
        cases=cases,
    )


def _confirmed(
    verdict: CheckVerdict, check: WatchStepRow, later: Sequence[WatchStepRow], margin: float
) -> bool | None:
    """By the first answer among the experiments that the check led to."""
    kind = {"slower": "speed", "output": "output"}.get(verdict)
    for step in takewhile(lambda step: step.purpose != "check", later):
        # On a rewritten branch, a bisection begins at another commit.
        if not (found := step.finding) or (step.base, step.head) != (check.base, check.head):
            continue
        if verdict == "faster" and step.purpose == "gain" and found.cases:
            return found.is_faster(margin)
        if kind and step.purpose == "bisection":
            is_found = any(culprit.kind == kind for culprit in found.culprits)
            if is_found or found.no_change:
                return is_found
    return None


def _regression(alarm: Alarm, steps: Sequence[WatchStepRow]) -> Regression:
    culprit, bisection = alarm.culprit, steps[alarm.raised_by]
    mended = None if alarm.mended_by is None else steps[alarm.mended_by]
    check = next(step for step in steps[alarm.raised_by :: -1] if step.purpose == "check")
    assert bisection.experiment_id
    return Regression(
        experiment=bisection.experiment_id,
        found_at=bisection.at,
        kind=culprit.kind,
        commit=culprit.commit,
        title=culprit.title,
        good=culprit.good,
        is_range=culprit.is_range,
        gain=culprit.gain,
        config=culprit.config,
        workload=culprit.workload,
        seen_at=check.head,
        mended_at=mended.at if mended else None,
        mended_commit=mended.head if mended else None,
        mended_experiment=mended.experiment_id if mended else None,
    )
