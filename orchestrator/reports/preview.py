"""What a spec would do, worked out offline. These models are the JSON of `paddock plan`."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from agents.builds.checkouts import source_is_cached
from agents.builds.identity import describe
from agents.builds.request import ArchiveSource, GitSource, PypiSource, Source
from agents.contract import FlagValue, Point
from agents.devices.device import Device
from agents.downloads import without_credentials
from agents.frozen import Frozen
from agents.models.fetch import is_cached
from agents.models.request import ModelRequest
from agents.workloads.requests import requests_for
from orchestrator.decide.evidence import Contender, Evidence, Lane
from orchestrator.decide.outlook import expected_trials
from orchestrator.reports.precedents import Precedent, Precedents
from orchestrator.spec.build_section import BuildOverride
from orchestrator.spec.load import LoadedSpec
from orchestrator.spec.pin import located
from orchestrator.spec.plan import Plan, PlannedConfig
from orchestrator.spec.selectors import select

# With no earlier trial of the model here, a mid-sized model on a mid-range card is assumed.
_GUESSED_TPS = 30
_GUESSED_LOAD_S = 5


class Part(Frozen):
    """A build's source, or a model."""

    name: str
    source: str
    download: bool
    unresolved: str | None = None
    options: tuple[str, ...] = ()
    """What else sets a build apart: cherry-picks, patches, CMake options, backend, image."""


class ConfigPreview(Frozen):
    name: str
    device: str | None
    build: str | None
    model: str | None
    draft: str | None
    flags: dict[str, FlagValue]
    env: dict[str, str]
    cards: int
    is_baseline: bool
    workloads: tuple[str, ...]


class DevicePreview(Frozen):
    model: str | None
    """None where no device of this host matches: the figures then stand for any one card."""
    ids: tuple[str, ...]
    trials: int
    most_trials: int
    estimated_s: float
    estimate_is_a_guess: bool
    precedent: Precedent


class Preview(Frozen):
    name: str
    devices: tuple[DevicePreview, ...]
    unresolved_devices: tuple[str, ...]
    notes: tuple[str, ...]
    builds: tuple[Part, ...]
    models: tuple[Part, ...]
    record_holders: tuple[Part, ...]
    configs: tuple[ConfigPreview, ...]
    workloads: tuple[Point, ...]
    trials: int
    estimated_s: float
    budget_s: float | None


def preview(
    loaded: LoadedSpec, groups: Sequence[Sequence[Device]], precedents: Precedents
) -> Preview:
    plan = loaded.plan
    groups = groups or [[]]
    placed = [device for group in groups for device in group]
    devices = [_device(plan, group, precedents) for group in groups]
    return Preview(
        name=plan.name,
        devices=tuple(devices),
        unresolved_devices=tuple(s for s in plan.devices if not select([s], placed)),
        notes=(*loaded.notes, *(plan.idle_parts(placed) if placed else ())),
        builds=tuple(_builds(loaded)),
        models=tuple(_model(name, request) for name, request in plan.models.items()),
        record_holders=tuple(_holder_parts(plan, placed, precedents)),
        configs=tuple(
            _config(config, device)
            for device in (group[0] if group else None for group in groups)
            for config in (plan.configs_on(device) if device else plan.configs)
        ),
        workloads=plan.points,
        trials=sum(device.trials for device in devices),
        estimated_s=sum(device.estimated_s for device in devices),
        budget_s=plan.budget_s,
    )


def _config(config: PlannedConfig, device: Device | None) -> ConfigPreview:
    settled = config.settle(device)
    return ConfigPreview(
        name=config.name,
        device=device.model if device else None,
        is_baseline=config.name == config.baseline,
        workloads=config.points,
        **{k: v for k, v in vars(settled).items() if k not in ("keep_history", "record")},
    )


