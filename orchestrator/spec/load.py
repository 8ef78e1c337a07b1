"""Reading a spec or a host's settings. Nothing is downloaded, and no store is opened."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agents.engine.bench_flags import bench_refusal
from agents.protocol.config import Config, Point
from agents.protocol.host_settings import HostSettings
from agents.protocol.models import ModelRequest
from agents.system import folders
from agents.system.errors import InputError
from orchestrator.model.plan import (
    Bisect,
    Comparison,
    Plan,
    PlannedConfig,
    PointOrigin,
    Policy,
    Settled,
)
from orchestrator.spec.build_section import ModelSpec
from orchestrator.spec.document import Document, Location, Options
from orchestrator.spec.expand_builds import expand_builds
from orchestrator.spec.expand_configs import FASTEST_PLAIN, ConfigExpansion, Expanded
from orchestrator.spec.expand_points import PointExpansion
from orchestrator.spec.expand_search import expand_search
from orchestrator.spec.host_file import HostFile
from orchestrator.spec.problems import DatasetUse
from orchestrator.spec.spec import NOT_WITH_BISECT, Promotion, Spec
from orchestrator.spec.spec_secrets import with_discreet_names
from orchestrator.spec.starts import FindRecord, Starts, no_records
from orchestrator.spec.validation import suggestion, validate


@dataclass(frozen=True)
class LoadedSpec:
    document: Document
    spec: Spec
    plan: Plan
    """Its builds are not pinned yet, and a dataset that is still on the hub has no problems."""
    notes: tuple[str, ...]
    flag_files: dict[str, Location]
    datasets: tuple[DatasetUse, ...]
    unresolved_records: dict[str, str]
    """By the name of the build and model that stand in for each: why it was not found."""
    find_record: FindRecord


def load_spec(
    path: Path, find_record: FindRecord = no_records, options: Options | None = None
) -> LoadedSpec:
    return expand(replace(Document.read(path), options=options or {}), find_record)


def expand(document: Document, find_record: FindRecord = no_records) -> LoadedSpec:
    spec = validate(Spec, document)
    document = replace(document, folder=spec.folder or ".")
    spec = _for_bisection(spec, document) if spec.bisect else spec
    expansion = ConfigExpansion(spec, document, find_record)
    workloads = PointExpansion(spec, document)
    expanded, starts = expansion.expand(), expansion.layers.starts
    points = workloads.expand() or _records_points(starts, document)
    configs = tuple(_with_points(spec, expanded, points, workloads.origins, document))
    search = expand_search(spec, configs, points[0], expansion.layers, document) if points else None
    possible = (*configs, *(search.variants(configs) if search else ()))
    written_builds, builds = expand_builds(spec, possible, starts, document)
    models = {name: _request(model, document) for name, model in spec.models.items()}
    used_models = {name for c in possible for x in c.layers for name in (x.model, x.draft)}
    only = None if spec.bisect == "on" else spec.bisect
    plan = Plan(
        name=spec.name or document.path.stem,
        note=spec.note,
        devices=spec.devices if "devices" in spec.model_fields_set else tuple(starts.cards),
        builds=builds,
        models={n: model for n, model in (starts.models | models).items() if n in used_models},
        configs=with_discreet_names(configs, document.text),
        points=tuple(points),
        origins=workloads.origins or starts.origins,
        policy=Policy(
            margin=(spec.promotion or Promotion()).margin,
            rounds=spec.rounds,
            promote=spec.promotion is not None,
        ),
        canary_repeats=spec.canary.repeats if spec.canary else 0,
        budget_s=spec.budget,
        priority=spec.priority,
        strategy="search" if search else "bisect" if spec.bisect else "grid",
        bisect=Bisect(commits=(), only=only) if spec.bisect else None,
        search=search,
        wide_gap_nats=spec.determinism.wide_gap if spec.determinism else None,
        fastest_plain=spec.baseline == FASTEST_PLAIN,
        comparison=spec.compare and Comparison(base=spec.compare.base, head=spec.compare.head),
    )
    notes = [*expansion.layers.notes, *expansion.notes, *workloads.files.notes]
    notes += _passed_over(spec, plan, starts, document)
    return LoadedSpec(
        document=document,
        spec=spec.model_copy(update={"builds": written_builds}),
        plan=plan,
        notes=tuple(dict.fromkeys(notes)),
        flag_files=expansion.layers.files,
        datasets=tuple(workloads.files.uses.values()),
        unresolved_records=starts.unresolved,
        find_record=find_record,
    )


def load_host_settings() -> HostSettings:
    """Without `notify`: these go to an agent, and its URLs hold passwords."""
    document, read = read_host_file()
    if os.environ.get("PADDOCK_HOST_FILE") and not document.path.exists():
        print(
            f"PADDOCK_HOST_FILE: there is no {document.path}; using the defaults.", file=sys.stderr
        )
    model_folders = tuple(document.resolve(str(folder)) for folder in read.model_folders)
    settings = {name: getattr(read, name) for name in HostSettings.model_fields}
    return HostSettings(**settings | {"model_folders": model_folders})


def read_host_file() -> tuple[Document, HostFile]:
    path = folders.host_file()
    try:
        document = Document.read(path) if path.exists() else Document(path, "")
        return document, validate(HostFile, document)
    except InputError as error:
        # An error quotes what was written, and a URL may have been written anywhere.
        raise InputError(re.sub(r'://[^\s"]*', "://…", str(error))) from None


def _for_bisection(spec: Spec, document: Document) -> Spec:
    if not spec.compare:
        raise document.error(["bisect"], "needs compare, with the good build as its base.")
    for key in NOT_WITH_BISECT:
        if key in spec.model_fields_set and getattr(spec, key):
            raise document.error([key], "has no effect in a bisection. Remove this key.")
    return spec.model_copy(update=dict.fromkeys(NOT_WITH_BISECT))


def _names_of(item: Expanded) -> set[str]:
    return {item.family, item.variant, item.config.name}


def _with_points(
    spec: Spec,
    expanded: list[Expanded],
    points: list[Point],
    origins: dict[str, PointOrigin],
    document: Document,
) -> Iterator[PlannedConfig]:
    known = dict.fromkeys(name for item in expanded for name in sorted(_names_of(item)))
    left_out: dict[str, set[str]] = {item.config.name: set() for item in expanded}
    for name, workload in spec.workloads.items():
        if unknown := next((each for each in workload.configs if each not in known), None):
            message = f'there is no config "{unknown}". {suggestion(unknown, known)}'
            raise document.error(["workloads", name, "configs"], message)
        chosen = set(workload.configs)
        for item in expanded:
            if chosen and not _names_of(item) & chosen:
                left_out[item.config.name].add(name)
        if workload.llama_bench:
            running = [x.config for x in expanded if name not in left_out[x.config.name]]
            check_bench_configs(name, running, document)
    for item in expanded:
        skipped = left_out[item.config.name]
        if skipped and len(skipped) == len(spec.workloads):
            message = "no workload runs it. Add it to a workload's configs, or remove it."
            raise document.error(["configs", item.family], message)
        own = [p.name for p in points if not skipped or origins[p.name].workload not in skipped]
        yield item.config.model_copy(update={"points": tuple(own)})


def _records_points(starts: Starts, document: Document) -> list[Point]:
    """With no workloads of its own, a spec asks what its records' lanes ask."""
    points = {point.name: point for point in starts.points.values()}
    if any(points[point.name] != point for point in starts.points.values()):
        message = "its records have different workloads of one name. Give the spec its own."
        raise document.error(["workloads"], message)
    return list(points.values())


