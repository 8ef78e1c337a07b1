"""On the CPU, other load is the foreign process."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from agents.devices.processes import TICK_S, Process
from agents.devices.reading import CpuLoad
from agents.guards.findings import Finding, Judgement
from agents.guards.samples import History, Sample
from agents.guards.settings import GuardSettings

# An idle desktop uses 1 to 3% of its cores, and Ray with Paddock's command line up to a tenth
# of one. They are tolerated rather than subtracted: when they do more, they disturb like any other.
_TOLERATED_CORES = 0.25
_TOLERATED_SHARE = 0.05
# The kernel counts in hundredths of a second.
_SHORTEST_S = 0.3
# A burst spoils one request and vanishes in a long trial's mean, so stretches are judged too.
_BURST_S = 2.0
_BURST_FACTOR = 2


@dataclass(frozen=True)
class _Stretch:
    window: int | None
    seconds: float
    foreign_s: float
    steal_s: float


def tolerated_cores(cores: int, settings: GuardSettings) -> float:
    return settings.foreign_cpu_cores or max(_TOLERATED_CORES, _TOLERATED_SHARE * cores)


def not_ours_s(before: CpuLoad, after: CpuLoad) -> float:
    """CPU time that went to other processes, our children among them, or to other guests."""
    used = after.busy_s - before.busy_s + after.steal_s - before.steal_s
    return used - (after.own_s - before.own_s)


def foreign_s(first: Sample, second: Sample) -> float | None:
    """CPU time that went neither to the server nor to us."""
    before, after = first.reading, second.reading
    if not (before.load and after.load and before.processes and after.processes):
        return None
    if [use.pid for use in before.processes] != [use.pid for use in after.processes]:
        return None
    server_s = sum(use.busy_s or 0 for use in after.processes)
    server_s -= sum(use.busy_s or 0 for use in before.processes)
    return not_ours_s(before.load, after.load) - server_s


def name_busiest(used: Sequence[tuple[Process, float]]) -> str:
    """Those that matter beside the first."""
    notable = [process for process, seconds in used[:3] if seconds >= used[0][1] / 4]
    return ", ".join(f"{process.name} (pid {process.pid})" for process in notable)


def judge_cpu_load(history: History, settings: GuardSettings, suspects: str = "") -> Judgement:
    if not history.measured:
        return Judgement()
    cores = next((s.reading.load.cores for s in history.measured if s.reading.load), None)
    if cores is None:
        return Judgement(unchecked=("foreign process: this host does not report its CPU load",))
    limit = tolerated_cores(cores, settings)
    unchecked = []
    if limit > tolerated_cores(cores, GuardSettings()):
        unchecked.append(
            f"foreign process: loosened to {limit:g} cores by guards.foreign_cpu_cores"
        )
    stretches = [
        _Stretch(a.phase.window, b.at_s - a.at_s, used, b_load.steal_s - a_load.steal_s)
        for a, b in history.spans
        if (used := foreign_s(a, b)) is not None
        and (a_load := a.reading.load)
        and (b_load := b.reading.load)
    ]
    if sum(each.seconds for each in stretches) < _SHORTEST_S:
        unchecked.append("foreign process: the requests were too short to judge other CPU load")
        return Judgement(unchecked=tuple(unchecked))
    evidence = _excess(stretches, limit, cores) or next(
        (
            text
            for run in _bursts(stretches)
            if (text := _excess(run, limit * _BURST_FACTOR, cores))
        ),
        None,
    )
    if evidence is None:
        return Judgement(unchecked=tuple(unchecked))
    evidence += f"; the busiest: {suspects}" if suspects else ""
    finding = Finding.of("foreign_process", history.device, evidence)
    return Judgement(findings=(finding,), unchecked=tuple(unchecked))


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


def _excess(run: list[_Stretch], limit: float, cores: int) -> str | None:
    seconds = sum(each.seconds for each in run)
    used_s = sum(each.foreign_s for each in run)
    # Each core's count, and the server's, is off by up to a tick at each end of each window.
    rounding_s = 2 * TICK_S * math.sqrt(len({each.window for each in run}) * (cores + 1))
    if used_s <= limit * seconds + rounding_s:
        return None
    text = (
        f"other work took {used_s / seconds:.2f} of {cores} cores for {seconds:.1f} s, "
        f"where {limit:g} is tolerated (guards.foreign_cpu_cores)"
    )
    steal_s = sum(each.steal_s for each in run)
    if steal_s > used_s / 4:
        text += f"; the hypervisor gave {steal_s / seconds:.2f} to other guests"
    return text
