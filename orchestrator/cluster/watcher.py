"""The head's work for its watches: look at each branch, and queue what `decide.watching` asks for.

All that it knows is in the store, so a head may stop between any two steps. Each watch has a thread
and git runs outside every transaction, so a remote that hangs holds up nothing else.
"""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from agents.builds import history
from agents.builds.kept import fetch_commit, keep
from agents.builds.repository import Remote, first_parents
from agents.protocol.devices import Device
from agents.system.errors import InputError, Interrupted, PaddockError
from agents.system.progress import Progress
from agents.system.short_hash import short_hash
from orchestrator.decide.watching import Finding, Task
from orchestrator.model import watched
from orchestrator.model.device_groups import device_groups, label_of
from orchestrator.model.plan import Bisect, Plan
from orchestrator.results.watch_findings import finding_of
from orchestrator.scheduler.fleet import read_fleet
from orchestrator.scheduler.idle_cards import idle_cards, working_cards
from orchestrator.scheduler.leadership import Leadership, LeadershipLost
from orchestrator.scheduler.requests import cards_of_cluster
from orchestrator.spec.pin_commits import with_commits
from orchestrator.store import contests, experiments, watches
from orchestrator.store.database import Transaction
from orchestrator.store.tables import now
from orchestrator.store.troubles import Conflict, Unavailable
from orchestrator.store.watch_tables import WatchRow, WatchStepRow

_log = logging.getLogger("paddock")
_TURN_S = 3.0
# One bad minute of the network should not cost a nightly watch its night.
_RETRY_S = 600.0
# ssh can hang for ever, and a fetch holds the lock that this host's builds need.
_PATIENCE_S = 600.0


def start_watching(leadership: Leadership) -> None:
    """For as long as this process lives."""
    threading.Thread(target=_keep_threads, args=(leadership,), name="watches", daemon=True).start()


def _keep_threads(leadership: Leadership) -> None:
    started: set[str] = set()
    while True:
        # The scheduler says what is wrong with the store.
        with suppress(PaddockError), leadership.store.read() as tx:
            for watch_id in set(watches.live_ids(tx)) - started:
                watcher = Watcher(leadership, watch_id)
                threading.Thread(target=watcher.run, name=watch_id, daemon=True).start()
                started.add(watch_id)
        time.sleep(_TURN_S)


