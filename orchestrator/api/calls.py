"""How a query or a command reaches the store: opened here, or through a cluster's head."""

import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from agents.service.head import Head
from agents.service.membership import current_head
from agents.system.errors import InputError
from agents.system.secrecy import Secrets, with_text
from orchestrator.api import wire
from orchestrator.store import upgrading
from orchestrator.store.address import configured_url, sqlite_file
from orchestrator.store.database import NoStore, Store, Transaction, temporary_store
from orchestrator.store.held_secrets import held_secrets

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

CALLS: dict[str, "Call[..., Any]"] = {}
"""By name: all that a head answers."""

_opened: tuple[object, Store] | None = None
_opening = threading.Lock()


@dataclass(frozen=True)
class Unimported:
    """Stands for a module or a function, by its dotted name."""

    dotted_name: str

    def __getattr__(self, name: str) -> "Unimported":
        return Unimported(f"{self.dotted_name}.{name}")


class Call(Generic[Arguments, Answer]):
    def __init__(self, function: object, *, writes: bool, verbatim: bool = False) -> None:
        self._module, _, self.name = cast(Unimported, function).dotted_name.rpartition(".")
        self._writes, self._verbatim = writes, verbatim
        CALLS[self.name] = self

    @cached_property
    def function(self) -> Callable[..., Answer]:
        return cast(Callable[..., Answer], getattr(import_module(self._module), self.name))

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        if head := current_head():
            return self.through(head, *args, **kwargs)
        return self.on(_store_here(), *args, **kwargs)

    def or_empty(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        """Before a first run a list is empty, and no error. A mistyped home is pointed out."""
        try:
            return self(*args, **kwargs)
        except NoStore as absent:
            return self.on(_empty_store(str(absent)), *args, **kwargs)

    def through(self, head: Head, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        sent = wire.write_arguments(self.function, args, kwargs)
        return cast(Answer, wire.read_answer(self.function, head.call(f"/ask/{self.name}", sent)))

    def on(self, store: Store, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        """No answer or error holds a secret, whichever release stored it."""
        function = self.function  # Imported before the transaction, which others may wait for.
        with store.write() if self._writes else store.read() as tx:
            secrets = held_secrets(tx)
            try:
                answer = function(tx, *args, **kwargs)
            except InputError as error:
                error.args = (secrets.hide(str(error)),)
                raise
        return answer if self._verbatim or not secrets else _without(secrets, answer)


def query(
    function: Callable[Concatenate[Transaction, Arguments], Answer], *, verbatim: bool = False
) -> Call[Arguments, Answer]:
    """It reads one consistent view. A `verbatim` answer is never shown, so it keeps its secrets."""
    return Call(function, writes=False, verbatim=verbatim)


def command(
    function: Callable[Concatenate[Transaction, Arguments], Answer],
) -> Call[Arguments, Answer]:
    """It writes all of its changes, or none."""
    return Call(function, writes=True)


def answer_for_client(store: Store, name: str, sent: bytes) -> bytes:
    """The head's side of a call."""
    if (call := CALLS.get(name)) is None:
        raise InputError(f"The head has no query or command {name}. Install one Paddock on both.")
    answer = call.on(store, **wire.read_arguments(call.function, sent))
    return wire.write_answer(call.function, answer)


def _without(secrets: Secrets, answer: Answer) -> Answer:
    def hide(text: str, field: str, setting: str) -> str:
        if field != "spec_text":
            return secrets.hide(text, field, setting)
        from orchestrator.spec.spec_secrets import text_without_secrets  # It loads YAML.

        return text_without_secrets(text, secrets)

    return cast(Answer, with_text(answer, hide))


@cache
def _empty_store(warning: str) -> Store:
    print(warning, file=sys.stderr)
    store, _ = temporary_store()
    upgrading.upgrade(store)
    return store


def make_store() -> None:
    """For the commands that may be a user's first. Asking never makes one."""
    if not head_is_up():
        Store.open().close()


def head_is_up() -> bool:
    """Whether commands go through a head, which then runs what is submitted."""
    return current_head() is not None


def _store_here() -> Store:
    """Kept open for a site or a notebook that asks again, while it is still the same store."""
    global _opened
    with _opening:
        if _opened is None or _opened[0] != _store_identity():
            if _opened:
                _opened[1].close()
            _opened = None
            store = Store.open_existing()
            _opened = _store_identity(), store
        return _opened[1]


def _store_identity() -> object:
    url = configured_url()
    file = sqlite_file(url)
    return os.getpid(), url, file and file.exists() and file.stat().st_ino
