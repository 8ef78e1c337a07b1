"""The one way in which published pages read the store, so that nothing escapes redaction."""

from collections.abc import Callable
from typing import Concatenate

from agents.devices.device import Device
from agents.frozen import Frozen
from orchestrator.questions import Answer, Arguments, ask, question
from orchestrator.reports.redaction import redacted
from orchestrator.store import devices, experiments
from orchestrator.store.database import Transaction
from orchestrator.store.held_secrets import fingerprints_of_secrets

# Few, as every page asks. A page's own paths name the users that matter most to it.
_RECENT_EXPERIMENTS = 10


class Surroundings(Frozen):
    """Where the names of hosts and users show, whatever page is being made."""

    devices: tuple[Device, ...]
    spec_paths: tuple[str, ...]
    private_fingerprints: tuple[str, ...]
    """A short secret could be guessed from one, given the rest of its config."""


@question
def surroundings(tx: Transaction) -> Surroundings:
    recent = experiments.unfinished_and_recent(tx, _RECENT_EXPERIMENTS)
    return Surroundings(
        devices=tuple(devices.last_seen(tx).values()),
        spec_paths=tuple({row.spec_path for row in recent}),
        private_fingerprints=fingerprints_of_secrets(tx),
    )


def ask_in_public(
    function: Callable[Concatenate[Transaction, Arguments], Answer],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Answer:
    return redacted(ask(function, *args, **kwargs), ask(surroundings))