class Watcher:
    def __init__(self, leadership: Leadership, watch_id: str) -> None:
        self._leadership, self._store, self._id = leadership, leadership.store, watch_id
        # By label, the newest commit when nothing was left to run. Nobody else adds steps.
        self._settled_at: dict[str, str] = {}

    def run(self) -> None:
        """Until the watch is removed, or another head has taken over."""
        while True:
            try:
                if not self.take_turn():
                    return
            except LeadershipLost:
                return
            except (Unavailable, Conflict):
                pass
            except Exception as error:  # noqa: BLE001 - the thread's edge; the scheduler must go on
                is_explained = isinstance(error, PaddockError)
                _log.error("Watch %s: %s", self._id, error, exc_info=not is_explained)
                with suppress(PaddockError):
                    self._note_look(None, str(error) if is_explained else f"A fault: {error!r}")
                time.sleep(_RETRY_S)
            time.sleep(_TURN_S)

    def take_turn(self) -> bool:
        """False once the watch is removed."""
        with self._store.read() as tx:
            if (watch := watches.get_live(tx, self._id)) is None:
                return False
            running = watches.open_steps(tx, self._id)
            findings = [(step, finding_of(tx, step.experiment_id or "")) for step in running]
        for step, finding in findings:
            if finding:
                self._close(watch, step, finding)
        wait_s = min(watch.every_s, _RETRY_S) if watch.problem else watch.every_s
        # Under zero, the clock was set back.
        if not 0 <= (now() - watch.looked_at).total_seconds() < wait_s:
            self._look(watch)
        self._queue_steps()
        return True

    def _close(self, watch: WatchRow, step: WatchStepRow, finding: Finding) -> None:
        if finding.culprits:
            finding = replace(finding, off_branch=self._off_branch(watch, step))
        with self._leadership.write() as tx:
            watches.close_step(tx, step.id, finding)
        for each in finding.culprits:
            _log.warning(
                "Watch %s: the %s changed by %s.", watch.name, each.kind, short_hash(each.commit)
            )

    def _off_branch(self, watch: WatchRow, step: WatchStepRow) -> tuple[str, ...]:
        with self._store.read() as tx:
            course = watches.course_of(watch, watches.steps_by_card(tx, self._id)[step.card])
        if (task := course.next_task(watch.newest)) is None or task.base == step.base:
            return ()
        url = watched.source_of(watch.plan).url
        with _with_patience(url) as progress:
            for commit in (task.base, step.head):
                fetch_commit(url, commit, progress)
        left = set(first_parents(task.base)) - set(first_parents(step.head))
        alarms = (a for a in course.alarms if (a.rebased_as or a.culprit.commit) in left)
        return tuple(alarm.culprit.commit for alarm in alarms)

    def _look(self, watch: WatchRow) -> None:
        source = watched.source_of(watch.plan)
        try:
            with _with_patience(source.url) as progress:
                newest = Remote(source.url, progress).resolve(source.ref)
                keep(watched.source_at(watch.plan, newest), progress)
        except (PaddockError, OSError) as error:
            if str(error) != watch.problem:
                _log.warning("Watch %s: %s", watch.name, error)
            self._note_look(None, str(error))
        else:
            self._note_look(newest, None)

    def _note_look(self, newest: str | None, problem: str | None) -> None:
        with self._leadership.write() as tx:
            if watch := watches.get_live(tx, self._id):
                watch.newest, watch.problem = newest or watch.newest, problem
                watch.looked_at = now()

    def _queue_steps(self) -> None:
        with self._store.read() as tx:
            if (watch := watches.get_live(tx, self._id)) is None:
                return
            running = {step.card: step for step in watches.open_steps(tx, self._id)}
            stranded = {label for label, step in running.items() if _is_stranded(tx, step)}
            idle = idle_cards(tx)
            # Against every known card, so that a GPU's absence never means the CPU.
            groups = device_groups(watch.plan, cards_of_cluster(tx))
        free: dict[str, list[Device]] = {}
        for card in (card for group in groups for card in group if card.id in idle):
            free.setdefault(label_of(watch.plan, card), []).append(card)
        for label, cards in free.items():
            if label in stranded:
                self._move(running[label], cards)
            elif label not in running and self._settled_at.get(label) != watch.newest:
                self._settled_at.pop(label, None)
                with self._store.read() as tx:
                    own = watches.steps_by_card(tx, self._id).get(label, [])
                if task := watches.course_of(watch, own).next_task(watch.newest):
                    self._queue(watch, label, len(own), task, cards)
                else:
                    self._settled_at[label] = watch.newest

    def _move(self, step: WatchStepRow, cards: Sequence[Device]) -> None:
        """The step begins again on these cards."""
        old = step.experiment_id or ""
        with self._leadership.write() as tx:
            if watches.get_live(tx, self._id, lock=True) is None:
                return
            if experiments.change_state(tx, old, experiments.UNFINISHED, "cancelled"):
                changes = {"devices": tuple(card.id for card in cards)}
                plan = experiments.get(tx, old).plan.model_copy(update=changes)
                moved = experiments.add(tx, plan, "", "").id
                tx.get_one(WatchStepRow, step.id).experiment_id = moved

    def _queue(
        self, watch: WatchRow, label: str, number: int, task: Task, cards: Sequence[Device]
    ) -> None:
        with _with_patience(watched.source_of(watch.plan).url) as progress:
            plan = _plan_for(watch.plan, task, progress)
            title = history.title_of(watched.source_of(watch.plan).url, task.head, progress)
        step = WatchStepRow(watch_id=self._id, card=label, number=number, title=title)
        step.purpose, step.base, step.head = task.purpose, task.base, task.head
        with self._leadership.write() as tx:
            if watches.get_live(tx, self._id, lock=True) is None:
                return
            if plan:
                name = f"{watch.name}-{task.purpose}-{short_hash(task.head)}"
                changes = {"name": name, "devices": tuple(card.id for card in cards)}
                step.experiment_id = experiments.add(tx, plan.model_copy(update=changes), "", "").id
                step.base = watched.source_of(plan, "base").commit
            else:
                step.purpose, step.finding = "restart", Finding()
            tx.add(step)
        ends = f"{short_hash(step.base)} and {short_hash(step.head)}"
        _log.info("Watch %s: a %s of %s on %s.", watch.name, step.purpose, ends, label)


def _is_stranded(tx: Transaction, step: WatchStepRow) -> bool:
    """All its cards have gone, or one that it would wait for since it has yet to enter."""
    pinned = set(experiments.get(tx, step.experiment_id or "").plan.devices)
    gone = pinned - working_cards(read_fleet(tx, present=()))
    own = contests.of_experiment(tx, step.experiment_id or "")
    return gone == pinned or not gone <= {i for contest in own for i in contest.device_ids}


def _plan_for(template: Plan, task: Task, progress: Progress) -> Plan | None:
    """None for a bisection that has no commits to search."""
    plan = watched.between(template, task.base, task.head)
    match task.purpose:
        case "check":
            return watched.with_nothing_at_stake(plan)
        case "gain":
            return watched.with_more_rounds(plan)
        case "recovery":
            return watched.with_more_rounds(watched.with_nothing_at_stake(plan))
    bisect = Bisect(commits=(), only=task.only, drops_only=True)
    with suppress(InputError):
        with suppress(history.NotALine):
            return with_commits(watched.as_bisection(plan, bisect), progress)
        # The branch was rewritten. What is new in it begins where it parts from the anchor.
        if fork := history.fork_of(task.base, task.head):
            plan = watched.between(template, fork, task.head)
            return with_commits(watched.as_bisection(plan, bisect), progress)
    return None


@contextmanager
def _with_patience(url: str) -> Iterator[Progress]:
    progress = Progress()
    timer = threading.Timer(_PATIENCE_S, progress.stop)
    timer.daemon = True
    timer.start()
    try:
        yield progress
    except Interrupted:
        raise PaddockError(
            f"Fetching from {url} took over {_PATIENCE_S / 60:.0f} minutes. Check the connection."
        ) from None
    finally:
        timer.cancel()
