"""One device's readings over an attempt. Each has a thread, so a hung driver holds up no other."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from agents.devices.reader import DeviceReader, Glancing, ProcessUse, Reading, Traits
from agents.protocol.devices import Device

# A healthy reading takes milliseconds; this allows for a starved thread or a waking card.
PATIENCE_S = 1.0


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a server on cards has put its work."""

    card_bytes: Mapping[str, int]
    """By device id, the least that it has allocated there."""
    on_host: bool
    """Whether it computes on the CPU too."""


@dataclass(frozen=True, slots=True)
class Phase:
    server: int | None = None
    """Counts the attempt's servers. None: none is running."""
    pids: frozenset[int] = frozenset()
    loaded: bool = False
    window: int | None = None
    """Counts the measured requests. None: none is running."""
    placement: Placement | None = None


@dataclass(frozen=True, slots=True)
class Sample:
    at_s: float
    phase: Phase
    reading: Reading
    periodic: bool = True
    """Taken by the clock. The others are taken between requests, and say nothing of the load."""


@dataclass(frozen=True)
class History:
    device: Device
    traits: Traits
    samples: tuple[Sample, ...]
    measured_s: float
    """The length of all windows together, whether or not the device answered in them."""

    @cached_property
    def measured(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.phase.window is not None]

    @cached_property
    def spans(self) -> list[tuple[Sample, Sample]]:
        """Neighbouring samples of one window: counters are judged between these."""
        return [(a, b) for a, b in pairwise(self.measured) if a.phase.window == b.phase.window]

    def ours(self, sample: Sample) -> list[ProcessUse]:
        pids = sample.phase.pids | {self._aliases.get(sample.phase.server)}
        return [use for use in sample.reading.processes or () if use.pid in pids]

    def others(self, sample: Sample) -> list[ProcessUse]:
        ours = {use.pid for use in self.ours(sample)}
        return [use for use in sample.reading.processes or () if use.pid not in ours]

    def server_memory_bytes(self, sample: Sample) -> int | None:
        """Where the driver doesn't say, the card's rise since before the first server."""
        if sizes := [use.memory_bytes for use in self.ours(sample) if use.memory_bytes]:
            return sum(sizes)
        first, used = self.samples[0], sample.reading.memory_used_bytes
        if first.phase.server is not None or used is None:
            return None
        before = first.reading.memory_used_bytes
        return None if before is None else max(0, used - before)

    @cached_property
    def _aliases(self) -> dict[int | None, int]:
        """From within a container, a driver lists our server under the host's pid.

        It is then the one that took the most memory among those that came while it loaded.
        """
        aliases: dict[int | None, int] = {}
        settled: set[int] = set()
        earlier: set[int] = set()
        for sample in self.samples:
            server, uses = sample.phase.server, sample.reading.processes
            if server is None or server in settled:
                earlier |= {use.pid for use in uses or ()}
            elif uses and any(use.pid in sample.phase.pids for use in uses):
                settled.add(server)
            elif sample.phase.loaded and (new := [u for u in uses or () if u.pid not in earlier]):
                aliases[server] = max(new, key=lambda use: use.memory_bytes or 0).pid
                earlier |= {use.pid for use in new}
                settled.add(server)
        return aliases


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