def _passed_over(spec: Spec, plan: Plan, starts: Starts, document: Document) -> Iterator[str]:
    """A spec's only build or model is not chosen unasked where a record brings its own."""
    for part, used in (("build", plan.builds), ("model", plan.models)) if starts.builds else ():
        for name in getattr(spec, f"{part}s").keys() - used.keys():
            place = document.place((f"{part}s", name))
            yield f"{place}: no config uses it. Choose it with `{part}: {name}`."


def _request(model: ModelSpec, document: Document) -> ModelRequest:
    path = str(document.resolve(model.path)) if model.path else None
    return ModelRequest(**model.model_dump(exclude={"path"}), path=path)


def check_bench_configs(workload: str, configs: Sequence[PlannedConfig], doc: Document) -> None:
    for config in configs:
        for selector in {None: None} | dict.fromkeys(layer.selector for layer in config.layers):
            settled = Settled.of(x for x in config.layers if x.selector in (None, selector))
            draft = ModelRequest() if settled.draft else None
            # The refusal reads nothing else, and the build is not known yet.
            asked = Config.model_construct(flags=settled.flags, draft=draft)  # type: ignore[call-arg]
            if refusal := bench_refusal(asked):
                where = f" on {selector}" if selector else ""
                raise doc.error(("workloads", workload), f"{config.name}{where}: {refusal}")
