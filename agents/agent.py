"""A host's worker: it takes one job at a time, and keeps results until they are collected."""

import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from agents.activity import Activity
from agents.contract import (
    Attempt,
    Inventory,
    News,
    Preparation,
    PrepareJob,
    RoundJob,
    Setting,
)
from agents.devices.discovery import discover
from agents.devices.reader import DeviceReader
from agents.engine.flag_names import files_named
from agents.errors import Interrupted, PaddockError
from agents.guards.readiness import Readiness
from agents.guards.services import restore_services, take_devices
from agents.host import HostSettings
from agents.locks import hold, host_to_ourselves
from agents.preflight import check, make_ready
from agents.progress import Progress
from agents.rig import Rig
from agents.spool import Spool
from agents.trial import run_trial

# So that a host that limits its cool-downs limits its rests too.
_COOL_DOWNS_IN_A_REST = 10


class Agent:
    """Every method but `shut_down` returns promptly; jobs run on a thread of their own."""

    def __init__(
        self, host: HostSettings, spool_folder: Path, readers: Sequence[DeviceReader] | None = None
    ) -> None:
        self._host = host
        self._readers = {r.device.id: r for r in readers or discover(host.name).readers}
        self._readiness = Readiness(host.guards)
        self._changed = threading.Condition()
        self._progress = Progress()
        self._busy = False
        self._activity: Activity | None = None
        self._preparations: list[Preparation] = []
        self._fault: str | None = None
        self._held = ExitStack()
        # A predecessor that outlived its cluster by a moment may still be writing.
        self._held.enter_context(hold(spool_folder / "agent.lock", "the last agent", Progress()))
        self._spool = Spool(spool_folder)
        self._spool.recover()
        self._launch(restore_services)

    def inventory(self) -> Inventory:
        devices = tuple(reader.device for reader in self._readers.values())
        return Inventory(host=self._host.name, devices=devices)

    def start(self, job: PrepareJob | RoundJob) -> None:
        rig = Rig(self._host, tuple(self._readers[i] for i in job.device_ids), self._readiness)
        if isinstance(job, PrepareJob):
            self._launch(lambda progress: self._prepare(job, rig, progress))
        else:
            self._launch(lambda progress: self._run_round(job, rig, progress))

    def poll(self, stored: Sequence[str], unknown: Sequence[str], wait_s: float) -> News:
        """Forget the attempts that the store now has, and wait a while for something new."""
        for attempt_id in stored:
            self._spool.forget(attempt_id)
        for attempt_id in unknown:
            self._spool.set_aside(attempt_id)
        with self._changed:
            self._changed.wait_for(lambda: not (self._busy and self._spool.is_empty()), wait_s)
            # Read under the lock, so that "not busy" comes with all that the job produced.
            news = News(
                busy=self._busy,
                activity=self._activity,
                attempts=tuple(self._spool.waiting()),
                preparations=tuple(self._preparations),
                fault=self._fault,
            )
            self._preparations, self._fault = [], None
        return news

    def stop_job(self) -> None:
        self._progress.stop()

    def shut_down(self) -> None:
        """End the job and hand the cards back. The spool can still be polled."""
        self.stop_job()
        with self._changed:
            self._changed.wait_for(lambda: not self._busy)
        try:
            restore_services(Progress())
        finally:
            self._held.close()

    def _launch(self, work: Callable[[Progress], None]) -> None:
        def run() -> None:
            fault = None
            try:
                work(self._progress)
            except Interrupted:
                pass
            except (PaddockError, OSError) as error:
                fault = str(error)
            except Exception:  # noqa: BLE001 - the thread's edge; the scheduler reports it
                fault = f"A fault in Paddock; please report it.\n{traceback.format_exc()}"
            with self._changed:
                self._busy, self._activity, self._fault = False, None, fault
                self._changed.notify_all()

        with self._changed:
            if self._busy:
                raise PaddockError(f"The agent on {self._host.name} already has a job.")
            self._busy = True
            self._progress = Progress(self._note_activity)
        threading.Thread(target=run, name="job", daemon=True).start()

    def _note_activity(self, activity: Activity) -> None:
        self._activity = activity

    def _prepare(self, job: PrepareJob, rig: Rig, progress: Progress) -> None:
        # Fifty configs of one broken build must not compile it fifty times.
        broken: dict[str, str] = {}
        for config_id, config in job.configs.items():
            parts = config.model_dump_json(exclude={"flags", "env"})
            prepared, refusal = None, broken.get(parts)
            try:
                if refusal is None:
                    ready = make_ready(config, rig, progress)
                    prepared = ready.prepared
                    check(config, ready)
            except PaddockError as error:
                refusal = str(error)
                if prepared is None and not files_named(config.flags):
                    broken[parts] = refusal
            with self._changed:
                answer = Preparation(config_id=config_id, prepared=prepared, refusal=refusal)
                self._preparations.append(answer)

    def _run_round(self, job: RoundJob, rig: Rig, progress: Progress) -> None:
        # All compiling is over before the first server starts.
        runnable = [(trial, make_ready(trial.config, rig, progress)) for trial in job.trials]
        with host_to_ourselves(progress):
            take_devices(self._host.services, rig.devices, progress)
            if rest_s := min(job.rest_s, _COOL_DOWNS_IN_A_REST * self._host.guards.cool_down_s):
                label = f"Resting {rig.devices[0].model} for {rest_s:.0f} s: it keeps slowing down"
                progress.report(Activity(label=label))
                progress.sleep(rest_s)
            for position, (trial, ready) in enumerate(runnable):
                readers = rig.readers[: trial.config.cards]
                self._readiness.wait(readers, progress, thorough=job.is_rerun and position == 0)
                progress.report(Activity(label=trial.label))
                self._spool.begin(trial.attempt_id, Setting(devices=rig.devices))
                self._deliver(attempt := run_trial(trial, ready, rig, progress))
                if attempt.cause == "hidden_config":
                    raise PaddockError(attempt.reason)

    def _deliver(self, attempt: Attempt) -> None:
        self._spool.put(attempt)
        with self._changed:
            self._changed.notify_all()
