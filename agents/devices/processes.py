"""The host's processes, from /proc. Any of them may vanish while it is read."""

import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from agents.system.sysfs import list_folder, read_bytes, read_text, size_bytes

TICK_S = 1 / os.sysconf("SC_CLK_TCK")

_CONTAINER_CLIENTS = ("docker", "podman")


@dataclass(frozen=True, slots=True)
class Process:
    pid: int
    name: str
    parent: int
    cpu_s: float
    started_ticks: int
    reaped_s: float = 0
    """Used by its children that have ended, and credited all at once as each ends."""
    major_faults: int = 0


Census = Mapping[int, Process]


def read_process(pid: int, proc: str = "/proc") -> Process | None:
    head, _, tail = (read_bytes(f"{proc}/{pid}/stat") or b"").rpartition(b")")
    fields = tail.split(None, 20)
    if len(fields) < 20:
        return None
    name = head.partition(b"(")[2].decode(errors="replace")
    user, system, reaped_user, reaped_system = (int(ticks) * TICK_S for ticks in fields[11:15])
    return Process(
        pid=pid,
        name=name,
        parent=int(fields[1]),
        cpu_s=user + system,
        started_ticks=int(fields[19]),
        reaped_s=reaped_user + reaped_system,
        major_faults=int(fields[9]),
    )


def waited_s(pid: int, proc: str = "/proc") -> float | None:
    """How long its living threads have been ready to run, without a core to run on."""
    tasks = f"{proc}/{pid}/task"
    rows = [(read_bytes(f"{tasks}/{each}/schedstat") or b"").split() for each in list_folder(tasks)]
    # A kernel that does not count gives zeros, even for the times that a thread has run.
    counted = [int(row[1]) for row in rows if len(row) == 3 and int(row[2])]
    return sum(counted) / 1e9 if counted else None


def exact_cpu_s(pids: Collection[int]) -> float:
    """Not rounded to ticks, as /proc is."""
    total = 0.0
    for pid in pids:
        with suppress(OSError):
            # The id that clock_getcpuclockid(3) gives, which Python lacks.
            total += time.clock_gettime(~pid << 3 | 2)
    return total


def process_name(pid: int, proc: str = "/proc") -> str | None:
    return read_text(f"{proc}/{pid}/comm")


def peak_and_swapped_bytes(pid: int, proc: str = "/proc") -> tuple[int | None, int | None]:
    """The kernel keeps the peak, so it is right however seldom we look."""
    status = read_text(f"{proc}/{pid}/status") or ""
    peak, swapped = (
        size_bytes(status.partition(key)[2].partition("\n")[0].strip())
        for key in ("\nVmHWM:", "\nVmSwap:")
    )
    return peak, swapped


def list_pids(proc: str = "/proc") -> list[int]:
    return [int(name) for name in list_folder(proc) if name.isdecimal()]


def take_census(proc: str = "/proc") -> Census:
    return {pid: found for pid in list_pids(proc) if (found := read_process(pid, proc))}


def family(pid: int, census: Census) -> frozenset[int]:
    """A server with all that it started, be it behind a wrapper script or in a container."""
    members = {pid}
    while born := {each.pid for each in census.values() if each.parent in members} - members:
        members |= born
    if (head := census.get(pid)) and head.name in _CONTAINER_CLIENTS:
        # The container's processes descend from the engine, not from its client.
        contained = [
            (each.started_ticks, each.pid)
            for each in census.values()
            if each.name.startswith("llama-") and each.started_ticks >= head.started_ticks
        ]
        if contained:
            members.add(min(contained)[1])
    return frozenset(members)


def companions(agent_pid: int, census: Census) -> frozenset[int]:
    """Ray's processes around an agent, and the command that started them."""
    agent = census.get(agent_pid)
    raylet = census.get(agent.parent) if agent else None
    if raylet is None or raylet.name != "raylet":
        return frozenset()
    others = {
        each.pid
        for each in census.values()
        if each.parent == raylet.pid or (each.parent == raylet.parent and each.name == "gcs_server")
    }
    return frozenset({raylet.pid, raylet.parent, *others} - {agent_pid})


def busiest(before: Census, after: Census, ours: Collection[int]) -> list[tuple[Process, float]]:
    """Other processes, with the CPU seconds that they used between two censuses."""
    used = [
        (each, each.cpu_s - (before[pid].cpu_s if pid in before else 0))
        for pid, each in after.items()
        if pid not in ours and pid != os.getpid()
    ]
    return sorted((pair for pair in used if pair[1] > 0), key=lambda pair: -pair[1])


def others_running(proc: str = "/proc") -> int | None:
    """How many tasks, apart from the caller, want a core at this instant."""
    fields = (read_text(f"{proc}/loadavg") or "").split()
    running = int(fields[3].partition("/")[0]) if len(fields) > 3 else 0
    return running - 1 if running else None
