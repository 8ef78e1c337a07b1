"""Samples an attempt's devices while it runs, and has the guards judge what was seen."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Self

from agents.devices.processes import Census, busiest, family, take_census
from agents.devices.reader import DeviceReader
from agents.guards.cpu_load import is_suspect, judge_cpu_load, name_busiest, tolerated_cores
from agents.guards.exclusivity import judge_exclusivity
from agents.guards.findings import Finding, Judgement
from agents.guards.sampler import PATIENCE_S, History, Phase, Placement, Sample, Sampler
from agents.guards.spill import judge_paging, judge_spill
from agents.guards.summary import peak_memory_bytes, summarise
from agents.guards.throttle import judge_critical, judge_throttle, too_hot
from agents.protocol.devices import Telemetry
from agents.protocol.host_settings import GuardSettings

# A census costs milliseconds, so it is taken only under suspicion, and seldom.
_CENSUS_EVERY_S = 2.0
# Over less time than this, one tick of the kernel's clock looks like load.
_SUSPECT_AFTER_S = 0.25


class Watch:
    """Each step of the trial waits for one fresh reading, so the shortest request has two.

    `on_critical` is called once, from another thread. `host` is the CPU that drives the cards.
    """

    def __init__(
        self,
        readers: Sequence[DeviceReader],
        settings: GuardSettings,
        began: float,
        on_critical: Callable[[], None],
        host: DeviceReader | None = None,
    ) -> None:
        self._settings = settings
        self._on_critical = on_critical
        self._alarms = count()
        self._numbers = count()
        self._phase = Phase()
        self._server_pid: int | None = None
        self._latest_server = 0
        self._measured_s = 0.0
        self._census: Census = {}
        self._next_census_s = 0.0
        self._last_looked: Sample | None = None
        self._suspects = ""
        self._devices = [
            Sampler(reader, settings.sample_s, began, lambda: self._phase, self._on_sample)
            for reader in readers
        ]
        self._host: Sampler | None = None
        if host:
            look = self._look_for_suspects
            self._host = Sampler(host, settings.sample_s, began, lambda: self._phase, look)
        self._samplers = [*self._devices, *([self._host] if self._host else [])]

    def __enter__(self) -> Self:
        for sampler in self._samplers:
            sampler.start()
        self._sample_now()
        return self

    def __exit__(self, *_: object) -> None:
        for sampler in self._samplers:
            sampler.stop()

    def server_started(self, pid: int) -> None:
        self._server_pid = pid
        self._latest_server = next(self._numbers)
        self._phase = Phase(server=self._latest_server, pids=frozenset({pid}))

    def server_loaded(self, placement: Placement | None = None) -> None:
        self._find_server()
        self._phase = replace(self._phase, loaded=True, placement=placement)
        self._sample_now()

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """Around one measured request, or around several that run at once."""
        self._phase = replace(self._phase, window=next(self._numbers))
        self._sample_now()
        started = time.monotonic()
        try:
            yield
        finally:
            self._measured_s += time.monotonic() - started
            self._sample_now()
            self._phase = replace(self._phase, window=None)

    def server_stopping(self) -> None:
        self._sample_now()
        self._phase = Phase()

    def findings(self) -> tuple[Finding, ...]:
        judgements = [each for sampler in self._devices for each in self._judge(sampler)]
        return tuple(f for each in (*judgements, *self._judge_host()) for f in each.findings)

    def latest_peak_bytes(self) -> int | None:
        """Of the server that was started last."""
        histories = [self._history(sampler) for sampler in self._devices]
        return peak_memory_bytes(histories, self._latest_server)

    def telemetry(self) -> Telemetry:
        histories = [self._history(sampler) for sampler in self._devices]
        unchecked = []
        for sampler, history in zip(self._devices, histories, strict=True):
            notes = [note for judgement in self._judge(sampler) for note in judgement.unchecked]
            notes += _gaps(sampler, history, self._settings)
            suffix = f" ({history.device.id})" if len(histories) > 1 else ""
            unchecked += [note + suffix for note in notes]
        unchecked += [
            f"{note} (the host)" for each in self._judge_host() for note in each.unchecked
        ]
        return summarise(histories, unchecked)

    def _history(self, sampler: Sampler) -> History:
        reader = sampler.reader
        return History(reader.device, reader.traits, tuple(sampler.samples), self._measured_s)

    def _judge(self, sampler: Sampler) -> list[Judgement]:
        history = self._history(sampler)
        on_cpu = history.traits.vendor == "cpu"
        return [
            judge_critical(history, self._settings),
            judge_throttle(history),
            *(self._judge_cpu(history) if on_cpu else [judge_exclusivity(history, self._settings)]),
            judge_spill(history, self._settings),
        ]

    def _judge_host(self) -> list[Judgement]:
        if self._host is None:
            return []
        history = self._history(self._host)
        computes = any(s.phase.placement and s.phase.placement.on_host for s in history.measured)
        heat = [judge_throttle(history)] if computes else []
        return [*heat, *self._judge_cpu(history, computes=computes)]

    def _judge_cpu(self, history: History, *, computes: bool = True) -> list[Judgement]:
        return [
            judge_cpu_load(history, self._settings, self._suspects, computes=computes),
            judge_paging(history, self._settings),
        ]

    def _sample_now(self) -> None:
        for sampler in self._samplers:
            sampler.ask()
        for sampler in self._samplers:
            sampler.await_answer()

    def _find_server(self) -> None:
        if self._server_pid is not None:
            self._census = take_census()
            self._phase = replace(self._phase, pids=family(self._server_pid, self._census))

    def _on_sample(self, sample: Sample) -> None:
        if too_hot(sample.reading, self._settings) and next(self._alarms) == 0:
            self._on_critical()
        self._look_for_suspects(sample)

    def _look_for_suspects(self, sample: Sample) -> None:
        """Names who loads the CPU while they are still there to be named."""
        if sample.reading.load is None or sample.phase.window is None:
            return
        earlier = self._last_looked
        if earlier and sample.at_s - earlier.at_s < _SUSPECT_AFTER_S:
            return
        self._last_looked = sample
        if not earlier or sample.at_s < self._next_census_s:
            return
        placement, cores = sample.phase.placement, sample.reading.load.cores
        computes = placement is None or placement.on_host
        if is_suspect(earlier, sample, tolerated_cores(cores, self._settings, computes=computes)):
            before, self._census = self._census, take_census()
            self._next_census_s = sample.at_s + _CENSUS_EVERY_S
            used = busiest(before, self._census, sample.phase.pids)
            self._suspects = name_busiest(used) or self._suspects


def _gaps(sampler: Sampler, history: History, settings: GuardSettings) -> list[str]:
    notes = [f"all guards: a reading failed with {sampler.error}"] if sampler.error else []
    longest_s = settings.sample_s + 2 * PATIENCE_S
    covered_s = sum(min(b.at_s - a.at_s, longest_s) for a, b in history.spans)
    blind_s = history.measured_s - covered_s
    if blind_s > 0.01 * history.measured_s:
        notes.append(
            f"all guards: the device gave no reading for {blind_s:.2f} of the "
            f"{history.measured_s:.2f} s that were measured"
        )
    return notes
