"""What users ask of hosts and cards."""

from agents.errors import InputError
from orchestrator.questions import request
from orchestrator.scheduler.fleet import answers_lately
from orchestrator.scheduler.seat import seated
from orchestrator.store import devices, hosts, jobs
from orchestrator.store.database import Transaction
from orchestrator.store.tables import now


@request
def drain(tx: Transaction, name: str) -> bool:
    """True while it still has a job."""
    known = hosts.everyone(tx)
    if name not in known:
        raise _unknown(f'host "{name}"', list(known))
    known[name].is_drained = True
    # With no scheduler to hear it, a host may well be working.
    may_be_here = answers_lately(known[name]) or seated(tx) is None
    return may_be_here and bool(jobs.live_on(tx, name))


@request
def undrain(tx: Transaction, name: str) -> list[str]:
    """The cards that it concerns. A host's quarantines are lifted with it."""
    known = hosts.everyone(tx)
    cards = [card for card in devices.everything(tx) if name in (card.id, card.host)]
    if name in known:
        known[name].is_drained = False
    elif not cards:
        raise _unknown(f'host or card "{name}"', list(known))
    for card in cards:
        card.quarantined_until, card.quarantine_reason, card.pardoned_at = None, None, now()
    return [card.id for card in cards]


def _unknown(what: str, names: list[str]) -> InputError:
    known = f"The hosts are {', '.join(names)}." if names else "No host has joined yet."
    return InputError(f"There is no {what}. {known}")
