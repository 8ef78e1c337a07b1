"""Which devices an experiment runs on, and which configs each model of card gets."""

from collections.abc import Collection, Sequence

from agents.protocol.devices import Device
from agents.protocol.selectors import select
from agents.system.errors import InputError
from orchestrator.decide.evidence import Situation
from orchestrator.decide.strategies import new_proposals
from orchestrator.model.device_groups import cards_by_kind, kind_of
from orchestrator.model.plan import Plan
from orchestrator.scheduler.steps import add_proposed
from orchestrator.store import contests, devices
from orchestrator.store.database import Transaction


def place(
    tx: Transaction,
    experiment_id: str,
    plan: Plan,
    known: Sequence[Device],
    here: Collection[str],
    *,
    may_wait: bool,
) -> bool:
    """Enter the selected cards that are `here`, in new contests if need be. True if it has any.

    Selectors are read against all `known` cards, so that a GPU's absence never means the CPU.
    """
    existing = {kind_of(plan, c.device): c for c in contests.of_experiment(tx, experiment_id)}
    groups = cards_by_kind(plan, [card for card in select(plan.devices, known) if card.id in here])
    # Once something is decided, only a card that the spec names and still lacks may be added.
    lacking = _unmatched(tx, experiment_id, plan) if may_wait else []
    is_open = not existing or (may_wait and not contests.has_decided(tx, experiment_id))
    new = [
        group
        for kind, group in groups.items()
        if kind not in existing and (is_open or (lacking and select(lacking, group)))
    ]
    # Everything that can fail comes before the first row.
    proposed = [new_proposals(Situation(plan, group[0])) for group in new]
    if not all(proposed):
        raise InputError(f"The strategy {plan.strategy} found no config to begin with.")
    for group, configs in zip(new, proposed, strict=True):
        contest = contests.add(tx, experiment_id, group)
        if plan.is_sustained:
            contest.heat = "sustained"
        add_proposed(tx, plan, contest.id, configs)
    for kind, contest in existing.items():
        arrived = (card.id for card in groups.get(kind, ()))
        contest.device_ids = tuple(dict.fromkeys((*contest.device_ids, *arrived)))
    return bool(existing or new)


def awaited_selectors(
    tx: Transaction, experiment_id: str, plan: Plan, known: Sequence[Device], here: Collection[str]
) -> list[str]:
    """Those of the spec's `devices` that no card has answered to yet."""
    return [
        selector
        for selector in _unmatched(tx, experiment_id, plan)
        if not any(card.id in here for card in select([selector], known))
    ]


def _unmatched(tx: Transaction, experiment_id: str, plan: Plan) -> list[str]:
    own = contests.of_experiment(tx, experiment_id)
    cards = devices.described(tx, [i for contest in own for i in contest.device_ids])
    return [selector for selector in plan.devices if not select([selector], cards)]
