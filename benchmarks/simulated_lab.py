"""A real dispatcher and store, with simulated hosts. No figure in the store was measured.

Every experiment has ten configs and one point, and a trial makes eight requests.
"""

import random
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Table, insert, literal, select, text, true, union_all

from agents.protocol.attempt import Attempt, Measurement, Sample, Setting
from agents.protocol.builds import Build, GitSource
from agents.protocol.config import Point, Prepared
from agents.protocol.devices import Device, Telemetry
from agents.protocol.models import ModelFile, ModelRequest
from agents.protocol.orders import Inventory, Job, JobNews, News, Preparation, RoundJob, Trial
from agents.system.frozen import content_hash
from agents.system.progress import Activity, Progress
from orchestrator.model.plan import (
    BuildLayer,
    Layer,
    Plan,
    PlannedBuild,
    PlannedConfig,
    Policy,
)
from orchestrator.scheduler.dispatch import Dispatcher
from orchestrator.scheduler.leadership import take_leadership
from orchestrator.scheduler.observer import Observer
from orchestrator.scheduler.placement import place
from orchestrator.scheduler.recorder import settle_config
from orchestrator.store import contests, experiments, history, upgrading
from orchestrator.store.database import Store, Transaction
from orchestrator.store.ids import new_id
from orchestrator.store.schema import METADATA
from orchestrator.store.tables import ContestRow, now

CONFIGS, _REQUESTS = 10, 8
_POINT = Point(name="mixed", suite="mixed", tokens=256)
_SOURCE = GitSource(url="https://example.org/llama.cpp", commit="c" * 40)
_PREPARED = Prepared(
    build=Build(
        key="simulated",
        bin_folder="/simulated",
        backend="cuda",
        arch="sm_89",
        toolchain="simulated",
        commit=_SOURCE.commit,
        binary_sha256="0",
    ),
    model=ModelFile(
        label="simulated",
        path="/simulated.gguf",
        sha256="a" * 64,
        size_bytes=1,
        architecture=None,
        quantisation=None,
    ),
)


class SimulatedHost:
    """A trial ends only when it is told to."""

    def __init__(self, name: str, cards: int) -> None:
        self.name = name
        alike = {"host": name, "model": "Simulated L4", "backend": "cuda", "arch": "sm_89"}
        own = [Device.model_validate({"id": f"{name}-{n}"} | alike) for n in range(cards)]
        self.cards = {card.id: card for card in own}
        self.inventory = Inventory(host=name, devices=tuple(own), one_trial_per="card")
        self.jobs: dict[str, list[Trial]] = {}
        """The trials that each has left."""
        self._cards_of: dict[str, tuple[str, ...]] = {}
        self.attempts: list[Attempt] = []
        self._random = random.Random(name)

    def take(self, started: Sequence[Job]) -> None:
        self.attempts = []
        self.jobs = {job_id: left for job_id, left in self.jobs.items() if left}
        for job in started:
            assert isinstance(job.work, RoundJob), "every host has prepared every config"
            self.jobs[job.id], self._cards_of[job.id] = list(job.work.trials), job.work.device_ids

    def end_trial(self, job_id: str) -> None:
        trial, decode_ms = self.jobs[job_id].pop(0), self._random.gauss(4000, 10)
        samples = tuple(_sample(position, decode_ms) for position in range(_REQUESTS))
        card = self.cards[self._cards_of[job_id][0]]
        self.attempts.append(
            Attempt(
                id=trial.attempt_id,
                outcome="ok",
                started_at=now(),
                duration_s=35,
                setting=Setting(devices=(card,), prepared=_PREPARED),
                log="simulated\n" * 1000,
                measurements=(Measurement(point=_POINT.name, samples=samples),),
            )
        )

    def news(self) -> News:
        jobs = tuple(
            JobNews(
                id=job_id,
                device_ids=self._cards_of[job_id],
                is_running=bool(left),
                activity=Activity(label=left[0].label) if left else None,
            )
            for job_id, left in self.jobs.items()
        )
        return News(jobs=jobs, attempts=tuple(self.attempts))


class SimulatedLab(ExitStack):
    def __init__(
        self, store: Store, cards: int, cards_per_host: int, clock: Callable[[], float]
    ) -> None:
        super().__init__()
        self._clock = clock
        upgrading.upgrade(store)
        self.callback(store.close)
        self.store = store
        leadership = self.enter_context(take_leadership(store, None, Progress(), "simulated:0"))
        self.dispatcher = Dispatcher(leadership, Observer(), lease_s=3600)
        self.hosts = [
            SimulatedHost(f"host{first:04}", min(cards_per_host, cards - first))
            for first in range(0, cards, cards_per_host)
        ]
        self._cards = [card for host in self.hosts for card in host.cards.values()]
        for host in self.hosts:
            self.dispatcher.welcome(host.inventory)

    def add_experiments(self, count: int, rounds_done: int, rounds_left: int) -> None:
        """Written straight into the store, as if all hosts had prepared them and taken turns."""
        plan = _plan(rounds_done + rounds_left)
        for number in range(count):
            with self.store.write() as tx:
                experiment = experiments.add(tx, plan, "simulated.yaml", "# simulated")
                place(tx, experiment.id, plan, self._cards, self._ids(), may_wait=True)
                [contest] = contests.of_experiment(tx, experiment.id)
                self._prepare(tx, contest)
                turns = range(number * rounds_done, (number + 1) * rounds_done)
                _add_rounds(tx, contest, [self._cards[n % len(self._cards)] for n in turns])
                experiment.state = "running" if rounds_left else "done"
                contest.concluded_at = None if rounds_left else now()
                # As autovacuum would have, had the tables filled at their real pace.
                is_due = number in (1, 7, 31, count - 1)
                if is_due and tx.get_bind().dialect.name == "postgresql":
                    tx.execute(text("ANALYZE"))

    def attend(self, host: SimulatedHost) -> float:
        """Seconds that the dispatcher took over one poll."""
        news, began = host.news(), self._clock()
        self.dispatcher.heard_from(host.name)
        orders = self.dispatcher.attend(host.name, news)
        took_s = self._clock() - began
        host.take(orders.start)
        return took_s

    def one_pass(self) -> float:
        """Seconds for all that a head does in one second: it beats, tends, and hears every host."""
        began = self._clock()
        self.dispatcher.beat()
        self.dispatcher.tend()
        return self._clock() - began + sum(map(self.attend, self.hosts))

    def busy_cards(self) -> int:
        return sum(len(host.jobs) for host in self.hosts)

    def _ids(self) -> set[str]:
        return {card.id for card in self._cards}

    def _prepare(self, tx: Transaction, contest: ContestRow) -> None:
        rows = []
        for config in contests.configs_of(tx, contest.id):
            settle_config(tx, Preparation(config_id=config.id, prepared=_PREPARED))
            answer = Preparation(config_id=config.id)
            rows += [{"config_id": config.id, "host": h.name, "answer": answer} for h in self.hosts]
        tx.execute(insert(_table("preparations")), rows)


