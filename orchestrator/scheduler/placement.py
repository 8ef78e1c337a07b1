"""Which devices an experiment runs on, and which configs each model of card gets."""

from collections.abc import Collection, Sequence

from agents.devices.device import Device
from agents.devices.selectors import matches
from agents.errors import InputError
from orchestrator.decide.identity import vram_gib
from orchestrator.spec.plan import Plan
from orchestrator.spec.selectors import select
from orchestrator.store import contests, devices
from orchestrator.store.database import Transaction


def device_groups(plan: Plan, cards: Sequence[Device]) -> list[list[Device]]:
    """Cards that can share the work: one model, which `for` and `only` treat alike."""
    return list(_grouped(plan, select(plan.devices, cards)).values())


def require_device_groups(plan: Plan, cards: Sequence[Device]) -> list[list[Device]]:
    if groups := device_groups(plan, cards):
        return groups
    found = ", ".join(f"{device.model} ({device.arch}, {device.backend})" for device in cards)
    if select(plan.devices, cards):
        raise InputError(f"`only` leaves no config to run on the devices here: {found}.")
    raise InputError(
        f"No device here matches {', '.join(plan.devices)}. This host has: {found}. Change the "
        "spec's `devices`, or see `paddock doctor` if a card is missing."
    )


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
    existing = {_kind(plan, c.device): c for c in contests.of_experiment(tx, experiment_id)}
    if not existing and not may_wait:
        require_device_groups(plan, known)
    groups = _grouped(plan, [card for card in select(plan.devices, known) if card.id in here])
    # Once something is decided, only a card that the spec names and still lacks may be added.
    lacking = _unmatched(tx, experiment_id, plan) if may_wait else []
    is_open = not existing or (may_wait and not contests.has_decided(tx, experiment_id))
    new = [
        group
        for kind, group in groups.items()
        if kind not in existing and (is_open or (lacking and select(lacking, group)))
    ]
    # Everything that can fail comes before the first row.
    resolved = [
        [(c, plan.resolve(c, group[0])) for c in plan.configs_on(group[0])] for group in new
    ]
    for group, configs in zip(new, resolved, strict=True):
        contest = contests.add(tx, experiment_id, group)
        if plan.is_sustained:
            contest.heat = "sustained"
        for planned, config in configs:
            contests.add_config(tx, contest.id, planned.name, config, baseline=planned.baseline)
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


def _grouped(plan: Plan, cards: Sequence[Device]) -> dict[object, list[Device]]:
    selectors = _selectors_in(plan)
    alike: dict[object, object] = {}
    groups: dict[object, list[Device]] = {}
    for card in cards:
        # A kind is slow to work out, and a large cluster has few.
        looks = card.model, vram_gib(card), *(matches(selector, card) for selector in selectors)
        if looks not in alike:
            alike[looks] = _kind(plan, card) if plan.configs_on(card) else None
        if kind := alike[looks]:
            groups.setdefault(kind, []).append(card)
    return groups


def _selectors_in(plan: Plan) -> set[str]:
    """Of every `for` and `only`."""
    builds = plan.builds.values()
    found = {layer.selector for config in plan.configs for layer in config.layers}
    found |= {layer.selector for build in builds for layer in build.layers}
    found |= {selector for config in plan.configs for only in config.only for selector in only}
    found |= {selector for build in builds for selector in build.only}
    return {selector for selector in found if selector is not None}


def _kind(plan: Plan, card: Device) -> object:
    builds = [build.layers_on(card) for build in plan.builds.values()]
    configs = [(config.name, config.settle(card)) for config in plan.configs_on(card)]
    return card.model, vram_gib(card), repr(configs + builds)
