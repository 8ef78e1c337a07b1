"""Each fault strikes in mid-trial. It gives the hosts that it hit, and the moment that it ended."""

import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.orchestrator.cluster.witness import build_server
from tests.support.lab import is_gone

_SKEWS_S = (-3 * 3600, -600, 600, 3 * 3600)


def kill_server(chaos, choose):
    return _until_it_fails_a_trial(chaos, choose, "crash", signal.SIGKILL)


def hang_server(chaos, choose):
    """It goes on answering /health."""
    return _until_it_fails_a_trial(chaos, choose, "hang", signal.SIGUSR1)


def _until_it_fails_a_trial(chaos, choose, cause, blow):
    """A blow that lands after a trial's last request is no fault, and is dealt again."""

    def failures():
        return len(chaos.rows("SELECT 1 FROM attempts WHERE cause = :cause", cause=cause))

    before = failures()
    while True:
        host = chaos.host_with_a_server(choose)
        started = (
            (host.witness / "events").read_text() if (host.witness / "events").exists() else ""
        )
        servers = [s for s in host.processes("--port") if f"start {s.pid}\n" in started]
        if not servers:
            continue
        with suppress(psutil.NoSuchProcess):
            servers[0].send_signal(blow)
        struck = time.monotonic()
        chaos.until(lambda server=servers[0]: not server.is_running())
        deadline = time.monotonic() + 5
        while time.monotonic() < deadline:
            if failures() > before:
                return {host.name}, struck
            time.sleep(0.05)


def kill_agent(chaos, choose):
    return _kill_on_host(chaos, choose, "ray::JoinedAgent")


def kill_hosts_ray(chaos, choose):
    return _kill_on_host(chaos, choose, "raylet/raylet")


def _kill_on_host(chaos, choose, words):
    host = chaos.host_with_a_server(choose)
    servers = host.processes("--port")
    assert host.kill(words)
    struck = time.monotonic()
    chaos.until(lambda: all(map(is_gone, servers)))
    return {host.name}, struck


def reboot_host(chaos, choose):
    """Every process dies at once, watchdogs too, and its service manager starts it again."""
    host = chaos.host_with_a_server(choose)
    _reboot(chaos, host, choose([0, 20]))
    return {host.name}, time.monotonic()


def kill_scheduler(chaos, choose):
    chaos.host_with_a_server(choose)
    assert chaos.head.kill("orchestrator.cluster.driver")
    return _everyone(chaos), time.monotonic()


def kill_heads_ray(chaos, choose):
    chaos.host_with_a_server(choose)
    doomed = chaos.head.processes("orchestrator.cluster.driver")
    assert chaos.head.kill("gcs_server")
    struck = time.monotonic()
    # What it collects in its last moment is no recovery.
    chaos.until(lambda: all(map(is_gone, doomed)))
    return _everyone(chaos), struck


def reboot_head(chaos, choose):
    chaos.host_with_a_server(choose)
    _reboot(chaos, chaos.head, 0)
    return _everyone(chaos), time.monotonic()


def _reboot(chaos, machine, down_s):
    machine.cut_off()
    chaos.until(lambda: not machine.kill())
    machine.service.wait()
    time.sleep(down_s)
    machine.reconnect()
    machine.serve()


def partition(chaos, choose):
    """Shorter than the lease, longer, or so long that Ray gives the node up."""
    host = chaos.host_with_a_server(choose)
    host.cut_off()
    time.sleep(choose(chaos.partitions_s))
    host.reconnect()
    return {host.name}, time.monotonic()


def restart_database(chaos, choose):
    chaos.host_with_a_server(choose)
    chaos.postgres.stop()
    time.sleep(choose([1, 4]))
    chaos.postgres.start()
    return _everyone(chaos), time.monotonic()


def fill_disk(chaos, choose):
    host = chaos.host_with_a_server(choose)
    machine = choose([host, host, host, chaos.head])
    machine.fill_disk()
    time.sleep(4)
    machine.free_disk()
    return {host.name}, time.monotonic()


def fill_databases_disk(chaos, choose):
    """Until PostgreSQL has failed to write. Without room for its journal, it stops altogether."""
    chaos.host_with_a_server(choose)
    database = chaos.postgres
    before = database.failed_writes()
    database.fill_disk(journal_too=choose([False, True]))
    chaos.until(lambda: database.failed_writes() > before)
    time.sleep(3)
    database.free_disk()
    return _everyone(chaos), time.monotonic()


def delete_cache(chaos, choose):
    host = chaos.host_with_a_server(choose)
    cache = Path(choose([host, host, host, chaos.head]).env["PADDOCK_CACHE"])
    shutil.rmtree(cache, ignore_errors=True)
    return {host.name}, time.monotonic()


def rebuild_binaries(chaos, choose):
    """Every host sees the folder. What was submitted must go on with what it held then."""
    chaos.host_with_a_server(choose)
    build_server(chaos.lab, first_experiment=len(chaos.submitted))
    return _everyone(chaos), time.monotonic()


def skew_clock(chaos, choose):
    """It jumps, and stays wrong."""
    host = chaos.host_with_a_server(choose)
    choose([host, host, chaos.head]).skew(choose(_SKEWS_S))
    return {host.name}, time.monotonic()


def _everyone(chaos):
    return {host.name for host in chaos.hosts}


# With each one's share in 100. Those that restart every Ray take longest, and are fewest.
KINDS = {
    "SIGKILL of a server": (kill_server, 10),
    "a server that hangs": (hang_server, 6),
    "SIGKILL of an agent": (kill_agent, 10),
    "SIGKILL of a host's Ray": (kill_hosts_ray, 7),
    "a host's reboot": (reboot_host, 5),
    "SIGKILL of the scheduler": (kill_scheduler, 8),
    "SIGKILL of the head's Ray": (kill_heads_ray, 4),
    "the head's reboot": (reboot_head, 3),
    "a partition": (partition, 8),
    "a database restart": (restart_database, 8),
    "a full disk": (fill_disk, 8),
    "a full disk under the database": (fill_databases_disk, 6),
    "a deleted cache": (delete_cache, 5),
    "a rebuilt `bin` folder": (rebuild_binaries, 5),
    "a skewed clock": (skew_clock, 7),
}
SPARING_TRIALS = (kill_scheduler, restart_database, fill_disk, fill_databases_disk, skew_clock)
