"""From a spec's file to a queued experiment. Whatever is wrong is found before it is stored."""

from collections.abc import Callable, Iterator
from pathlib import Path

from agents.builds.request import BinSource
from agents.devices.device import Device
from agents.devices.discovery import discover
from agents.errors import InputError
from agents.head import Head
from agents.inputs import send_inputs
from agents.models.fetch import ensure_model
from agents.progress import Progress
from orchestrator.cluster.membership import current_head
from orchestrator.questions import ask, make_store
from orchestrator.scheduler import requests
from orchestrator.scheduler.placement import device_groups, require_device_groups
from orchestrator.spec.load import LoadedSpec, load_host_settings, load_spec
from orchestrator.spec.pin import check_local_files, pin_builds
from orchestrator.spec.plan import BuildLayer, Plan
from orchestrator.spec.selectors import select


def submit(
    path: Path,
    *,
    change: Callable[[Plan], Plan] = lambda plan: plan,
    note: Callable[[str], None] = lambda text: None,
    progress: Progress | None = None,
) -> str:
    """The new experiment's id. It goes to the head, if there is one."""
    loaded, progress = load_spec(path), progress or Progress()
    for text in loaded.notes:
        note(text)
    if head := current_head():
        plan = _for_cluster(loaded, head, note, progress)
    else:
        plan = _for_this_host(loaded, note, progress)
    return ask(requests.enqueue, change(plan), str(path.absolute()), loaded.document.text)


def cards_at_hand() -> list[Device]:
    """The cluster's if there is a head, or else this machine's."""
    if current_head():
        return ask(requests.cards_of_cluster)
    ask(requests.refuse_beside_a_head)
    return list(discover(load_host_settings().name).devices)


def _for_this_host(loaded: LoadedSpec, note: Callable[[str], None], progress: Progress) -> Plan:
    make_store()
    ask(requests.refuse_beside_a_head)
    groups = require_device_groups(loaded.plan, discover(load_host_settings().name).devices)
    devices = [device for group in groups for device in group]
    check_local_files(loaded, devices)
    for text in loaded.plan.idle_parts(devices):
        note(text)
    for selector in loaded.plan.devices:
        if not select([selector], devices):
            note(f'No device here matches "{selector}"; running on the others.')
    return pin_builds(loaded, devices, progress)


def _for_cluster(
    loaded: LoadedSpec, head: Head, note: Callable[[str], None], progress: Progress
) -> Plan:
    known = ask(requests.cards_of_cluster)
    devices = [device for group in device_groups(loaded.plan, known) for device in group]
    missing = [selector for selector in loaded.plan.devices if not select([selector], known)]
    for selector in missing:
        note(f'No host has "{selector}". The experiment waits for one, until it is cancelled.')
    for text in loaded.plan.idle_parts(devices) if devices and not missing else ():
        note(text)
    plan = _with_hosts_binaries(pin_builds(loaded, (), progress), loaded)
    _require_sources(plan, devices, has_all_cards=bool(devices) and not missing)
    sources = (layer.source for layer in _layers(plan) if layer.source)
    send_inputs(head, sources, progress)
    return _with_local_models_hashed(plan, progress)


def _with_hosts_binaries(plan: Plan, loaded: LoadedSpec) -> Plan:
    """A `bin` folder that is not here is looked for on the hosts."""

    def on_hosts(name: str, layer: BuildLayer) -> BuildLayer:
        if not layer.unavailable:
            return layer
        build = loaded.spec.builds[name]
        folder = build.with_source_of(build.for_[layer.selector] if layer.selector else build).bin
        if not folder:
            return layer
        source = BinSource(path=str(loaded.document.resolve(folder)), sha256="")
        return layer.model_copy(update={"source": source, "unavailable": None})

    builds = {
        name: build.model_copy(update={"layers": tuple(on_hosts(name, x) for x in build.layers)})
        for name, build in plan.builds.items()
    }
    return plan.model_copy(update={"builds": builds})


def _require_sources(plan: Plan, devices: list[Device], *, has_all_cards: bool) -> None:
    for device in devices:
        for config in plan.configs_on(device):
            plan.resolve(config, device)
    # A card that is yet to come may need any of them.
    for layer in () if has_all_cards else _layers(plan):
        if layer.unavailable:
            raise InputError(layer.unavailable)


def _with_local_models_hashed(plan: Plan, progress: Progress) -> Plan:
    """Models don't travel either. If the file is here, the hosts' copies must equal it."""
    models = {
        name: request.model_copy(update={"sha256": ensure_model(request, progress).sha256})
        for name, request in plan.models.items()
        if request.path and Path(request.path).is_file()
    }
    return plan.model_copy(update={"models": plan.models | models})


def _layers(plan: Plan) -> Iterator[BuildLayer]:
    return (layer for build in plan.builds.values() for layer in build.layers)
