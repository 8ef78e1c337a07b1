"""Submission: every source becomes one commit or one checksum, and datasets join the plan."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from agents.builds import pinning
from agents.builds.image_programs import copied_from
from agents.builds.images import find_image
from agents.models.fetch import is_cached
from agents.protocol.builds import Source
from agents.protocol.devices import Device
from agents.protocol.flags import files_named
from agents.system.errors import InputError
from agents.system.progress import Progress
from agents.workloads.datasets.hub import HubDataset
from orchestrator.model.plan import BuildLayer, Plan, PlannedBuild
from orchestrator.spec.build_section import SOURCE_KEYS, BuildOverride
from orchestrator.spec.document import Document, Location
from orchestrator.spec.load import LoadedSpec, expand, load_host_settings
from orchestrator.spec.pin_commits import with_commits
from orchestrator.spec.spec_secrets import left_out_variables

SourceOf = Callable[[BuildOverride, Document], Source]


def pin_builds(loaded: LoadedSpec, devices: Sequence[Device], progress: Progress) -> Plan:
    """A source that is another host's, such as its `bin`, may be missing if no device needs it."""
    loaded = _with_datasets(loaded, progress)
    if loaded.unresolved_records:
        raise InputError("\n".join(loaded.unresolved_records.values()))
    if names := left_out_variables(loaded.plan.configs):
        raise InputError(
            f"{loaded.document.path}: the value of {', '.join(names)} was left out when this spec "
            "was exported. Put your own in, or remove the variable."
        )
    pin = partial(_source, progress=progress)
    builds = {name: with_sources(loaded, name, pin) for name in loaded.plan.builds}
    plan = loaded.plan.model_copy(update={"builds": builds})
    plan.require_sources_on(devices)
    return with_commits(plan, progress) if plan.bisect else plan


def with_sources(loaded: LoadedSpec, name: str, source_of: SourceOf) -> PlannedBuild:
    """With its patches read. A layer for which `source_of` raises InputError is `unavailable`."""
    build = loaded.plan.builds[name]
    layers = tuple(_pinned(layer, name, loaded, source_of) for layer in build.layers)
    return build.model_copy(update={"layers": layers})


def check_local_files(loaded: LoadedSpec, devices: Sequence[Device]) -> None:
    """A mistyped path should be an error now, not a failed config after the build."""
    plan = loaded.plan.with_each_knob()
    files: dict[str, Location] = {}
    search = load_host_settings().model_folders
    for settled in (c.settle(device) for device in devices for c in plan.configs_on(device)):
        files |= {path: loaded.flag_files.get(path, ()) for path in files_named(settled.flags)}
        for name in filter(None, (settled.model, settled.draft)):
            if (path := plan.models[name].path) and not is_cached(plan.models[name], search):
                files[path] = ("models", name, "path")
    for path, location in files.items():
        if not Path(path).is_file():
            raise loaded.document.no_file(location, path)


def located(written: str, document: Document) -> str:
    """A URL as it is; a path made absolute."""
    is_url = re.match(r"[A-Za-z][\w+.-]*://|[\w.@-]+:", written)
    return written if is_url else str(document.resolve(written))


def _with_datasets(loaded: LoadedSpec, progress: Progress) -> LoadedSpec:
    absent = [use for use in loaded.datasets if not use.is_here]
    for use in absent:
        assert isinstance(use.source, HubDataset)
        try:
            use.source.fetch(progress)
        except InputError as error:
            raise loaded.document.error(use.location, str(error)) from None
    if not absent:
        return loaded
    complete = expand(loaded.document, loaded.find_record)
    # Those that were known before the download have been shown.
    for note in (note for note in complete.notes if note not in loaded.notes):
        print(note, file=sys.stderr)
    return complete


def _pinned(layer: BuildLayer, name: str, loaded: LoadedSpec, source_of: SourceOf) -> BuildLayer:
    if layer.from_record:
        return layer
    document, build = loaded.document, loaded.spec.builds[name]
    location: Location = ("builds", name)
    written: BuildOverride = build
    if layer.selector is not None:
        location, written = (*location, "for", layer.selector), build.for_[layer.selector]
    update: dict[str, object] = {}
    if "patches" in written.model_fields_set:
        try:
            patches = [pinning.read_patch(document.resolve(path)) for path in written.patches]
        except InputError as error:
            raise document.error((*location, "patches"), str(error)) from None
        update["patches"] = tuple(patches)
    own = build.with_source_of(written).model_copy(update={"image": written.image or build.image})
    if written.model_fields_set & SOURCE_KEYS or (written.image and own.program_in_image):
        try:
            update["source"] = source_of(own, document)
        except InputError as error:
            update["unavailable"] = str(document.error(location, str(error)))
    return layer.model_copy(update=update)


def _source(build: BuildOverride, document: Document, progress: Progress) -> Source:
    if build.git:
        picks = [
            pinning.PickRequest(url=p.git and located(p.git, document), ref=p.ref, pr=p.pr)
            for p in build.cherry_pick or ()
        ]
        url, side = located(build.git, document), build.side or "head"
        return pinning.pin_git(url, build.ref, progress, pr=build.pr, side=side, cherry_pick=picks)
    if build.path:
        return pinning.pin_tree(document.resolve(build.path), progress)
    if build.archive:
        return pinning.pin_archive(located(build.archive, document), build.sha256 or "")
    if build.pypi:
        return pinning.pin_pypi(*build.pypi_release(), build.sha256, progress)
    if build.program_in_image is not None:
        image = find_image(build.image or "", load_host_settings().builds, progress)
        return pinning.pin_bin(copied_from(image, build.program_in_image, progress), progress)
    return pinning.pin_bin(document.resolve(build.bin or ""), progress)
