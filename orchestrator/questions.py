"""One way to reach the store: opened here, or through the head at PADDOCK_ADDRESS.

A question is a module-level function of a transaction and further arguments. Its arguments and its
answer must be types that pydantic can write as JSON and read back, by their annotations.
"""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from orchestrator.store.database import Store, Transaction

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
Function = TypeVar("Function", bound=Callable[..., Any])

_WRITES: dict[Callable[..., Any], bool] = {}


def question(function: Function) -> Function:
    """Let clients call it, on one consistent view of the store."""
    _WRITES[function] = False
    return function


def request(function: Function) -> Function:
    """Let clients call it, in a transaction that writes."""
    _WRITES[function] = True
    return function


def ask(
    function: Callable[Concatenate[Transaction, Arguments], Answer],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Answer:
    store = Store.open()
    try:
        with store.write() if _WRITES[function] else store.read() as tx:
            return function(tx, *args, **kwargs)
    finally:
        store.close()
