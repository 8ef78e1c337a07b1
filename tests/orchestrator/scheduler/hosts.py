"""Several real agents and a head's dispatcher in this process, stepped by hand. No Ray.

A host that is not stepped is silent. Cards and speeds are synthetic.
"""

import time
from contextlib import ExitStack
from datetime import timedelta

from agents.service.agent import Agent
from agents.system.progress import Progress
from orchestrator import api
from orchestrator.evidence.contest import evidence_of
from orchestrator.scheduler.dispatch import Dispatcher
from orchestrator.scheduler.leadership import take_leadership
from orchestrator.scheduler.observer import Observer
from orchestrator.spec.load import load_host_settings
from orchestrator.store import experiments, history, hosts
from orchestrator.store.database import Store
from tests.support.synthetic_cards import SyntheticCard


class Hosts(ExitStack, Observer):
    def __init__(self, lab):
        super().__init__()
        self.lab, self.store = lab, Store.open()
        self.leadership = self.enter_context(
            take_leadership(self.store, None, Progress(), "head:7710")
        )
        self.dispatcher = Dispatcher(self.leadership, self, lease_s=3600)
        self.agents, self.cards, self._orders = {}, {}, {}
        self.silent = set()
        self.given = []
        """Each round handed out: its experiment, and its cards."""

    def assigned(self, work):
        with self.store.read() as tx:
            afresh = evidence_of(history.load(tx, work.history.contest.id))
        # What the scheduler remembers is what the store holds. As text, since NaN equals nothing.
        assert repr(evidence_of(work.history)) == repr(afresh)
        if hasattr(work.job, "trials"):
            self.given.append((work.history.experiment.id, work.job.device_ids))

    def join(self, name, *archs, card_id=None, **settings):
        # All share this machine's locks, so none may take the whole host unless a test says so.
        settings = {"name": name, "one_trial_per": "card"} | settings
        host = load_host_settings().model_copy(update=settings)
        self.cards[name] = [
            SyntheticCard(arch, host=name, index=at) for at, arch in enumerate(archs)
        ]
        if card_id:
            [card] = self.cards[name]
            card.device = card.device.model_copy(update={"id": card_id})
        agent = self.agents[name] = Agent(host, self.lab.folder / name, self.cards[name])
        self.callback(agent.shut_down)
        self._orders[name] = self.dispatcher.welcome(agent.inventory())

    def drop_off(self, name):
        """Its agent runs on with the orders that it was sent, and its lease is over."""
        self._exchange(name)
        self._orders[name] = self._orders[name].repeated()
        self.silent.add(name)
        self.dispatcher._heard[name] -= 7200
        self.dispatcher._listening_since -= 7200
        with self.store.write() as tx:
            hosts.get_or_add(tx, name).seen_at -= timedelta(hours=2)

    def step(self):
        self.dispatcher.tend()
        for name in sorted(self.agents.keys() - self.silent):
            news = self._exchange(name)
            self.dispatcher.heard_from(name)
            self._orders[name] = self.dispatcher.attend(name, news)

    def until(self, condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, api.current_status()
            self.step()
        return value

    def until_it_waits(self, experiment_id, words):
        self.until(lambda: words in (self.status(experiment_id).waiting or ""))

    def finish(self, experiment_id):
        def has_ended():
            self.dispatcher.beat()
            with self.store.read() as tx:
                return experiments.get(tx, experiment_id).state not in experiments.UNFINISHED

        self.until(has_ended)
        return self.lab.report(experiment_id)

    def status(self, experiment_id):
        self.dispatcher.beat()
        return api.current_status(only=experiment_id).experiments[0]

    def _exchange(self, name):
        return self.agents[name].exchange(self._orders[name].model_copy(update={"wait_s": 0.05}))