def _device(plan: Plan, group: Sequence[Device], precedents: Precedents) -> DevicePreview:
    device = group[0] if group else None
    configs = plan.configs_on(device) if device else list(plan.configs)
    # Lanes need the weights' hashes. Until then, the model's name stands in.
    lanes: dict[str, list[str]] = {}
    for config in configs:
        for point in config.points:
            lanes.setdefault(f"{point} {config.settle(device).model}", []).append(config.name)
    likely, most = expected_trials(
        Evidence(
            contenders=tuple(Contender(config.name, config.name) for config in configs),
            lanes=tuple(Lane(key, "decode_tps", tuple(n), n[0]) for key, n in lanes.items()),
        ),
        plan.policy,
    )
    tokens = {point.name: point.tokens * len(requests_for(point, 0)) for point in plan.points}
    trial_tokens = fmean(sum(tokens[point] for point in config.points) for config in configs)
    model = plan.models.get(configs[0].settle(device).model or "")
    precedent = precedents.of(device, model, plan, len(lanes)) if device and model else Precedent()
    trial_s = _GUESSED_LOAD_S + trial_tokens / _GUESSED_TPS
    if precedent.seconds_per_token:
        trial_s = trial_tokens * precedent.seconds_per_token
    return DevicePreview(
        model=device.model if device else None,
        ids=tuple(each.id for each in group),
        trials=likely,
        most_trials=most,
        estimated_s=likely * trial_s,
        estimate_is_a_guess=not precedent.seconds_per_token,
        precedent=precedent,
    )


def _builds(loaded: LoadedSpec) -> Iterator[Part]:
    for name in loaded.plan.builds:
        build = loaded.spec.builds[name]
        yield _with_options(_build(name, build, loaded), build, loaded)
        for selector, override in build.for_.items():
            other = _build(f"{name} for {selector}", build.with_source_of(override), loaded)
            yield _with_options(other, override, loaded)


def _with_options(part: Part, build: BuildOverride, loaded: LoadedSpec) -> Part:
    options = [
        f"cherry-pick {f'pull request {pick.pr}' if pick.pr else pick.ref}"
        + (f" from {without_credentials(pick.git)}" if pick.git else "")
        for pick in build.cherry_pick
    ]
    options += [f"patch {patch}" for patch in build.patches]
    options += [f"{name}={value}" for name, value in build.cmake.items() if value is not None]
    options += [f"{key} {value}" for key in ("backend", "image") if (value := getattr(build, key))]
    missing = [patch for patch in build.patches if not loaded.document.resolve(patch).is_file()]
    return part.model_copy(
        update={
            "options": tuple(options),
            "download": part.download or any("://" in (p.git or "") for p in build.cherry_pick),
            "unresolved": f"there is no patch {missing[0]}" if missing else part.unresolved,
        }
    )


def _build(name: str, build: BuildOverride, loaded: LoadedSpec) -> Part:
    document = loaded.document
    if build.git:
        url = without_credentials(located(build.git, document))
        wanted = f"pull request {build.pr} ({build.side or 'head'})" if build.pr else build.ref
        is_commit = len(build.ref or "") == 40
        cached = is_commit and source_is_cached(GitSource(url=url, commit=build.ref or ""))
        return Part(
            name=name,
            source=f"{url} at {wanted or 'HEAD'}",
            download=not cached and not url.startswith("/"),
            unresolved=None if is_commit else "its commit is found at submission",
        )
    if build.archive:
        place = without_credentials(located(build.archive, document))
        return _pinned(name, ArchiveSource(location=place, sha256=build.sha256 or ""))
    if build.pypi:
        project, version = build.pypi_release()
        if build.sha256:
            return _pinned(name, PypiSource(project=project, version=version, sha256=build.sha256))
        unresolved = "its checksum is looked up at submission"
        source = f"{project} {version} from PyPI"
        return Part(name=name, source=source, download=True, unresolved=unresolved)
    folder = document.resolve(build.path or build.bin or "")
    return Part(
        name=name,
        source=f"{'working tree' if build.path else 'binaries in'} {folder}",
        download=False,
        unresolved=None if folder.exists() else "not on this host",
    )


def _pinned(name: str, source: Source) -> Part:
    remote = isinstance(source, GitSource | PypiSource) or (
        isinstance(source, ArchiveSource) and "://" in source.location
    )
    cached = source_is_cached(source)
    return Part(name=name, source=describe(source), download=remote and not cached)


def _model(name: str, request: ModelRequest) -> Part:
    here = is_cached(request)
    if request.path:
        missing = None if here else "not on this host"
        return Part(name=name, source=request.path, download=False, unresolved=missing)
    file = request.file or "converted to Q8_0"
    return Part(name=name, source=f"{request.hf} ({file})", download=not here)


def _holder_parts(plan: Plan, devices: Sequence[Device], precedents: Precedents) -> Iterator[Part]:
    for name, config in precedents.likely_holders(plan, devices):
        yield _pinned(f"{name}, build", config.build.source)
        if config.draft:
            yield _model(f"{name}, drafter", config.draft)
