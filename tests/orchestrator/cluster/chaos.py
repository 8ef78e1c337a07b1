"""A head, three hosts and PostgreSQL under seeded faults. Cards and speeds are synthetic.

What must hold is judged from outside the product: the stand-in server notes overlaps on its card,
and each agent's finished attempts are written down beside it, to be looked for in the store.
"""

import json
import os
import random
import time
from collections import Counter
from contextlib import contextmanager, suppress
from unittest import mock

from sqlalchemy import text

from agents.system.errors import PaddockError
from orchestrator.results.experiment import experiment_report
from orchestrator.store import experiments
from orchestrator.store.database import Store
from tests.orchestrator.cluster import faults
from tests.orchestrator.cluster.database_disk import ServerOnItsOwnDisk
from tests.orchestrator.cluster.machines import Network
from tests.orchestrator.cluster.witness import WRONG_BUILD, build_server
from tests.support.lab import Lab, eventually
from tests.support.synthetic_cards import SyntheticCard
from tests.support.tiny_models import write_tiny_model

LEASE_S = 10
PATIENCE_S = 400
SPEC = """
    devices: [gfx906, sm_89]
    configs:
      plain: {env: {STAND_IN_TPS: 100}}
      fast: {env: {STAND_IN_TPS: 130}}
      slow: {env: {STAND_IN_TPS: 80}}
      near: {env: {STAND_IN_TPS: 99.8}}
    workloads: {mixed: {suite: mixed, tokens: 32, limit: 4}}
    determinism: off
"""
_HOSTS = {"one": ["gfx906"], "two": ["gfx906", "sm_89"], "three": ["sm_89"]}