def _plan(rounds: int) -> Plan:
    planned = tuple(
        PlannedConfig(
            name=f"threads={n + 1}",
            baseline="threads=1",
            layers=(Layer(build="main", model="target", flags={"threads": str(n + 1)}),),
            points=(_POINT.name,),
        )
        for n in range(CONFIGS)
    )
    return Plan(
        name="simulated",
        builds={"main": PlannedBuild(layers=(BuildLayer(source=_SOURCE),))},
        models={"target": ModelRequest(path=_PREPARED.model.path)},
        configs=planned,
        points=(_POINT,),
        policy=Policy(rounds=rounds, promote=False),
    )


def _sample(position: int, decode_ms: float) -> Sample:
    return Sample(
        prompt_class="chat",
        prompt_sha256=content_hash(position),
        seed=position,
        server_start=0,
        started_s=4.2 * position,
        prompt_tokens=40,
        cached_tokens=0,
        prompt_ms=100,
        output_tokens=_POINT.tokens,
        decode_ms=decode_ms,
        ttft_ms=100,
        last_token_ms=100 + decode_ms,
        wall_ms=101 + decode_ms,
        text="word " * _POINT.tokens,
        token_ids=tuple(range(_POINT.tokens)),
    )


def _table(name: str) -> Table:
    return METADATA.tables[name]


def _add_rounds(tx: Transaction, contest: ContestRow, cards: Sequence[Device]) -> None:
    """One on each of the cards, with the jobs, leases and turns that it would have left."""

    def add(table: str, rows: Sequence[dict[str, Any]]) -> Sequence[Any]:
        key = next(iter(_table(table).primary_key))
        return tx.scalars(
            insert(_table(table)).returning(key, sort_by_parameter_order=True), rows
        ).all()

    past, at = history.load(tx, contest.id), now() - timedelta(minutes=1)
    own = {"contest_id": contest.id}
    race = own | {"phase": "race", "lanes": tuple(past.lanes), "duels": ()}
    ids = add("rounds", [race | {"number": n, "device_ids": (c.id,)} for n, c in enumerate(cards)])
    rounds = list(zip(ids, cards, strict=True))
    job = own | {"started_at": at, "ended_at": at, "ending": "done", "boot_id": "", "uptime_s": 0}
    add(
        "jobs",
        [
            job | {"id": new_id("j") + new_id(""), "round_id": i, "host": c.host, "device_ids": ()}
            for i, c in rounds
        ],
    )
    add("leases", [{"device_id": c.id, "round_id": i, "released_at": at} for i, c in rounds])
    add("turns", [own | {"host": host, "rounds": 1} for host in {card.host for card in cards}])
    places = [(i, card, n, c.id) for i, card in rounds for n, c in enumerate(past.configs)]
    trials = add(
        "trials", [{"round_id": i, "config_id": c, "position": n} for i, _, n, c in places]
    )
    asked = [(new_id("a"), trial, p[1], p[2]) for trial, p in zip(trials, places, strict=True)]
    add("assignments", [{"id": i, "trial_id": trial, "position": n} for i, trial, _, n in asked])
    add("attempts", [_attempt_row(i, card, at) for i, _, card, _ in asked])
    measured = add("measurements", [{"attempt_id": i, "point": _POINT.name} for i, *_ in asked])
    _add_samples(tx, min(measured))


def _attempt_row(attempt_id: str, card: Device, at: datetime) -> dict[str, Any]:
    ran = {"id": attempt_id, "device_id": card.id, "started_at": at, "duration_s": 35}
    details = {"canary": (), "setting": Setting(devices=(card,)), "telemetry": Telemetry()}
    return ran | details | {"outcome": "ok", "log": "simulated"}


def _add_samples(tx: Transaction, first_measurement: int) -> None:
    """In the database: through Python they would take minutes."""
    samples, measurements = _table("samples"), _table("measurements")
    requests = union_all(*(select(literal(n).label("n")) for n in range(_REQUESTS))).subquery()
    same = dict(_sample(0, 4000)) | {"text": "", "token_ids": ()}
    same = {name: value for name, value in same.items() if value is not None}
    values = [literal(value, samples.c[name].type) for name, value in same.items()]
    every = select(measurements.c.id, requests.c.n, *values).join(requests, true())
    new = every.where(measurements.c.id >= first_measurement)
    tx.execute(insert(samples).from_select(["measurement_id", "position", *same], new))
