"""Compiling a spec's builds before any experiment needs them."""

from collections.abc import Sequence

from agents.builds.cache import ensure_build
from agents.builds.options import native_target, target_for
from agents.devices.discovery import discover
from agents.protocol.builds import Build
from agents.protocol.devices import Device
from agents.protocol.host_settings import HostSettings
from agents.protocol.selectors import allowed
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.model.device_groups import require_device_groups
from orchestrator.spec.load import LoadedSpec
from orchestrator.spec.pin import pin_builds


def prebuild(
    loaded: LoadedSpec, archs: Sequence[str] | None, host: HostSettings, progress: Progress
) -> list[tuple[str, Build]]:
    here = discover(host.name).devices
    if archs:
        devices = [_device_of(arch, here, host) for arch in archs]
    else:
        devices = [group[0] for group in require_device_groups(loaded.plan, here)]
    plan = pin_builds(loaded, (), progress)
    built = []
    for device in devices:
        for name, planned in plan.builds.items():
            if allowed(planned.only, device):
                request = planned.request_for(device)
                target = target_for(device, request)
                built.append((name, ensure_build(request, target, host.builds, progress)))
    if not built:
        raise InputError("`only` keeps every build of this spec from that architecture.")
    return built


def _device_of(arch: str, here: Sequence[Device], host: HostSettings) -> Device:
    """The card itself if it is here; else enough of one for `for` and `only` to match."""
    target = native_target(arch)
    absent = Device(id=arch, host=host.name, model=arch, backend=target.backend, arch=target.arch)
    return next((device for device in here if device.arch == target.arch), absent)