class Chaos:
    def __init__(self, network, postgres, lab):
        self.postgres, self.lab = postgres, lab
        self.head = network.add("head", small_disk=True)
        self.head.env["PADDOCK_DB"] = postgres.url
        self.hosts = [_add_host(network, name, cards) for name, cards in _HOSTS.items()]
        self.submitted = []
        self.partitions_s = [4, 4, 18, 18, 75]
        self.store = Store.open()
        self.head.serve("up", "--no-agent", f"--lease={LEASE_S}")
        for host in self.hosts:
            host.trust(self.head)
            host.serve("join", self.head.address)

    def await_hosts(self):
        self.until(lambda: len(self.rows("SELECT 1 FROM hosts WHERE seen_at IS NOT NULL")) == 3)

    def rows(self, query, **values):
        with self.store.read() as tx:
            return tx.execute(text(query), values).all()

    def until(self, condition, *, keep_busy=False):
        deadline = time.monotonic() + PATIENCE_S
        while True:
            with suppress(PaddockError):
                if keep_busy:
                    self._keep_busy()
                if value := condition():
                    return value
            assert time.monotonic() < deadline, f"the cluster did not recover{self.logs()}"
            time.sleep(0.25)

    def logs(self):
        return "".join(machine.logs() for machine in (self.head, *self.hosts))

    def _keep_busy(self):
        # Enough contests of each model for every card to have one.
        while any(self._open(model) < 2 for model in ("MI50", "L4")):
            # Other weights make other lanes, so that each experiment should end like the first.
            model = f"model-{len(self.submitted)}.gguf"
            write_tiny_model(self.lab.folder / model, seed=len(self.submitted) + 1)
            spec = f"{SPEC}\n    models: {{target: {{path: {model}}}}}"
            spec += f"\n    priority: {-len(self.submitted)}"
            # As if on the head, which then has the copy of the binaries that hosts ask for.
            with mock.patch.dict(os.environ, PADDOCK_HOME=self.head.env["PADDOCK_HOME"]):
                self.submitted.append(self.lab.submit(spec))

    def _open(self, model):
        waiting = self.rows("SELECT 1 FROM experiments WHERE state = 'queued'")
        open_ = "SELECT 1 FROM contests WHERE concluded_at IS NULL AND device::text LIKE :model"
        return len(waiting) + len(self.rows(open_, model=f"%{model}%"))

    def _unfinished(self):
        return len(self.rows("SELECT 1 FROM experiments WHERE state IN ('queued', 'running')"))

    def host_with_a_server(self, choose):
        def found():
            hosts = [host for host in self.hosts if host.processes("--port")]
            return choose(hosts) if hosts else None

        return self.until(found, keep_busy=True)

    def inject(self, kind, choose):
        """Seconds from the fault's end until those it hit have measured and delivered again."""
        strike, _ = faults.KINDS[kind]
        # What is struck again and again is rightly failed, so let it get out of danger first.
        if strike not in faults.SPARING_TRIALS:
            self.until(lambda: not self.rows(_STRUCK_AND_PENDING), keep_busy=True)
        if strike in (faults.kill_server, faults.hang_server):
            self.until(lambda: not self.rows(_TWO_MISHAPS), keep_busy=True)
        hit, healed = strike(self, choose)
        earlier = {attempt for host in self.hosts for attempt in _finished(host)}

        def has_recovered():
            good = self.rows(
                "SELECT a.id, d.host FROM attempts a JOIN devices d ON d.id = a.device_id "
                "WHERE a.outcome = 'ok'"
            )
            return {row.host for row in good if row.id not in earlier} >= hit

        self.until(has_recovered, keep_busy=True)
        return time.monotonic() - healed

    def breaches(self, undisturbed):
        """Let everything finish, then list what is not as it must be."""
        self.until(lambda: not self._unfinished())
        self.until(lambda: not any(host.processes("--port") for host in self.hosts))
        self.until(lambda: all(flag.exists() for h in self.hosts for flag in h.service_flags))
        finished = {i: outcome for host in self.hosts for i, outcome in _finished(host).items()}
        with suppress(AssertionError):
            eventually(lambda: finished.keys() <= self._stored().keys(), 30)
        stored = self._stored()
        found = [f"attempt {i} was lost" for i in finished if stored.get(i) != finished[i]]
        found += [f"trial {row.trial_id} counts twice" for row in self.rows(_COUNTED_TWICE)]
        found += [f"round {row.round_id} ran on two cards" for row in self.rows(_SPLIT_ROUNDS)]
        found += [f"attempt {row.id} ran the wrong binaries" for row in self.rows(_WRONG_BINARIES)]
        for host in self.hosts:
            found += [f"{host.name}: {event}" for event in host_events(host) if event != "start"]
        with self.store.read() as tx:
            for experiment_id in self.submitted:
                report = experiment_report(tx, experiments.get(tx, experiment_id))
                if (report.state, verdicts_of(report)) != ("done", undisturbed):
                    reasons = [result.reason for result in report.results]
                    found.append(f"{experiment_id}: {verdicts_of(report)} {reasons}")
                    found += [f"  {attempt!r}" for attempt in report.attempts]
        return found

    def tally(self):
        late = "SELECT 1 FROM attempts a JOIN rulings r ON r.attempt_id = a.id AND r.kind = 'lost'"
        return {
            "experiments": len(self.submitted),
            "attempts": len(self._stored()),
            "servers started": sum(host_events(host)["start"] for host in self.hosts),
            "leases expired": len(self.rows("SELECT 1 FROM jobs WHERE ending = 'expired'")),
            "calls left unanswered": self.broken_calls()["unanswered"],
            "good attempts kept but not counted": len(self.rows(f"{late} WHERE outcome = 'ok'")),
        }

    def broken_calls(self):
        log = (self.head.disk / "home/logs/scheduler.log").read_text(errors="replace")
        return {"lost": log.count("Lost the agent"), "unanswered": log.count("is stuck")}

    def _stored(self):
        return dict(self.rows("SELECT id, outcome FROM attempts"))


_NOT_LOST = "NOT EXISTS (SELECT 1 FROM rulings r WHERE r.attempt_id = s.id AND r.kind = 'lost')"
_STRUCK_AND_PENDING = f"""
    SELECT 1 FROM assignments s WHERE {_NOT_LOST} AND s.id NOT IN (SELECT id FROM attempts)
    AND EXISTS (SELECT 1 FROM assignments o JOIN rulings r ON r.attempt_id = o.id
                WHERE o.trial_id = s.trial_id AND r.kind = 'lost')"""
