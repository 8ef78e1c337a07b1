"""Serves the gateway over TLS. Whoever speaks plain HTTP to it is told why that fails."""

import asyncio
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from agents.service.head import VERSION_HEADER

_TLS_HANDSHAKE = b"\x16"
_FIRST_BYTE_S = 30
_REFUSAL = (
    "This head takes only encrypted connections. Upgrade Paddock on this machine. An older one "
    "sends the token readable, so change the token too: see docs/reference/cluster.md."
)
# With the header, an older client shows these words.
_PLAIN_ANSWER = (
    f"HTTP/1.1 400 Bad Request\r\n{VERSION_HEADER}: ?\r\nConnection: close\r\n"
    f"Content-Length: {len(_REFUSAL)}\r\n\r\n{_REFUSAL}"
).encode()


class Door(uvicorn.Server):
    """Uvicorn's own TLS would hang up on plain HTTP without a word, so this accepts for it."""

    def __init__(self, config: uvicorn.Config, listener: socket.socket, tls: ssl.SSLContext):
        super().__init__(config)
        self._listener, self._tls = listener, tls
        self._arriving: set[asyncio.Task[None]] = set()

    def start(self) -> threading.Thread:
        thread = threading.Thread(target=self.run, args=([],), name="gateway", daemon=True)
        thread.start()
        return thread

    async def main_loop(self) -> None:
        accepting = asyncio.create_task(self._accept())
        await super().main_loop()
        accepting.cancel()

    async def _accept(self) -> None:
        self._listener.setblocking(False)
        http: Callable[[], Any] = partial(H11Protocol, self.config, self.server_state, {})
        while True:
            try:
                connection, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            except OSError:
                # Out of descriptors, for now.
                await asyncio.sleep(0.5)
                continue
            task = asyncio.create_task(self._admit(connection, http))
            self._arriving.add(task)
            task.add_done_callback(self._arriving.discard)

    async def _admit(self, connection: socket.socket, http: Callable[[], Any]) -> None:
        loop = asyncio.get_running_loop()
        with connection, suppress(OSError):
            async with asyncio.timeout(_FIRST_BYTE_S):
                if await _first_byte(connection) != _TLS_HANDSHAKE:
                    await loop.sock_sendall(connection, _PLAIN_ANSWER)
                    # Closing with its request unread would reset the connection, answer and all.
                    while await loop.sock_recv(connection, 1 << 16):
                        pass
                    return
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await loop.connect_accepted_socket(http, connection.dup(), ssl=self._tls)


async def _first_byte(connection: socket.socket) -> bytes:
    """It is left there to be read."""
    loop, has_come = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection, has_come.set)
    try:
        await has_come.wait()
    finally:
        loop.remove_reader(connection)
    return connection.recv(1, socket.MSG_PEEK)
