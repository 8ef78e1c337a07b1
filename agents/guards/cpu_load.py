"""Did other work take the host's CPU from the server?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from agents.devices.processes import TICK_S, Process
from agents.devices.reader import CpuLoad
from agents.guards.findings import Finding, Judgement
from agents.guards.sampler import History, Sample
from agents.protocol.host_settings import GuardSettings

# An idle desktop uses 1 to 3% of its cores.
_TOLERATED_CORES = 0.25
_TOLERATED_SHARE = 0.05
# A server that computes only on a card needs most of a core, to feed it and to sample.
_FEEDING_CORES = 0.75
# While one thread waits for a core, all wait for that thread. Measured on two cores, waiting for
# 0.15 of the time cost 6 to 10% of the speed, so this costs 3% at most.
_TOLERATED_DELAY = 0.05
# Ray and the command line need half of this. When they do more, they disturb like any other.
_COMPANION_CORES = 0.1
# The kernel counts in hundredths of a second, so in less time than this only heavy load shows.
_SHORTEST_S = 0.3
# A burst spoils one request and vanishes in a long trial's mean, so stretches are judged too.
_BURST_S = 2.0
_BURST_FACTOR = 2


@dataclass(frozen=True)
class _Stretch:
    period: int | None
    """The same for stretches that follow each other without a gap."""
    seconds: float
    foreign_s: float
    companions_s: float
    steal_s: float
    waited_s: float | None


@dataclass(frozen=True)
class _Limits:
    cores: int
    foreign_cores: float
    delay: float


def tolerated_cores(cores: int, settings: GuardSettings, *, computes: bool = True) -> float:
    """`computes`: whether the server does its work on the CPU, and so shares its memory bus."""
    limit = settings.foreign_cpu_cores or max(_TOLERATED_CORES, _TOLERATED_SHARE * cores)
    return limit if computes else max(limit, cores - _FEEDING_CORES)


def not_ours_s(before: CpuLoad, after: CpuLoad) -> float:
    """CPU time that went to other processes, our children among them, or to other guests."""
    used = after.busy_s - before.busy_s + after.steal_s - before.steal_s
    return used - (after.own_s - before.own_s)


def is_suspect(first: Sample, second: Sample, limit_cores: float) -> bool:
    """Whether the guard would object if it went on like this."""
    if not (stretch := _stretch(first, second, None)):
        return False
    used_s, delay_s = _used_s([stretch]), _delay_s([stretch])
    return used_s > limit_cores * stretch.seconds or delay_s > _TOLERATED_DELAY * stretch.seconds


def name_busiest(used: Sequence[tuple[Process, float]]) -> str:
    """Those that matter beside the first."""
    notable = [process for process, seconds in used[:3] if seconds >= used[0][1] / 4]
    return ", ".join(f"{process.name} (pid {process.pid})" for process in notable)


def judge_cpu_load(
    history: History, settings: GuardSettings, suspects: str = "", *, computes: bool = True
) -> Judgement:
    if not history.measured:
        return Judgement()
    cores = next((s.reading.load.cores for s in history.measured if s.reading.load), None)
    if cores is None:
        return Judgement(unchecked=("foreign process: this host does not report its CPU load",))
    unchecked, delay = [], _TOLERATED_DELAY
    if (asked := tolerated_cores(cores, settings)) > tolerated_cores(cores, GuardSettings()):
        delay = asked
        unchecked.append(
            f"foreign process: loosened to {asked:g} cores by guards.foreign_cpu_cores"
        )
    limits = _Limits(cores, tolerated_cores(cores, settings, computes=computes), delay)
    stretches = _stretches(history)
    if _seconds(stretches) < _SHORTEST_S and computes:
        unchecked.append("foreign process: the trial was too short to show light CPU load")
    if any(each.waited_s is None for each in stretches):
        unchecked.append("foreign process: this kernel does not say how long a thread waits")
    runs = [(stretches, 1), *((run, _BURST_FACTOR) for run in _bursts(stretches))]
    evidence = next((text for run, factor in runs if (text := _excess(run, limits, factor))), None)
    if evidence is None:
        return Judgement(unchecked=tuple(unchecked))
    evidence += f"; the busiest: {suspects}" if suspects else ""
    finding = Finding.of("foreign_process", history.device, evidence)
    return Judgement(findings=(finding,), unchecked=tuple(unchecked))


def _stretches(history: History) -> list[_Stretch]:
    """Of the measured requests or, if those are too short to judge, of all the time around them."""
    measured = [each for a, b in history.spans if (each := _stretch(a, b, a.phase.window))]
    if _seconds(measured) >= _SHORTEST_S:
        return measured
    loaded = (sample for sample in history.samples if sample.phase.loaded)
    return [each for a, b in pairwise(loaded) if (each := _stretch(a, b, a.phase.server))]


def _stretch(first: Sample, second: Sample, period: int | None) -> _Stretch | None:
    before, after = first.reading, second.reading
    if not (before.load and after.load and before.processes and after.processes):
        return None
    if [use.pid for use in before.processes] != [use.pid for use in after.processes]:
        return None
    pairs = list(zip(before.processes, after.processes, strict=True))
    server_s = sum((b.busy_s or 0) - (a.busy_s or 0) for a, b in pairs)
    # A thread that ends takes its count with it.
    waits_s = [
        max(0, b.waited_s - a.waited_s)
        for a, b in pairs
        if a.waited_s is not None and b.waited_s is not None
    ]
    return _Stretch(
        period=period,
        seconds=second.at_s - first.at_s,
        foreign_s=not_ours_s(before.load, after.load) - server_s,
        companions_s=max(0, after.load.companions_s - before.load.companions_s),
        steal_s=after.load.steal_s - before.load.steal_s,
        waited_s=sum(waits_s) if waits_s else None,
    )


def _bursts(stretches: list[_Stretch]) -> list[list[_Stretch]]:
    """The shortest run that lasts long enough, for each place where one can end."""
    runs, start, seconds = [], 0, 0.0
    for end, each in enumerate(stretches):
        seconds += each.seconds
        while seconds - stretches[start].seconds >= _BURST_S:
            seconds -= stretches[start].seconds
            start += 1
        if seconds >= _BURST_S:
            runs.append(stretches[start : end + 1])
    return runs


def _excess(run: list[_Stretch], limits: _Limits, factor: int) -> str | None:
    seconds, used_s = _seconds(run), _used_s(run)
    # Each core's count, and the server's, is off by up to a tick at each end of each period.
    rounding_s = 2 * TICK_S * math.sqrt(len({each.period for each in run}) * (limits.cores + 1))
    if used_s - rounding_s > factor * limits.foreign_cores * seconds:
        why = f"where {factor * limits.foreign_cores:g} is tolerated (guards.foreign_cpu_cores)"
    elif _delay_s(run, rounding_s) > factor * limits.delay * seconds:
        why = (
            f"and so the server waited for a core {_delay_s(run) / seconds:.0%} of that time, "
            f"where {factor * limits.delay:.0%} is tolerated"
        )
    else:
        return None
    text = f"other work took {used_s / seconds:.2f} of {limits.cores} cores for {seconds:.1f} s"
    text += f", {why}"
    steal_s = sum(each.steal_s for each in run)
    if steal_s > used_s / 4:
        text += f"; the hypervisor gave {steal_s / seconds:.2f} to other guests"
    return text


def _seconds(run: list[_Stretch]) -> float:
    return sum(each.seconds for each in run)


def _used_s(run: list[_Stretch]) -> float:
    """By all but the server and Paddock."""
    companions_s = min(sum(each.companions_s for each in run), _COMPANION_CORES * _seconds(run))
    return sum(each.foreign_s for each in run) - companions_s


def _delay_s(run: list[_Stretch], rounding_s: float = 0) -> float:
    """The waiting that others can have caused: too many threads also wait for each other."""
    others_s = _used_s(run) - sum(each.steal_s for each in run) - rounding_s
    return min(sum(each.waited_s or 0 for each in run), others_s)
