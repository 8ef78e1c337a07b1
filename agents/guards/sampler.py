"""Reads one device in a thread of its own, so that a hung driver holds up nothing else."""

import threading
import time
from collections.abc import Callable

from agents.devices.reader import DeviceReader, Glancing
from agents.guards.samples import Phase, Sample

# A healthy reading takes milliseconds; this allows for a starved thread or a waking card.
PATIENCE_S = 1.0


class Sampler:
    def __init__(
        self,
        reader: DeviceReader,
        interval_s: float,
        began: float,
        phase: Callable[[], Phase],
        on_sample: Callable[[Sample], None],
    ) -> None:
        self.reader = reader
        self._glance = reader.glance if isinstance(reader, Glancing) else reader.read
        self.samples: list[Sample] = []
        self.error: str | None = None
        self._interval_s = interval_s
        self._began = began
        self._phase = phase
        self._on_sample = on_sample
        self._changed = threading.Condition()
        self._asked = 0
        self._answered = 0
        self._late = False
        self._stopped = False

    def start(self) -> None:
        threading.Thread(target=self._run, name="paddock-sampler", daemon=True).start()

    def ask(self) -> None:
        with self._changed:
            self._asked += 1
            self._changed.notify_all()

    def await_answer(self) -> None:
        """Waits for a reader that hangs once, not at every request."""
        with self._changed:
            self._late = self._late or not self._changed.wait_for(
                lambda: self._answered == self._asked, PATIENCE_S
            )

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _run(self) -> None:
        due = time.monotonic() + self._interval_s
        while True:
            with self._changed:
                asked = self._changed.wait_for(
                    lambda: self._stopped or self._asked > self._answered, due - time.monotonic()
                )
                if self._stopped:
                    return
                question = self._asked
            started = time.monotonic()
            try:
                self._sample(periodic=not asked)
            except Exception as error:  # noqa: BLE001 - the thread's edge; shown in `unchecked`
                self.error = repr(error)
            if not asked:
                due = time.monotonic() + self._interval_s
            with self._changed:
                self._answered = question
                self._late = self._late and time.monotonic() - started > PATIENCE_S
                self._changed.notify_all()

    def _sample(self, *, periodic: bool) -> None:
        phase = self._phase()
        at_a_requests_end = phase.window is not None and not periodic
        reading = (self.reader.read if at_a_requests_end else self._glance)(phase.pids)
        now = self._phase()
        # A reading that outlasted its phase can't be said to belong to it, nor to the next.
        if self._stopped or (now.server, now.window) != (phase.server, phase.window):
            return
        sample = Sample(time.monotonic() - self._began, phase, reading, periodic)
        self.samples.append(sample)
        self._on_sample(sample)
