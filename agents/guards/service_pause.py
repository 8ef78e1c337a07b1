"""Keeps a host's services down from one round to the next, and no longer."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agents.guards.services import restore_services, take_devices
from agents.protocol.devices import Device
from agents.protocol.host_settings import Service
from agents.system.errors import PaddockError
from agents.system.progress import Progress

# Rounds follow each other within a second. After this long the host has no work, or no head.
IDLE_S = 10.0
_RETRY_S = 60.0


class ServicePause:
    def __init__(self, services: Sequence[Service]) -> None:
        self._services = services
        self._lock = threading.Lock()
        self._rounds = 0
        self._timer: threading.Timer | None = None
        # Whatever an agent before this one left stopped.
        self._restore_in(0)

    @contextmanager
    def paused(self, devices: Sequence[Device], progress: Progress) -> Iterator[None]:
        with self._lock:
            self._rounds += 1
        try:
            with self._lock:
                take_devices(self._services, devices, progress)
            yield
        finally:
            with self._lock:
                self._rounds -= 1
                if self._services:
                    self._restore_in(IDLE_S)

    def end(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            restore_services(Progress())

    def _restore_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, self._restore_if_idle)
        self._timer.daemon = True
        self._timer.start()

    def _restore_if_idle(self) -> None:
        with self._lock:
            if self._rounds:
                return
            try:
                restore_services(Progress())
            except (PaddockError, OSError) as error:
                print(error, file=sys.stderr)
                self._restore_in(_RETRY_S)
