"""One experiment on one agent, to its end. Resuming is simply running."""

from contextlib import nullcontext
from typing import Protocol

from agents.protocol.orders import Inventory, News, Orders
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from orchestrator.model.device_groups import require_device_groups
from orchestrator.scheduler.dispatch import Dispatcher
from orchestrator.scheduler.leadership import Leadership, take_leadership
from orchestrator.scheduler.observer import Observer
from orchestrator.scheduler.waiting import why_waiting
from orchestrator.store import contests, experiments, jobs
from orchestrator.store.database import Store


class AgentLink(Protocol):
    """`agents.service.agent.Agent`, here or behind Ray."""

    def inventory(self) -> Inventory: ...
    def exchange(self, orders: Orders) -> News: ...
    def shut_down(self) -> None: ...


class Scheduler:
    """With no other host to turn to, a fault or a missing card stops the run for `resume`."""

    def __init__(self, store: Store, agent: AgentLink, observer: Observer) -> None:
        self._store = store
        self._agent = agent
        self._observer = observer
        self._orders = Orders(serial=(0, 0))

    def run(self, experiment_id: str, leadership: Leadership | None = None) -> None:
        """Until it ends. However this returns, the agent is stopped and its results are kept."""
        taking = (
            nullcontext(leadership)
            if leadership
            else take_leadership(self._store, experiment_id, Progress())
        )
        with taking as leadership:
            with leadership.write() as tx:
                # Found dead only after the pardon, it would count as a fault and stop this run.
                for job in jobs.live(tx):
                    if job.round_id is None:
                        jobs.end(tx, job, "gone")
                jobs.forgive(tx, [c.id for c in contests.of_experiment(tx, experiment_id)])
            dispatcher = Dispatcher(leadership, self._observer, lease_s=0, only=experiment_id)
            inventory = self._agent.inventory()
            self._orders = dispatcher.welcome(inventory)
            try:
                self._require_cards(experiment_id, inventory)
                self._drive(dispatcher, inventory.host, experiment_id)
            finally:
                self._wind_up(dispatcher, inventory.host)

    def _require_cards(self, experiment_id: str, inventory: Inventory) -> None:
        """It stays queued without them, since a cluster may have them."""
        with self._store.read() as tx:
            experiment = experiments.get(tx, experiment_id)
            if experiment.state == "queued":
                require_device_groups(experiment.plan, inventory.devices)

    def _drive(self, dispatcher: Dispatcher, host: str, experiment_id: str) -> None:
        dispatcher.tend()
        was_idle = False
        while True:
            news = self._agent.exchange(self._orders)
            dispatcher.heard_from(host)
            self._observer.activity(next((j.activity for j in news.running if j.activity), None))
            fault = next((job.fault for job in news.jobs if job.fault), None)
            self._orders = dispatcher.attend(host, news, assign=not fault)
            if fault:
                raise _stopped(fault, experiment_id)
            is_idle = not (self._orders.start or self._orders.keep or news.running)
            if not self._orders.start:
                dispatcher.beat()
            if is_idle:
                dispatcher.tend()
                with self._store.read() as tx:
                    experiment = experiments.get(tx, experiment_id)
                    if experiment.state not in experiments.UNFINISHED:
                        return
                    if was_idle and (why := why_waiting(tx, experiment, dispatcher.fleet())):
                        raise _stopped(f"This experiment can't go on here: {why}.", experiment_id)
            was_idle = is_idle

    def _wind_up(self, dispatcher: Dispatcher, host: str) -> None:
        try:
            self._agent.shut_down()
        finally:
            orders = self._orders.repeated()
            while True:
                news = self._agent.exchange(orders.model_copy(update={"wait_s": 0}))
                orders = dispatcher.attend(host, news, assign=False)
                if not news.attempts:
                    break


def _stopped(cause: str, experiment_id: str) -> PaddockError:
    return PaddockError(
        f"{cause}\nNothing measured is lost. Once that is put right, continue with "
        f"`paddock resume {experiment_id}`."
    )
