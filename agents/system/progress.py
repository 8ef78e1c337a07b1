"""How long work says where it is, and learns that it should stop."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from agents.system.errors import Interrupted
from agents.system.frozen import Frozen


class Activity(Frozen):
    label: str
    """Constant for one piece of work, such as "Downloading model.gguf"."""
    done: int = 0
    total: int | None = None
    unit: Literal["bytes", "steps"] = "steps"


class Progress:
    """Handed down to anything slow. `Progress()` reports to no one and never stops."""

    def __init__(self, listener: Callable[[Activity], None] | None = None) -> None:
        self._listener = listener
        self._stop = threading.Event()
        self._on_stop: list[Callable[[], None]] = []

    def report(self, activity: Activity) -> None:
        """Cheap enough to call per chunk. Raises Interrupted once a stop was asked for."""
        self.check()
        if self._listener:
            self._listener(activity)

    def check(self) -> None:
        self.sleep(0)

    def sleep(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise Interrupted

    def stop(self) -> None:
        self._stop.set()
        for unblock in list(self._on_stop):
            unblock()

    @contextmanager
    def on_stop(self, unblock: Callable[[], None]) -> Iterator[None]:
        """For work that blocks: `unblock` is called, from another thread, on a stop."""
        self._on_stop.append(unblock)
        try:
            self.check()
            yield
        finally:
            self._on_stop.remove(unblock)
