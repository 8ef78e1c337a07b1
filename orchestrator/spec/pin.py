"""Submission: every source becomes one commit or one checksum, which the plan keeps."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agents.builds import pinning
from agents.builds.request import Source
from agents.errors import InputError
from agents.progress import Progress
from orchestrator.spec.build_section import SOURCE_KEYS, BuildOverride
from orchestrator.spec.document import Document, Location
from orchestrator.spec.load import LoadedSpec
from orchestrator.spec.plan import BuildLayer, Plan


def pin_builds(loaded: LoadedSpec, progress: Progress) -> Plan:
    builds = {
        name: build.model_copy(
            update={"layers": tuple(_pinned(x, name, loaded, progress) for x in build.layers)}
        )
        for name, build in loaded.plan.builds.items()
    }
    return loaded.plan.model_copy(update={"builds": builds})


def check_local_files(loaded: LoadedSpec) -> None:
    """A mistyped path should be an error now, not a failed config after the build."""
    files = dict(loaded.flag_files)
    files |= {m.path: ("models", n, "path") for n, m in loaded.plan.models.items() if m.path}
    for path, location in files.items():
        if not Path(path).is_file():
            message = f"there is no file {path}. A relative path starts at the spec's folder."
            raise loaded.document.error(location, message)


def located(written: str, document: Document) -> str:
    """A URL as it is; a path made absolute."""
    is_url = re.match(r"[A-Za-z][\w+.-]*://|[\w.@-]+:", written)
    return written if is_url else str(document.resolve(written))


def _pinned(layer: BuildLayer, name: str, loaded: LoadedSpec, progress: Progress) -> BuildLayer:
    document, build = loaded.document, loaded.spec.builds[name]
    location: Location = ("builds", name)
    written: BuildOverride = build
    if layer.selector is not None:
        location, written = (*location, "for", layer.selector), build.for_[layer.selector]
    update: dict[str, object] = {}
    if "patches" in written.model_fields_set:
        with _errors_at((*location, "patches"), document):
            patches = [pinning.read_patch(document.resolve(path)) for path in written.patches]
        update["patches"] = tuple(patches)
    if written.model_fields_set & SOURCE_KEYS:
        with _errors_at(location, document):
            update["source"] = _source(build.with_source_of(written), document, progress)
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
    return pinning.pin_bin(document.resolve(build.bin or ""), progress)


@contextmanager
def _errors_at(location: Location, document: Document) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(location, str(error)) from None
