"""One way to reach the store: opened here, or through a cluster's head.

A question is a module-level function of a transaction and further arguments. Its arguments and its
answer must be types that pydantic can write as JSON and read back, by their annotations.
"""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from agents.errors import InputError
from agents.head import Head
from agents.secrecy import with_text
from orchestrator.cluster.membership import current_head
from orchestrator.store.address import configured_url, sqlite_file
from orchestrator.store.database import NoStore, Store, Transaction, temporary_store
from orchestrator.store.held_secrets import held_secrets

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
Function = TypeVar("Function", bound=Callable[..., Any])

_WRITES: dict[Callable[..., Any], bool] = {}
_VERBATIM: set[Callable[..., Any]] = set()
_opened: tuple[object, Store] | None = None
_opening = threading.Lock()


def question(function: Function) -> Function:
    """Let clients call it, on one consistent view of the store."""
    _WRITES[function] = False
    return function


def request(function: Function) -> Function:
    """Let clients call it, in a transaction that writes."""
    _WRITES[function] = True
    return function


def verbatim(function: Function) -> Function:
    """Its answer is acted on and never shown, so secrets stay in it."""
    _VERBATIM.add(function)
    return function


def ask(
    function: Callable[Concatenate[Transaction, Arguments], Answer],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Answer:
    if head := current_head():
        return ask_head(head, function, *args, **kwargs)
    store = _store_here()
    with store.write() if _WRITES[function] else store.read() as tx:
        return answer_of(function, tx, *args, **kwargs)


def ask_for_list(
    function: Callable[Concatenate[Transaction, Arguments], Answer],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Answer:
    """Before a first run a list is empty, and no error. A mistyped home is still pointed out."""
    try:
        return ask(function, *args, **kwargs)
    except NoStore as absent:
        with _empty_store(str(absent)).read() as tx:
            return function(tx, *args, **kwargs)


@cache
def _empty_store(warning: str) -> Store:
    print(warning, file=sys.stderr)
    store, _ = temporary_store()
    store.upgrade()
    return store


def ask_head(
    head: Head,
    function: Callable[Concatenate[Transaction, Arguments], Answer],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Answer:
    from orchestrator.cluster import wire

    sent = wire.write_arguments(function, args, kwargs)
    received = head.call(f"/ask/{function.__module__}/{function.__name__}", sent)
    answer: Answer = wire.read_answer(function, received)
    return answer


def answer_for_client(store: Store, module: str, name: str, sent: bytes) -> bytes:
    """The head's side of `ask`."""
    from orchestrator.cluster import wire

    try:
        is_ours = module.partition(".")[0] == "orchestrator" and "__" not in module
        function = getattr(import_module(module), name) if is_ours else None
    except (ImportError, AttributeError):
        function = None
    if not callable(function) or function not in _WRITES:
        raise InputError(f"The head has no question {module}.{name}. Install one Paddock on both.")
    arguments = wire.read_arguments(function, sent)
    with store.write() if _WRITES[function] else store.read() as tx:
        return wire.write_answer(function, answer_of(function, tx, **arguments))


def answer_of(
    function: Callable[Concatenate[Transaction, Arguments], Answer],
    tx: Transaction,
    /,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Answer:
    """No answer or error holds a secret, whichever release stored it."""
    secrets = held_secrets(tx)
    try:
        answer = function(tx, *args, **kwargs)
    except InputError as error:
        error.args = (secrets.hide(str(error)),)
        raise
    if function in _VERBATIM or not secrets:
        return answer

    def hide(text: str, field: str, setting: str) -> str:
        if field != "spec_text":
            return secrets.hide(text, field, setting)
        from orchestrator.spec.spec_secrets import text_without_secrets  # It loads YAML.

        return text_without_secrets(text, secrets)

    return cast(Answer, with_text(answer, hide))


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
