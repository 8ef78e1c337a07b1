"""Which cards can share an experiment's work."""

from collections.abc import Sequence

from agents.protocol.devices import Device
from agents.protocol.selectors import matches, select
from agents.system.errors import InputError
from orchestrator.model.lanes import vram_gib
from orchestrator.model.plan import Plan


def device_groups(plan: Plan, cards: Sequence[Device]) -> list[list[Device]]:
    """Cards that can share the work: one model, which `for` and `only` treat alike."""
    return list(cards_by_kind(plan, select(plan.devices, cards)).values())


def require_device_groups(plan: Plan, cards: Sequence[Device]) -> list[list[Device]]:
    if groups := device_groups(plan, cards):
        return groups
    found = ", ".join(f"{device.model} ({device.arch}, {device.backend})" for device in cards)
    if select(plan.devices, cards):
        raise InputError(f"`only` leaves no config to run on the devices here: {found}.")
    raise InputError(
        f"No device here matches {', '.join(plan.devices)}. This host has: {found}. Choose "
        "among those, or see `paddock doctor` if a card is missing."
    )


def cards_by_kind(plan: Plan, cards: Sequence[Device]) -> dict[object, list[Device]]:
    selectors = _selectors_in(plan)
    alike: dict[object, object] = {}
    groups: dict[object, list[Device]] = {}
    for card in cards:
        # A kind is slow to work out, and a large cluster has few.
        looks = card.model, vram_gib(card), *(matches(selector, card) for selector in selectors)
        if looks not in alike:
            alike[looks] = kind_of(plan, card) if plan.configs_on(card) else None
        if kind := alike[looks]:
            groups.setdefault(kind, []).append(card)
    return groups


def label_of(plan: Plan, card: Device) -> str:
    """Cards with one label can share the plan's work. Watches store it, so it must not change."""
    memory = f", {vram_gib(card)} GiB" if card.backend != "cpu" and vram_gib(card) else ""
    own = sorted(selector for selector in _selectors_in(plan) if matches(selector, card))
    return card.model + memory + (f" ({', '.join(own)})" if own else "")


def _selectors_in(plan: Plan) -> set[str]:
    """Of every `for` and `only`."""
    builds = plan.builds.values()
    found = {layer.selector for config in plan.configs for layer in config.layers}
    found |= {layer.selector for build in builds for layer in build.layers}
    found |= {selector for config in plan.configs for only in config.only for selector in only}
    found |= {selector for build in builds for selector in build.only}
    return {selector for selector in found if selector is not None}


def kind_of(plan: Plan, card: Device) -> object:
    builds = [build.layers_on(card) for build in plan.builds.values()]
    configs = [(config.name, config.settle(card)) for config in plan.configs_on(card)]
    return card.model, vram_gib(card), repr(configs + builds)
