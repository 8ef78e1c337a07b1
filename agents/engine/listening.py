"""The port that a server took for itself. One chosen beforehand could be another's by then."""

import re
from collections.abc import Callable
from contextlib import suppress

import psutil

from agents.engine.failures import ServerFailure

_WITH_PORT = re.compile(r"listening on http://127\.0\.0\.1:([1-9]\d{0,3}|[1-5]\d{4}|6[0-5]\d{3})\s")
# Such a build goes on to give the port that was asked for, which is 0.
_WITHOUT_PORT = "HTTP server listening"


def port_of(log: str, server_pid: Callable[[], int | None]) -> int | None:
    """None until it listens."""
    if found := _WITH_PORT.search(log):
        return int(found[1])
    if _WITHOUT_PORT not in log or (pid := server_pid()) is None:
        return None
    try:
        ports = _ports_held_by(pid)
    except psutil.NoSuchProcess:
        return None
    except psutil.AccessDenied:
        raise ServerFailure(
            "load_failed",
            "This build does not log its port, and its process is another user's, so its sockets "
            "can't be seen. Run it outside its image, or in rootless podman.",
        ) from None
    if len(ports) > 1:
        raise ServerFailure(
            "load_failed",
            f"This build does not log its port, and listens on {len(ports)}. If llama-server is a "
            "script, have it start nothing else.",
        )
    return next(iter(ports), None)


def _ports_held_by(pid: int) -> set[int]:
    """With its children's: llama-server may be a script that starts the real one."""
    parent, ports = psutil.Process(pid), set()
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            ports |= {
                socket.laddr.port
                for socket in process.net_connections("tcp4")
                if socket.status == psutil.CONN_LISTEN
                and socket.laddr
                and socket.laddr.ip == "127.0.0.1"
            }
    return ports
