"""This host as a cluster of one: an embedded Ray with one agent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from agents.protocol.host_settings import HostSettings
from agents.protocol.orders import Inventory, News, Orders
from agents.system.errors import PaddockError
from orchestrator.cluster.ray_runtime import embedded_ray

# An agent answers at once, unless it is starting on a loaded host or restoring a service.
_ANSWER_S = 300


class _Restarting(Exception):
    pass


class RayAgent:
    """An agent behind Ray. If its process is killed, Ray starts another, which finds the spool."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def inventory(self) -> Inventory:
        inventory: Inventory = self._ask("inventory")
        return inventory

    def exchange(self, orders: Orders) -> News:
        try:
            news: News = self._ask_once("exchange", orders)
        except _Restarting:
            news = self._ask("exchange", orders.repeated())
        return news

    def shut_down(self) -> None:
        self._ask("shut_down")

    def _ask(self, method: str, *arguments: object) -> Any:
        deadline = time.monotonic() + _ANSWER_S
        while time.monotonic() < deadline:
            with suppress(_Restarting):
                return self._ask_once(method, *arguments)
            time.sleep(0.2)
        raise _gone(f"it did not come back within {_ANSWER_S} s")

    def _ask_once(self, method: str, *arguments: object) -> Any:
        import ray
        from ray.exceptions import ActorUnavailableError, RayError, RayTaskError

        try:
            return ray.get(getattr(self._handle, method).remote(*arguments), timeout=_ANSWER_S)
        except ActorUnavailableError:
            raise _Restarting from None
        except RayTaskError as error:
            raise error.cause from error
        except RayError as error:
            raise _gone(str(error).strip().splitlines()[-1]) from error


@contextmanager
def embedded_agent(host: HostSettings, spool_folder: Path) -> Iterator[RayAgent]:
    with embedded_ray(for_agent=True):
        from agents.service.actor import start_agent

        yield RayAgent(start_agent(host, spool_folder))


def _gone(cause: str) -> PaddockError:
    return PaddockError(
        f"The agent is gone: {cause}. Finished trials are safe; continue with `paddock resume`."
    )
