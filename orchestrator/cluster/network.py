"""This machine's address, found without sending anything."""

import socket
from pathlib import Path

import psutil

from agents.system.errors import InputError, PaddockError

LOOPBACK = "127.0.0.1"


def own_address() -> str:
    """That of the interface with the default route, else of the first that is up."""
    routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    default = [
        route[0] for route in sorted(routes, key=lambda r: int(r[6])) if int(route[1], 16) == 0
    ]
    interfaces, states = psutil.net_if_addrs(), psutil.net_if_stats()
    for name in (*default, *(name for name, state in states.items() if state.isup)):
        for entry in interfaces.get(name, ()):
            if entry.family == socket.AF_INET and not entry.address.startswith("127."):
                return entry.address
    return LOOPBACK


def address_toward(address: str) -> str:
    host, _, port = address.rpartition(":")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        # This only looks the route up.
        probe.connect((host, int(port)))
        return str(probe.getsockname()[0])


def resolved(host: str) -> str:
    try:
        ip = socket.gethostbyname(host)
    except (OSError, UnicodeError):
        raise InputError(f'"{host}" is no IPv4 address, and no name that has one.') from None
    if ip == "0.0.0.0":
        raise InputError("--listen takes the one address by which other hosts reach this one.")
    return ip


def listen(ip: str, port: int) -> socket.socket:
    try:
        return socket.create_server((ip, port))
    except OSError as error:
        raise PaddockError(
            f"Can't listen on {ip}:{port}: {(error.strerror or '').partition(' (')[0]}. Choose "
            "another --port, or with --listen an address that this machine has."
        ) from None
