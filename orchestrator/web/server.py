"""Listens, and serves the site until it is interrupted."""

import errno
import socket
from collections.abc import Iterable
from dataclasses import dataclass

import uvicorn

from agents.system.errors import InputError
from orchestrator.web.app import is_loopback, site


@dataclass(frozen=True)
class Listener:
    socket: socket.socket
    host: str

    @property
    def is_private(self) -> bool:
        return is_loopback(self.socket.getsockname()[0])

    @property
    def url(self) -> str:
        address, port = self.socket.getsockname()[:2]
        host = socket.gethostname() if address in ("0.0.0.0", "::") else address
        return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def listen(host: str, port: int) -> Listener:
    if not host.strip():
        raise InputError("--host is empty. Give 127.0.0.1, or 0.0.0.0 for every network.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return Listener(socket.create_server((host.strip("[]"), port), family=family), host)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None)
        if number in (errno.EADDRINUSE, errno.EACCES):
            why = "is in use" if number == errno.EADDRINUSE else "needs privileges"
            raise InputError(f"Port {port} {why}. Give another --port, or 0 for any.") from None
        raise InputError(
            f'"{host}" is not an address of this machine. Give --host 127.0.0.1, or 0.0.0.0 for '
            "every network."
        ) from None


def server(listener: Listener, title: str, host_names: Iterable[str]) -> uvicorn.Server:
    """Start it with `run([listener.socket])`."""
    names = frozenset(name.lower().partition(":")[0] for name in host_names)
    checked = names | {listener.host.lower()} if names or listener.is_private else None
    config = uvicorn.Config(
        site(title, checked),
        log_level="warning",
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
