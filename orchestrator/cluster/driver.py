"""The head's scheduler, as a Ray driver. Run as a module, it is that process.

It keeps an agent on every joined node, and one thread in conversation with each.
"""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from agents.protocol.orders import Inventory, News, Orders
from agents.service.head import Head
from agents.system.errors import PaddockError
from agents.system.frozen import Frozen
from agents.system.progress import Progress
from orchestrator.cluster import ray_runtime
from orchestrator.cluster.node import AGENT_LABEL
from orchestrator.cluster.ray_tls import Encryption
from orchestrator.cluster.watcher import start_watching
from orchestrator.scheduler.dispatch import Dispatcher
from orchestrator.scheduler.leadership import take_leadership
from orchestrator.scheduler.observer import Journal, start_logging
from orchestrator.store.database import Store
from orchestrator.store.troubles import Conflict, Unavailable

_log = logging.getLogger("paddock")
_TEND_S = 1.0
# An agent may have to wait for its predecessor, on a loaded host.
_START_S = 300.0
# Ray gives a silent node up after a minute, and ends calls to it. An agent that is silent for
# longer on a live node is replaced.
_STUCK_S = 75.0


class DriverPlan(Frozen):
    ip: str
    ray_address: str
    head: Head
    store_id: str
    lease_s: float
    encryption: Encryption


class _Driver:
    def __init__(self, dispatcher: Dispatcher, store_id: str) -> None:
        self._dispatcher = dispatcher
        self._store_id = store_id
        self._turn = threading.Lock()
        self._conversations: dict[str, threading.Thread] = {}
        self._node_of: dict[str, str] = {}
        self._store_is_away = False

    def run(self) -> None:
        try:
            self._keep_agents()
        finally:
            # For good: a write after the store is let go would pass for a takeover.
            self._turn.acquire()

    def _keep_agents(self) -> None:
        import ray

        while True:
            self._conversations = {n: t for n, t in self._conversations.items() if t.is_alive()}
            for node in ray.nodes():  # type: ignore[no-untyped-call]
                is_ours = node["Alive"] and node["Labels"].get(AGENT_LABEL) == self._store_id
                if is_ours and (node_id := node["NodeID"]) not in self._conversations:
                    thread = threading.Thread(target=self._keep_agent, args=(node_id,), daemon=True)
                    self._conversations[node_id] = thread
                    thread.start()
            self._try(self._tend)
            time.sleep(_TEND_S)

    def _tend(self) -> None:
        self._dispatcher.beat()
        self._dispatcher.tend()

    def _keep_agent(self, node_id: str) -> None:
        """Until its agent dies. The next look at the nodes then starts another."""
        import ray
        from ray.exceptions import GetTimeoutError, RayError

        from agents.service.actor import agent_on

        agent = agent_on(node_id)
        try:
            self._converse(node_id, agent)
        except GetTimeoutError:
            _log.warning("The agent on node %s is stuck, and is being replaced.", node_id[:8])
            ray.kill(agent)
        except RayError as error:
            cause = str(error).strip().splitlines()[-1]
            _log.warning("Lost the agent on node %s: %s", node_id[:8], cause)

    def _converse(self, node_id: str, agent: Any) -> None:
        import ray

        inventory: Inventory = ray.get(agent.inventory.remote(), timeout=_START_S)
        host = inventory.host
        self._node_of[host] = node_id
        while (orders := self._try(lambda: self._dispatcher.welcome(inventory))) is None:
            time.sleep(_TEND_S)
        _log.info("%s is here, with %s.", host, ", ".join(d.model for d in inventory.devices))
        while True:
            news: News = ray.get(agent.exchange.remote(orders), timeout=_STUCK_S)
            # The last word of a host's old agent may come after the first of its new one.
            if self._node_of[host] != node_id:
                return
            self._dispatcher.heard_from(host)
            orders = self._answer(host, news) or orders.repeated()

    def _answer(self, host: str, news: News) -> Orders | None:
        if (orders := self._try(lambda: self._dispatcher.attend(host, news))) is None:
            time.sleep(_TEND_S)
        return orders

    def _try(self, step: Callable[[], Orders | None]) -> Orders | None:
        """None while the store is away. Agents work on, and keep their results."""
        with self._turn:
            try:
                orders = step()
            except (Unavailable, Conflict) as error:
                if not self._store_is_away:
                    _log.warning("%s Trying again.", error)
                self._store_is_away = True
                return None
            self._store_is_away = False
            return orders


def _main(plan: DriverPlan) -> None:
    start_logging()
    journal = Journal()
    store = Store.open()
    with take_leadership(store, None, Progress(journal.activity), plan.head.address) as leadership:
        ray_runtime.connect(
            plan.ray_address, plan.ip, plan.head.token_file, plan.store_id, plan.encryption
        )
        _log.info("The scheduler has the store at %s.", store)
        start_watching(leadership)
        _Driver(Dispatcher(leadership, journal, lease_s=plan.lease_s), plan.store_id).run()


def _end_process(error: BaseException | None) -> None:
    """A scheduler with a dead thread would neglect a host for ever. A new one reads all back."""
    is_explained = isinstance(error, PaddockError)
    _log.error("%s", error, exc_info=None if is_explained else error)
    os._exit(1)


if __name__ == "__main__":
    threading.excepthook = lambda raised: _end_process(raised.exc_value)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _main(DriverPlan.model_validate_json(sys.argv[1]))
    except KeyboardInterrupt:
        _log.info("The scheduler was asked to stop, and has stopped.")
        # Ray's own way out would fail the calls that other threads are waiting for.
        os._exit(0)
    except PaddockError as failure:
        _end_process(failure)
