"""Which record holders a spec would meet, judged before its builds and weights are pinned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.protocol.builds import ArchiveSource, BinSource, GitSource, PypiSource, Source
from agents.protocol.devices import Device
from agents.protocol.flags import files_named, settings_of
from orchestrator.model.lanes import lane_of
from orchestrator.model.plan import PlannedConfig
from orchestrator.results.past_runs import same_model
from orchestrator.results.preview_refusals import without_build, written_build
from orchestrator.spec.load import LoadedSpec
from orchestrator.store.records import Holding


@dataclass(frozen=True)
class Meeting:
    point: str
    holder: str
    """Its fingerprint."""
    is_the_holder: bool
    """The config is the holder itself, which then costs no trials of its own."""


def meetings(
    loaded: LoadedSpec, planned: PlannedConfig, device: Device, holdings: Sequence[Holding]
) -> Iterator[Meeting]:
    plan, config = loaded.plan, without_build(loaded.plan, planned, device)
    model = plan.models.get(planned.settle(device).model or "")
    for held in holdings:
        lane, parts = held.lane.fields, held.config.prepared
        if not (model and parts and same_model(model, held.config.config.model)):
            continue
        if not set(files_named(config.flags)) <= parts.file_sha256.keys():
            continue
        for point in filter(lane.asks_the_same_as, map(plan.point, planned.points)):
            own = lane_of(config, parts, point, device, None)
            if own.model_copy(update={"prompts": lane.prompts}) == lane:
                is_same = _is_holder(loaded, planned, device, held)
                yield Meeting(point.name, held.config.fingerprint or "", is_same)


def _is_holder(loaded: LoadedSpec, planned: PlannedConfig, device: Device, held: Holding) -> bool:
    ours, theirs = without_build(loaded.plan, planned, device), held.config.config
    drafts_alike = (
        same_model(ours.draft, theirs.draft)
        if ours.draft and theirs.draft
        else ours.draft == theirs.draft
    )
    return (
        drafts_alike
        and (settings_of(ours.flags), ours.env) == (settings_of(theirs.flags), theirs.env)
        and _has_source(loaded, planned.settle(device).build, device, theirs.build.source)
    )


def _has_source(loaded: LoadedSpec, name: str | None, device: Device, source: Source) -> bool:
    """A branch or a working tree is taken to have moved on."""
    build = written_build(loaded, name, device)
    if build is None or not build.has_source:
        return any(x.source == source for x in loaded.plan.builds[name or ""].layers_on(device))
    match source:
        case BinSource() if build.bin:
            return str(loaded.document.resolve(build.bin).resolve()) == source.path
        case GitSource() if build.ref:
            return source.commit.startswith(build.ref)
        case PypiSource() if build.pypi and not build.sha256:
            return build.pypi_release() == (source.project, source.version)
        case ArchiveSource() | PypiSource():
            return build.sha256 == source.sha256
    return False
