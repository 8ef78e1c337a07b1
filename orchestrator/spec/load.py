"""Reading a spec or a host's settings. Nothing here touches the network."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from agents import folders
from agents.host import HostSettings
from agents.models.request import ModelRequest
from orchestrator.decide.evidence import Policy
from orchestrator.spec.build_section import BuildOverride, BuildSpec, ModelSpec
from orchestrator.spec.document import Document, Location
from orchestrator.spec.expand_configs import FASTEST_PLAIN, ConfigExpansion, Expanded
from orchestrator.spec.expand_points import expand_points
from orchestrator.spec.plan import BuildLayer, Comparison, Plan, PlannedBuild
from orchestrator.spec.spec import Promotion, Spec
from orchestrator.spec.validation import suggestion, validate

_BUILD_OPTIONS = {"cmake", "backend", "image", "run_in_image"}


@dataclass(frozen=True)
class LoadedSpec:
    document: Document
    spec: Spec
    plan: Plan
    """Its builds are not pinned yet."""
    notes: tuple[str, ...]
    flag_files: dict[str, Location]


def load_spec(path: Path) -> LoadedSpec:
    return expand(Document.read(path))


def expand(document: Document) -> LoadedSpec:
    spec = validate(Spec, document)
    expansion = ConfigExpansion(spec, document)
    expanded = expansion.expand()
    points = expand_points(spec, document)
    _check_workload_configs(spec, expanded, document)
    configs = []
    for item in expanded:
        own = [
            point.name
            for name, workload in spec.workloads.items()
            if not workload.configs or _names_of(item) & set(workload.configs)
            for point in points[name]
        ]
        if not own:
            message = "no workload runs it. Add it to a workload's configs, or remove it."
            raise document.error(["configs", item.family], message)
        configs.append(item.config.model_copy(update={"points": tuple(own)}))
    layers = [layer for config in configs for layer in config.layers]
    used_builds = {layer.build for layer in layers}
    used_models = {name for layer in layers for name in (layer.model, layer.draft)}
    plan = Plan(
        name=spec.name or document.path.stem,
        devices=spec.devices,
        builds={name: _unpinned(b) for name, b in spec.builds.items() if name in used_builds},
        models={n: _request(m, document) for n, m in spec.models.items() if n in used_models},
        configs=tuple(configs),
        points=tuple(point for own in points.values() for point in own),
        policy=Policy(
            margin=(spec.promotion or Promotion()).margin,
            rounds=spec.rounds,
            promote=spec.promotion is not None,
        ),
        canary_repeats=spec.canary.repeats if spec.canary else 0,
        budget_s=spec.budget,
        priority=spec.priority,
        wide_gap_nats=spec.determinism.wide_gap if spec.determinism else None,
        fastest_plain=spec.baseline == FASTEST_PLAIN,
        comparison=spec.compare and Comparison(base=spec.compare.base, head=spec.compare.head),
    )
    return LoadedSpec(document, spec, plan, tuple(dict.fromkeys(expansion.notes)), expansion.files)


def load_host_settings() -> HostSettings:
    path = folders.host_file()
    if not path.exists():
        if os.environ.get("PADDOCK_HOST_FILE"):
            print(f"PADDOCK_HOST_FILE: there is no {path}; using the defaults.", file=sys.stderr)
        return HostSettings()
    document = Document.read(path)
    settings = validate(HostSettings, document)
    model_folders = tuple(document.resolve(str(folder)) for folder in settings.model_folders)
    return settings.model_copy(update={"model_folders": model_folders})


def _names_of(item: Expanded) -> set[str]:
    return {item.family, item.variant, item.config.name}


def _check_workload_configs(spec: Spec, expanded: list[Expanded], document: Document) -> None:
    known = dict.fromkeys(name for item in expanded for name in sorted(_names_of(item)))
    for workload_name, workload in spec.workloads.items():
        for name in workload.configs:
            if name not in known:
                message = f'there is no config "{name}". {suggestion(name, known)}'
                raise document.error(["workloads", workload_name, "configs"], message)


def _unpinned(build: BuildSpec) -> PlannedBuild:
    written: dict[str | None, BuildOverride] = {None: build}
    layers = [
        BuildLayer(selector=selector, **part.model_dump(include=_BUILD_OPTIONS))
        for selector, part in (written | build.for_).items()
    ]
    return PlannedBuild(layers=tuple(layers), only=build.only)


def _request(model: ModelSpec, document: Document) -> ModelRequest:
    path = str(document.resolve(model.path)) if model.path else None
    return ModelRequest(**model.model_dump(exclude={"path"}), path=path)
