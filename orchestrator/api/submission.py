"""From a spec or a plan to a queued experiment. Whatever is wrong is found before it is stored."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from agents.devices.discovery import discover
from agents.models.fetch import ensure_model
from agents.protocol.builds import BinSource
from agents.protocol.devices import Device
from agents.protocol.selectors import select
from agents.service.inputs import send_inputs
from agents.service.membership import current_head
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from agents.system.secrecy import Secrets
from orchestrator import api
from orchestrator.api.calls import head_is_up, make_store
from orchestrator.decide.strategies import strategy_of
from orchestrator.model.device_groups import device_groups, require_device_groups
from orchestrator.model.plan import BuildLayer, FoundRecord, Plan
from orchestrator.spec.document import Document, Options
from orchestrator.spec.flags import NO_SECRET
from orchestrator.spec.load import LoadedSpec, load_host_settings, load_spec
from orchestrator.spec.pin import check_local_files, pin_builds
from orchestrator.spec.starts import no_records
from orchestrator.spec.watched import watched
from orchestrator.store.database import NoStore


def read_spec(path: Path) -> LoadedSpec:
    """With the records that it starts `from`."""
    return load_spec(path, _find_record)


def submit(
    path: Path,
    *,
    change: Callable[[Plan], Plan] = lambda plan: plan,
    note: Callable[[str], None] = lambda text: None,
    progress: Progress | None = None,
    options: Options | None = None,
) -> str:
    """The new experiment's id. It goes to the head, if there is one."""
    loaded, progress = load_spec(path, _find_record, options), progress or Progress()
    plan = change(_pinned(loaded, note, progress))
    return _enqueue(plan, progress, str(path.absolute()), loaded.document.text)


def submit_plan(plan: Plan, progress: Progress | None = None) -> str:
    """As `submit`, for a plan that came from no file. Its builds must be pinned."""
    strategy_of(plan)
    for name, build in plan.builds.items():
        if not any(layer.source or layer.unavailable for layer in build.layers):
            raise InputError(f"The build {name} has no source. Pin one with `builds.pinning`.")
    for config in plan.configs:
        if any(Secrets.among(layer.flags, "flags") for layer in config.layers):
            raise InputError(f"A flag of {config.name}: {NO_SECRET}")
    return _enqueue(plan, progress or Progress(), "", "")


def submit_watch(
    path: Path, every_s: float, note: Callable[[str], None], progress: Progress
) -> str:
    """The new watch's id. With no head up, it waits in the store for one."""
    plan = _pinned(watched(Document.read(path), _find_record, progress), note, progress)
    for layer in _layers(plan):
        if layer.unavailable:
            raise InputError(layer.unavailable)
    return api.add_watch(_delivered(plan, progress), every_s)


def _pinned(loaded: LoadedSpec, note: Callable[[str], None], progress: Progress) -> Plan:
    for text in loaded.notes:
        note(text)
    return (_for_cluster if head_is_up() else _for_this_host)(loaded, note, progress)


def _enqueue(plan: Plan, progress: Progress, spec_path: str, spec_text: str) -> str:
    return api.enqueue(_delivered(plan, progress), spec_path, spec_text)


def _delivered(plan: Plan, progress: Progress) -> Plan:
    """Once all that it needs from this machine is where it will run."""
    if head := current_head():
        send_inputs(head, (layer.source for layer in _layers(plan) if layer.source), progress)
        plan = _with_local_models_hashed(plan, progress)
    else:
        make_store()
        api.refuse_beside_a_head()
    return plan


def _find_record(wanted: str) -> FoundRecord | str:
    try:
        return api.starting_record(wanted)
    except NoStore:
        return no_records(wanted)
    except InputError:
        raise
    except PaddockError as error:
        return str(error)


def cards_at_hand() -> list[Device]:
    """The cluster's if there is a head, or else this machine's."""
    if current_head():
        return api.cards_of_cluster()
    api.refuse_beside_a_head()
    return list(discover(load_host_settings().name).devices)


def _for_this_host(loaded: LoadedSpec, note: Callable[[str], None], progress: Progress) -> Plan:
    make_store()
    api.refuse_beside_a_head()
    groups = require_device_groups(loaded.plan, discover(load_host_settings().name).devices)
    devices = [device for group in groups for device in group]
    check_local_files(loaded, devices)
    if loaded.plan.bisect and not shutil.which("ccache"):
        note("ccache is not installed, so each commit is compiled whole. Install it to save time.")
    for text in loaded.plan.idle_parts(devices):
        note(text)
    for selector in loaded.plan.devices:
        if not select([selector], devices):
            note(f'No device here matches "{selector}"; running on the others.')
    return pin_builds(loaded, devices, progress)


def _for_cluster(loaded: LoadedSpec, note: Callable[[str], None], progress: Progress) -> Plan:
    known = api.cards_of_cluster()
    devices = [device for group in device_groups(loaded.plan, known) for device in group]
    missing = [selector for selector in loaded.plan.devices if not select([selector], known)]
    for selector in missing:
        note(f"The experiment will wait: {api.why_no_card(selector)}.")
    for text in loaded.plan.idle_parts(devices) if devices and not missing else ():
        note(text)
    plan = _with_hosts_binaries(pin_builds(loaded, (), progress), loaded)
    _require_sources(plan, devices, has_all_cards=bool(devices) and not missing)
    return plan


def _with_hosts_binaries(plan: Plan, loaded: LoadedSpec) -> Plan:
    """A `bin` folder that is not here is looked for on the hosts."""

    def on_hosts(name: str, layer: BuildLayer) -> BuildLayer:
        if not layer.unavailable:
            return layer
        build = loaded.spec.builds[name]
        own = build.with_source_of(build.for_[layer.selector] if layer.selector else build)
        if not (folder := own.bin) or own.program_in_image is not None:
            return layer
        source = BinSource(path=str(loaded.document.resolve(folder)), sha256="")
        return layer.model_copy(update={"source": source, "unavailable": None})

    builds = {
        name: build.model_copy(update={"layers": tuple(on_hosts(name, x) for x in build.layers)})
        for name, build in plan.builds.items()
    }
    return plan.model_copy(update={"builds": builds})


def _require_sources(plan: Plan, devices: list[Device], *, has_all_cards: bool) -> None:
    plan.require_sources_on(devices)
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
