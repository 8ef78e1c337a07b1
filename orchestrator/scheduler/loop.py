"""The scheduler. It keeps nothing that it can't read back, so resuming is simply running."""

from collections.abc import Sequence
from typing import Protocol

from agents.activity import Activity
from agents.contract import Attempt, Inventory, News, PrepareJob, RoundJob
from agents.errors import InputError, PaddockError
from orchestrator.scheduler.jobs import Work, next_work
from orchestrator.scheduler.placement import place
from orchestrator.scheduler.recorder import record_attempt, record_preparation
from orchestrator.store import attempts, contests, decisions, devices, experiments, history
from orchestrator.store.database import Store, Transaction
from orchestrator.store.tables import ExperimentState

# A poll returns at once when an attempt ends. This only paces the display, and each poll
# takes a little from a CPU that is being measured.
_POLL_S = 1.0


class AgentLink(Protocol):
    """`agents.agent.Agent`, here or behind Ray."""

    def inventory(self) -> Inventory: ...
    def start(self, job: PrepareJob | RoundJob) -> None: ...
    def poll(self, stored: Sequence[str], unknown: Sequence[str], wait_s: float) -> News: ...
    def shut_down(self) -> None: ...


class Observer:
    """Told what happens, for display only."""

    def activity(self, activity: Activity | None) -> None: ...
    def assigned(self, work: Work) -> None: ...
    def refused(self, config: str, reason: str) -> None: ...
    def attempted(self, attempt: Attempt) -> None: ...


class Scheduler:
    def __init__(self, store: Store, agent: AgentLink, observer: Observer) -> None:
        self._store = store
        self._agent = agent
        self._observer = observer
        self._devices = agent.inventory().devices
        self._stored: list[str] = []
        self._unknown: list[str] = []

    def run(self, experiment_id: str) -> None:
        """Until it ends. However this returns, the agent is stopped and its results are kept."""
        with self._store.write() as tx:
            devices.note_seen(tx, self._devices)
        try:
            while self._pass(experiment_id):
                pass
        finally:
            try:
                self._agent.shut_down()
            finally:
                while self._collect(wait_s=0).attempts:
                    pass

    def _pass(self, experiment_id: str) -> bool:
        news = self._collect(_POLL_S)
        if news.fault:
            raise PaddockError(
                f"{news.fault}\nNothing measured is lost. Once that is put right, continue with "
                f"`paddock resume {experiment_id}`."
            )
        with self._store.read() as tx:
            state = experiments.state_of(tx, experiment_id)
        if state == "queued":
            self._place(experiment_id)
        elif state == "running" and not news.busy:
            self._assign(experiment_id)
        return state in experiments.UNFINISHED

    def _collect(self, wait_s: float) -> News:
        news = self._agent.poll(self._stored, self._unknown, wait_s)
        self._observer.activity(news.activity)
        stored: list[str] = []
        unknown: list[str] = []
        fresh = []
        if news.attempts or news.preparations or not news.busy:
            with self._store.write() as tx:
                for preparation in news.preparations:
                    record_preparation(tx, preparation)
                    if preparation.refusal:
                        name = contests.get_config(tx, preparation.config_id).name
                        self._observer.refused(name, preparation.refusal)
                for attempt in news.attempts:
                    assignment = attempts.assignment_of(tx, attempt.id)
                    (stored if assignment else unknown).append(attempt.id)
                    if assignment and record_attempt(tx, attempt, assignment):
                        fresh.append(attempt)
                if not news.busy:
                    devices.release(tx, [device.id for device in self._devices])
        # Only after the commit may the agent forget them.
        self._stored, self._unknown = stored, unknown
        for attempt in fresh:
            self._observer.attempted(attempt)
        return news

    def _place(self, experiment_id: str) -> None:
        with self._store.write() as tx:
            if experiments.change_state(tx, experiment_id, ["queued"], "running"):
                plan = experiments.get(tx, experiment_id).plan
                try:
                    place(tx, experiment_id, plan, self._devices)
                except InputError as error:
                    experiments.change_state(tx, experiment_id, ["running"], "failed", str(error))

    def _assign(self, experiment_id: str) -> None:
        here = {device.id for device in self._devices}
        with self._store.read() as tx:
            open_ = [c for c in contests.of_experiment(tx, experiment_id) if not c.concluded_at]
            # Prepare everywhere first, so that all lanes are known when the first one decides;
            # then take turns, so that a budget is not spent on one card.
            turns = {contest.id: contests.progress_of(tx, contest.id) for contest in open_}
        for contest in sorted(open_, key=lambda contest: turns[contest.id]):
            if missing := [i for i in contest.device_ids if i not in here]:
                raise PaddockError(
                    f"This experiment runs on {contest.device.model} ({missing[0]}), which is not "
                    f"here now. See `paddock doctor`, then `paddock resume {experiment_id}`."
                )
            if work := next_work(self._store, contest.id, contest.device_ids):
                self._agent.start(work.job)
                self._observer.assigned(work)
                return
        with self._store.write() as tx:
            if all(contest.concluded_at for contest in contests.of_experiment(tx, experiment_id)):
                error = _why_nothing_was_measured(tx, experiment_id)
                end: ExperimentState = "failed" if error else "done"
                experiments.change_state(tx, experiment_id, ["running"], end, error)


def _why_nothing_was_measured(tx: Transaction, experiment_id: str) -> str | None:
    reasons = []
    for contest in contests.of_experiment(tx, experiment_id):
        standings = [s for lane in decisions.in_force(tx, contest) for s in lane.standings]
        if any(standing.verdict != "invalid" for standing in standings):
            return None
        reasons += [c.refusal for c in history.load(tx, contest.id).configs if c.refusal]
        reasons += [standing.reason for standing in standings]
    return f"No config gave a measurement. {reasons[0]}"
