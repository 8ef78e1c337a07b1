"""From `builds` to layers. A config that starts from a record lays its build over the record's."""

from collections.abc import Sequence

from agents.protocol.builds import BinSource, GitSource
from orchestrator.model.plan import BuildLayer, PlannedBuild, PlannedConfig
from orchestrator.spec.build_section import (
    SOURCE_KINDS,
    BuildOverride,
    BuildSpec,
    CherryPickSpec,
)
from orchestrator.spec.document import Document
from orchestrator.spec.spec import Spec
from orchestrator.spec.starts import Starts

_OPTIONS = {"cmake", "backend", "image", "run_in_image"}
Beneath = tuple[tuple[str | None, str], ...]
"""The records under a build: each one's selector, and the name of its build."""


def expand_builds(
    spec: Spec, configs: Sequence[PlannedConfig], starts: Starts, document: Document
) -> tuple[dict[str, BuildSpec], dict[str, PlannedBuild]]:
    """The spec's builds with what they leave to a record filled in, and those in use, unpinned."""
    uses = _uses(configs)
    written = dict(spec.builds)
    planned = {n: PlannedBuild(layers=(x,)) for n, x in starts.builds.items() if n in uses}
    for name, build in spec.builds.items():
        beneath, *others = uses.get(name) or [()]
        if others:
            message = "its configs do not all start from the same record. Give each its own build."
            raise document.error(("builds", name), message)
        records = [starts.builds[b].model_copy(update={"selector": at}) for at, b in beneath]
        if not build.has_source and (name in uses or not starts.builds):
            try:
                written[name] = _completed(build, records)
            except ValueError as error:
                raise document.error(("builds", name), str(error)) from None
        if name in uses:
            planned[name] = _planned(build, [] if build.bin else records)
    return written, planned


def _uses(configs: Sequence[PlannedConfig]) -> dict[str, dict[Beneath, None]]:
    uses: dict[str, dict[Beneath, None]] = {}
    for config in configs:
        beneath: Beneath = ()
        for layer in config.layers:
            if layer.build:
                uses.setdefault(layer.build, {})[() if layer.starts_over else beneath] = None
            if layer.build and layer.starts_over:
                beneath += ((layer.selector, layer.build),)
    return uses


def _completed(build: BuildSpec, records: Sequence[BuildLayer]) -> BuildSpec:
    if not any(record.selector is None for record in records):
        raise ValueError(f"needs exactly one of: {', '.join(SOURCE_KINDS)}.")
    if any(isinstance(record.source, BinSource) for record in records):
        raise ValueError("the record's build was ready-made, and can't be changed. Give a source.")
    source = records[0].source
    if source is None or not (build.ref or build.pr or build.cherry_pick):
        return build
    if len(records) > 1 or not isinstance(source, GitSource):
        raise ValueError("the record was not built from one git repository. Name it with git.")
    if build.ref or build.pr:
        return build.model_copy(update={"git": source.url})
    earlier = tuple(CherryPickSpec(git=pick.url, ref=pick.commit) for pick in source.cherry_picks)
    picks = earlier + build.cherry_pick
    return build.model_copy(update={"git": source.url, "ref": source.commit, "cherry_pick": picks})


def _planned(build: BuildSpec, records: list[BuildLayer]) -> PlannedBuild:
    written: dict[str | None, BuildOverride] = {None: build}
    own = [
        BuildLayer(selector=selector, **part.model_dump(include=_OPTIONS))
        for selector, part in (written | build.for_).items()
    ]
    if records:
        # The record's patches were made for its source, and go with it.
        keeps = not (build.has_source or build.ref or build.pr)
        own[0] = own[0].model_copy(update={"patches": (), "adds_patches": keeps})
    return PlannedBuild(layers=(*records, *own), only=build.only)
