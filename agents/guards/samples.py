"""One device's readings over one attempt, each marked with what the trial was doing."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from agents.devices.device import Device
from agents.devices.reader import Traits
from agents.devices.reading import ProcessUse, Reading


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
