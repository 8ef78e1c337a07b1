"""Which devices an experiment runs on, and which configs each model of card gets."""

from collections.abc import Sequence

from agents.devices.device import Device
from agents.errors import InputError
from orchestrator.decide.identity import vram_gib
from orchestrator.spec.plan import Plan
from orchestrator.spec.selectors import select
from orchestrator.store import contests
from orchestrator.store.database import Transaction


def device_groups(plan: Plan, devices: Sequence[Device]) -> list[list[Device]]:
    """Cards that can share the work: one model, which `for` and `only` treat alike."""
    groups: dict[object, list[Device]] = {}
    for device in select(plan.devices, devices):
        if configs := plan.configs_on(device):
            builds = [build.layers_on(device) for build in plan.builds.values()]
            treatment = repr([(config.name, config.settle(device)) for config in configs] + builds)
            groups.setdefault((device.model, vram_gib(device), treatment), []).append(device)
    return list(groups.values())


def require_device_groups(plan: Plan, devices: Sequence[Device]) -> list[list[Device]]:
    if groups := device_groups(plan, devices):
        return groups
    found = ", ".join(f"{device.model} ({device.arch}, {device.backend})" for device in devices)
    if select(plan.devices, devices):
        raise InputError(f"`only` leaves no config to run on the devices here: {found}.")
    raise InputError(
        f"No device here matches {', '.join(plan.devices)}. This host has: {found}. Change the "
        "spec's `devices`, or see `paddock doctor` if a card is missing."
    )


def place(tx: Transaction, experiment_id: str, plan: Plan, devices: Sequence[Device]) -> None:
    # Everything that can fail comes before the first row.
    placed = [
        (group, [(config, plan.resolve(config, group[0])) for config in plan.configs_on(group[0])])
        for group in require_device_groups(plan, devices)
    ]
    for group, configs in placed:
        contest = contests.add(tx, experiment_id, group)
        for config, resolved in configs:
            contests.add_config(tx, contest.id, config.name, resolved, baseline=config.baseline)
