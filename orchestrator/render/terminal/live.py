"""Progress on stderr: bars on a terminal, plain lines elsewhere."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from agents.protocol.attempt import Attempt
from agents.protocol.orders import RoundJob, Trial
from agents.system.progress import Activity
from agents.system.secrecy import Secrets
from orchestrator.decide.strategies.search import best_so_far
from orchestrator.decide.trial_estimate import LIKELY_PAIRS, expected_trials, of_a_search
from orchestrator.evidence.contest import evidence_of, situation_of
from orchestrator.model import figures
from orchestrator.model.metrics import METRICS, figure
from orchestrator.render.terminal.page import Page, inert
from orchestrator.render.terminal.tries import tried_sentences
from orchestrator.results.status import FinishedAttempt, JobStatus
from orchestrator.results.tries import TriedBefore
from orchestrator.scheduler.jobs import Work
from orchestrator.scheduler.observer import Observer

# Often enough to show life in a log, seldom enough to leave it readable.
_PLAIN_LINE_EVERY_S = 20
_REDRAW_EVERY_S = 0.2


@dataclass
class _Pace:
    """One piece of work, and how fast it has gone since it was first seen."""

    first: Activity
    began: float = field(default_factory=time.monotonic)

    def words(self, now: Activity) -> str:
        if not now.total:
            return ""
        words = f"{now.done}/{now.total}"
        if now.unit == "bytes":
            words = f"{figures.size(now.done)} of {figures.size(now.total)}"
        elapsed_s, done = time.monotonic() - self.began, now.done - self.first.done
        if done > 0 and elapsed_s > 2:
            words += f", about {figures.duration((now.total - now.done) * elapsed_s / done)} left"
        return words

    def sign_of_life(self, now: Activity) -> str:
        so_far = f"still going after {figures.duration(time.monotonic() - self.began)}"
        return f"{now.label}: {', '.join(filter(None, (so_far, self.words(now))))}"


class LiveProgress(Observer):
    def __init__(self, recall: Callable[[], Sequence[TriedBefore]] = tuple) -> None:
        self._recall = recall
        """Gives those of the experiment's prepared configs that were tried before."""
        self._entries: dict[int | None, int] = {}
        self._recalled: set[tuple[str, str]] = set()
        self.secrets = Secrets()
        """An experiment that an older release began may have them in its configs' names."""
        self._page = Page(stderr=True)
        self._live: Live | None = None
        self._activity: Activity | None = None
        self._pace: _Pace | None = None
        self._shown_at = time.monotonic()
        self._trials: dict[str, tuple[int, Trial]] = {}
        self._paces: dict[str, _Pace] = {}
        """Of a cluster's hosts, by what each is doing."""
        self._durations_s: list[float] = []
        self._trials_left: dict[int, int] = {}
        self._budget_left_s = math.inf
        self._best: str | None = None

    @contextmanager
    def shown(self) -> Iterator[None]:
        if not self._page.console.is_terminal:
            yield
            return
        # No refresh thread: nothing should wake up beside a measurement on the CPU.
        live = Live(
            console=self._page.console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        try:
            with live as self._live:
                yield
        finally:
            self._live = None

    def note(self, text: str, style: str = "") -> None:
        self._page.line(self.secrets.hide(text), style)
        if not self._live:
            self._shown_at = time.monotonic()

    def activity(self, activity: Activity | None) -> None:
        self._activity = activity
        is_new = bool(activity and (not self._pace or self._pace.first.label != activity.label))
        if activity and is_new:
            self._pace = _Pace(activity)
        waited_s = time.monotonic() - self._shown_at
        if self._live:
            if is_new or activity is None or waited_s > _REDRAW_EVERY_S:
                self._live.update(self._bars(), refresh=True)
                self._shown_at = time.monotonic()
        elif activity and self._pace:
            # A trial has its own line when it ends, so only a long one is mentioned before.
            if is_new and not self._is_trial(activity):
                self.note(": ".join(filter(None, (activity.label, self._pace.words(activity)))))
            elif waited_s > _PLAIN_LINE_EVERY_S:
                self.note(self._pace.sign_of_life(activity))

    def assigned(self, work: Work) -> None:
        if not isinstance(work.job, RoundJob):
            return
        past = work.history
        self.entered(sum(map(len, past.entries.values())), past.contest.id)
        self._trials |= {trial.attempt_id: (past.contest.id, trial) for trial in work.job.trials}
        if not self._durations_s:
            self._durations_s = [r.attempt.duration_s for r in past.runs if r.samples and r.attempt]
        evidence, plan = evidence_of(past), past.experiment.plan
        likely, _ = expected_trials(evidence, plan.policy)
        if plan.search and not evidence.lanes:
            likely, _ = of_a_search(max(0, plan.search.trials - len(evidence.rounds) + 1))
            self._say_the_best(best_so_far(situation_of(past, evidence)))
        if past.run(work.job.trials[0].attempt_id).round.phase == "prove":
            likely += LIKELY_PAIRS
        self._trials_left[past.contest.id] = max(likely, len(work.job.trials))
        budget_s = None if evidence.extensions else plan.budget_s
        self._budget_left_s = (budget_s or math.inf) - past.spent_s
        if past.contest.heat == "sustained" and len(past.by_round) == 1 and not work.job.is_rerun:
            device = past.contest.device.model
            self.note(f"Cooling {device} does not help. Beginning again, heat-soaked.", "yellow")
        if work.job.is_rerun:
            self.note(past.run(work.job.trials[0].attempt_id).assignment.rerun_reason or "")

    def entered(self, entries: int, contest_id: int | None = None) -> None:
        """Whenever more configs have their lanes, say which of them were tried there before."""
        if entries == self._entries.get(contest_id, 0):
            return
        news = [each for each in self._recall() if (each.config, each.lane) not in self._recalled]
        self._entries[contest_id] = entries
        self._recalled |= {(each.config, each.lane) for each in news}
        for sentence in tried_sentences(news):
            self.note(sentence, "yellow")

    def _say_the_best(self, best: str | None) -> None:
        if best and best != self._best:
            self.note(f"Best so far, unproven: {best}", "green")
        self._best = best

    def refused(self, config: str, reason: str) -> None:
        self.note(f"{config} can't run. {reason}", "red")

    def left_out(self, sentence: str) -> None:
        self.note(sentence, "yellow")

    def attempted(self, attempt: Attempt) -> None:
        if attempt.id not in self._trials or attempt.cause == "stopped":
            return
        contest_id, trial = self._trials.pop(attempt.id)
        self._trials_left[contest_id] = max(0, self._trials_left[contest_id] - 1)
        self._budget_left_s -= attempt.duration_s
        if attempt.outcome != "ok":
            self.note(f"{trial.label}: {attempt.outcome}. {attempt.reason}", "yellow")
            return
        if not trial.points:
            self.note(f"{trial.label}: done")
            return
        self._durations_s.append(attempt.duration_s)
        metric = trial.points[0].metric
        value = figure(metric, attempt.measurements[0].samples)
        outlook = "" if self._live else f" [{self._outlook()}]"
        self.note(f"{trial.label}: {figures.number(value)} {METRICS[metric].unit}{outlook}")

    def finished(self, attempt: FinishedAttempt) -> None:
        """As `attempted`, for one that the head told of."""
        if attempt.outcome != "ok":
            self.note(f"{attempt.label}: {attempt.outcome}. {attempt.reason}", "yellow")
        elif attempt.metric is None:
            self.note(f"{attempt.label}: output check done")
        else:
            unit = METRICS[attempt.metric].unit
            self.note(f"{attempt.label}: {figures.number(attempt.value)} {unit}")

    def jobs(self, jobs: Sequence[JobStatus]) -> None:
        """What each host of a cluster is doing."""
        doing = [(job, job.activity) for job in jobs if job.activity]
        if self._live:
            bars = (_bar(f"{job.host}: {a.label}", a.done, a.total, "") for job, a in doing)
            self._live.update(Group(*bars), refresh=True)
            return
        before, self._paces = self._paces, {}
        is_due = time.monotonic() - self._shown_at > _PLAIN_LINE_EVERY_S
        for job, activity in doing:
            label = f"{job.host}: {activity.label}"
            self._paces[label] = pace = before.get(label) or _Pace(activity)
            if label not in before and not job.is_round:
                self.note(label)
            elif is_due:
                self.note(f"{job.host}: {pace.sign_of_life(activity)}")

    def _is_trial(self, activity: Activity) -> bool:
        return any(trial.label == activity.label for _, trial in self._trials.values())

    def _done_and_left(self) -> tuple[int, int]:
        done, left = len(self._durations_s), sum(self._trials_left.values())
        if spent_s := sum(self._durations_s):
            # A round that has begun is finished, whatever the budget.
            affordable = max(len(self._trials), self._budget_left_s * done / spent_s)
            left = math.ceil(min(left, affordable))
        return done, left

    def _outlook(self) -> str:
        done, left = self._done_and_left()
        words = f"{done} of about {done + left} trials"
        if done and left:
            words += f", about {figures.duration(left * sum(self._durations_s) / done)} left"
        return words

    def _bars(self) -> RenderableType:
        bars = []
        if self._activity and self._pace:
            activity = self._activity
            words = self._pace.words(activity)
            if self._is_trial(activity):
                words = words.partition(",")[0]
            bars.append(
                _bar(self.secrets.hide(activity.label), activity.done, activity.total, words)
            )
        if self._trials_left:
            done, left = self._done_and_left()
            bars.append(_bar("Experiment", done, done + left, self._outlook()))
        return Group(*bars)


def _bar(label: str, done: int, total: int | None, words: str) -> Table:
    grid = Table.grid(padding=(0, 1))
    bar = ProgressBar(total=total, completed=done, width=16) if total else ""
    grid.add_row(inert(label, "bold"), bar, inert(words))
    return grid