_TWO_MISHAPS = """
    SELECT 1 FROM attempts a JOIN assignments s ON s.id = a.id JOIN trials t ON t.id = s.trial_id
    JOIN configs c ON c.id = t.config_id JOIN contests k ON k.id = c.contest_id
    WHERE a.cause IN ('crash', 'hang') AND k.concluded_at IS NULL
    GROUP BY c.id HAVING count(*) > 1"""
_COUNTED_TWICE = f"""
    SELECT s.trial_id FROM measurements m JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments s ON s.id = a.id
    WHERE a.outcome = 'ok' AND {_NOT_LOST}
    AND NOT EXISTS (SELECT 1 FROM rulings r WHERE r.measurement_id = m.id)
    GROUP BY s.trial_id, m.point HAVING count(*) > 1"""
_WRONG_BINARIES = f"""
    SELECT s.id FROM attempts s
    WHERE s.outcome = 'ok' AND {_NOT_LOST} AND s.log LIKE '%{WRONG_BUILD}%'"""
_SPLIT_ROUNDS = f"""
    SELECT t.round_id FROM attempts a JOIN assignments s ON s.id = a.id
    JOIN trials t ON t.id = s.trial_id WHERE a.outcome = 'ok' AND {_NOT_LOST}
    GROUP BY t.round_id HAVING count(DISTINCT a.device_id) > 1"""


def verdicts_of(report):
    return {(result.device, result.config): result.verdict for result in report.results}


def host_events(host):
    return Counter(line.split()[0] for line in _lines(host.witness / "events"))


def _finished(host):
    return dict(line.split() for line in _lines(host.witness / "finished"))


def _lines(file):
    return file.read_text().splitlines() if file.exists() else []


def _add_host(network, name, cards):
    flags = [network.folder / name / "witness" / f"service-{at}" for at in range(len(cards))]
    services = [
        {
            "name": flag.name,
            "devices": arch,
            "stop": ["rm", str(flag)],
            "start": ["touch", str(flag)],
            "health": ["test", "-e", str(flag)],
        }
        for flag, arch in zip(flags, cards, strict=True)
    ]
    settings = f"one_trial_per: card\ntimeouts: {{silence_s: 5}}\nservices: {json.dumps(services)}"
    host = network.add(name, cards=cards, settings=settings, small_disk=True)
    host.service_flags = flags
    for flag in flags:
        flag.touch()
    return host


def undisturbed_verdicts(lab):
    """From the same spec, in this process and with a store of its own."""
    lab.readers = [SyntheticCard("gfx906"), SyntheticCard("sm_89")]
    return verdicts_of(lab.run(SPEC))


@contextmanager
def chaos_in(folder):
    """Gives the cluster, and the verdicts that each of its experiments must end with."""
    places = {"PADDOCK_HOME": "home", "PADDOCK_CACHE": "cache", "PADDOCK_HOST_FILE": "host.yaml"}
    env = {name: str(folder / place) for name, place in places.items()}
    with Network() as network, ServerOnItsOwnDisk() as postgres, mock.patch.dict(os.environ, env):
        os.environ.pop("PADDOCK_DB", None)
        lab = Lab(folder)
        build_server(lab, first_experiment=0)
        os.environ["PADDOCK_DB"] = postgres.url
        chaos = Chaos(network, postgres, lab)
        with mock.patch.dict(os.environ, {"PADDOCK_DB": f"sqlite:///{folder}/undisturbed.db"}):
            undisturbed = undisturbed_verdicts(lab)
        chaos.await_hosts()
        yield chaos, undisturbed


def schedule(count, seed):
    """The kinds of fault, by their shares, in a seeded order."""
    hundred = [kind for kind, (_, share) in faults.KINDS.items() for _ in range(share)]
    order = random.Random(seed)
    return [kind for _ in range(0, count, 100) for kind in order.sample(hundred, 100)][:count]
