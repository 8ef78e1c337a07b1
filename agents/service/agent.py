"""A host's worker: it runs the jobs that it is given, and keeps results until they are stored."""

import os
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from agents.devices.cpu import CpuReader
from agents.devices.discovery import discover
from agents.devices.reader import DeviceReader
from agents.guards.readiness import Readiness
from agents.guards.service_pause import ServicePause
from agents.protocol.attempt import Attempt
from agents.protocol.host_settings import HostSettings
from agents.protocol.orders import Inventory, Job, JobNews, News, Orders, Preparation, PrepareJob
from agents.service.head import Head
from agents.service.inputs import fetch_inputs
from agents.system.errors import Interrupted, PaddockError
from agents.system.frozen import Frozen
from agents.system.locks import hold
from agents.system.progress import Activity, Progress
from agents.trial.hardware import Hardware
from agents.trial.ready_parts import ReadyParts
from agents.trial.rounds import CardFailed, JobClock, prepare, run_round
from agents.trial.spool import Spool

SETUP_VARIABLE = "PADDOCK_AGENT_SETUP"
"""Ray's workers inherit it from the `paddock join` that started their node."""


class _Running:
    def __init__(self, job: Job) -> None:
        self.news = JobNews(id=job.id, device_ids=job.work.device_ids)
        self.progress = Progress(self._note)
        self.activity: Activity | None = None
        self.preparations: list[Preparation] = []

    def _note(self, activity: Activity) -> None:
        self.activity = activity


class Agent:
    """Jobs run on threads of their own, so that an agent always answers."""

    def __init__(
        self,
        host: HostSettings,
        spool_folder: Path,
        readers: Sequence[DeviceReader] | None = None,
        head: Head | None = None,
    ) -> None:
        self._host = host
        self._head = head
        self._readers = {r.device.id: r for r in readers or discover(host.name).readers}
        cpus = [reader for reader in self._readers.values() if reader.traits.vendor == "cpu"]
        self._cpu = cpus[0] if cpus else CpuReader(host.name)
        self._readiness = Readiness(host.guards)
        self._parts = ReadyParts()
        self._changed = threading.Condition()
        self._jobs: dict[str, _Running] = {}
        self._serial = (0, 0)
        self._held = ExitStack()
        # A predecessor that outlived its cluster by a moment may still be writing.
        self._held.enter_context(hold(spool_folder / "agent.lock", "the last agent", Progress()))
        self._spool = Spool(spool_folder)
        self._spool.recover()
        self._services = ServicePause(host.services)

    def inventory(self) -> Inventory:
        devices = tuple(reader.device for reader in self._readers.values())
        scope = self._host.one_trial_per
        return Inventory(host=devices[0].host, devices=devices, one_trial_per=scope)

    def exchange(self, orders: Orders) -> News:
        with self._changed:
            if orders.serial < self._serial:
                return self.poll((), (), 0)
            self._serial = orders.serial
            if orders.keep is not None:
                self._drop_all_but(orders.keep)
            for job in orders.start:
                self._start(job)
            # Frees a poll that an earlier scheduler left waiting.
            self._changed.notify_all()
        return self.poll(orders.stored, orders.unknown, orders.wait_s)

    def poll(self, stored: Sequence[str], unknown: Sequence[str], wait_s: float) -> News:
        """Forget the attempts that the store now has, and wait a while for something new."""
        with self._changed:
            for attempt_id in stored:
                self._spool.forget(attempt_id)
            for attempt_id in unknown:
                self._spool.set_aside(attempt_id)
            serial = self._serial
            self._changed.wait_for(lambda: self._has_news() or self._serial != serial, wait_s)
            # Read under the lock, so that a job's end comes with all that it produced.
            jobs = tuple(
                job.news.model_copy(update={"activity": job.activity})
                for job in self._jobs.values()
            )
            return News(jobs=jobs, attempts=tuple(self._spool.waiting()))

    def shut_down(self) -> None:
        """End every job and hand the cards back. The spool can still be polled."""
        with self._changed:
            for job in self._jobs.values():
                job.progress.stop()
            self._changed.wait_for(lambda: not any(j.news.is_running for j in self._jobs.values()))
        try:
            self._services.end()
        finally:
            self._held.close()

    def _has_news(self) -> bool:
        has_ended = any(not job.news.is_running for job in self._jobs.values())
        return has_ended or not self._spool.is_empty()

    def _drop_all_but(self, wanted: frozenset[str]) -> None:
        for job_id in self._jobs.keys() - wanted:
            if self._jobs[job_id].news.is_running:
                self._jobs[job_id].progress.stop()
            else:
                del self._jobs[job_id]

    def _start(self, job: Job) -> None:
        running = self._jobs[job.id] = _Running(job)
        clock = JobClock(job.sent_at)

        def run() -> None:
            ending = _outcome_of(lambda: self._work(job, running, clock))
            ending |= {"is_running": False, "preparations": tuple(running.preparations)}
            with self._changed:
                running.news = running.news.model_copy(update=ending)
                self._changed.notify_all()

        threading.Thread(target=run, name="job", daemon=True).start()

    def _work(self, job: Job, running: _Running, clock: JobClock) -> None:
        work, progress = job.work, running.progress
        readers = tuple(self._readers[i] for i in work.device_ids)
        hardware = Hardware(self._host, readers, self._readiness, self._cpu)
        if isinstance(work, PrepareJob):
            self._parts.forget()
            fetch_inputs(self._head, (c.build.source for c in work.configs.values()), progress)
            for preparation in prepare(work, hardware, self._spool, self._services, progress):
                running.preparations.append(preparation)
            return
        fetch_inputs(self._head, (trial.config.build.source for trial in work.trials), progress)
        attempts = run_round(
            work, hardware, self._spool, self._parts, self._services, clock, progress
        )
        for attempt in attempts:
            self._deliver(attempt)

    def _deliver(self, attempt: Attempt) -> None:
        self._spool.put(attempt)
        with self._changed:
            self._changed.notify_all()


def _outcome_of(work: Callable[[], None]) -> dict[str, object]:
    """The fields of `JobNews` that say how it ended."""
    try:
        work()
    except Interrupted:
        pass
    except (PaddockError, OSError) as error:
        return {"fault": str(error), "card_failed": isinstance(error, CardFailed)}
    except Exception:  # noqa: BLE001 - the thread's edge; the scheduler reports it
        return {"fault": f"A fault in Paddock; please report it.\n{traceback.format_exc()}"}
    return {}


class AgentSetup(Frozen):
    host: HostSettings
    spool_folder: Path
    head: Head


class JoinedAgent(Agent):
    def __init__(self) -> None:
        setup = AgentSetup.model_validate_json(Path(os.environ[SETUP_VARIABLE]).read_bytes())
        super().__init__(setup.host, setup.spool_folder, head=setup.head)
