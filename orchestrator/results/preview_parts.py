"""The builds, models and datasets that a spec needs, and which of them are not here yet."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from agents.builds.checkouts import source_is_cached
from agents.builds.pypi import remembered_release
from agents.models.fetch import is_cached
from agents.protocol.builds import ArchiveSource, GitSource, PypiSource, Source, describe
from agents.protocol.models import ModelRequest
from agents.system.downloads import without_credentials
from agents.system.frozen import Frozen
from orchestrator.spec.build_section import BuildOverride
from orchestrator.spec.load import LoadedSpec
from orchestrator.spec.pin import located
from orchestrator.store.records import Holding


class Part(Frozen):
    """A build's source, a model, or a dataset."""

    name: str
    source: str
    download: bool
    unresolved: str | None = None
    options: tuple[str, ...] = ()
    """What else sets a build apart: cherry-picks, patches, CMake options, backend, image."""


def build_parts(loaded: LoadedSpec) -> Iterator[Part]:
    for name, planned in loaded.plan.builds.items():
        if (build := loaded.spec.builds.get(name)) is None:
            source = planned.layers[0].source
            yield _pinned(name, source) if source else _of_absent_record(name, loaded)
            continue
        yield _with_options(_build(name, build, loaded), build, loaded)
        for selector, override in build.for_.items():
            other = _build(f"{name} for {selector}", build.with_source_of(override), loaded)
            yield _with_options(other, override, loaded)


def model_parts(loaded: LoadedSpec, search: Sequence[Path]) -> Iterator[Part]:
    for name, request in loaded.plan.models.items():
        absent = name in loaded.unresolved_records
        yield _of_absent_record(name, loaded) if absent else _model(name, request, search)


def dataset_parts(loaded: LoadedSpec) -> Iterator[Part]:
    for use in loaded.datasets:
        file = use.source
        yield Part(
            name=use.label,
            source=str(file) if isinstance(file, Path) else f"{file.repository} ({file.file})",
            download=not use.is_here,
            unresolved=None if use.is_here else "its problems are read at submission",
        )


def _of_absent_record(name: str, loaded: LoadedSpec) -> Part:
    why = loaded.unresolved_records[name]
    return Part(name=name, source="the record's own", download=False, unresolved=why)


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
        if sha256 := build.sha256 or remembered_release(project, version):
            return _pinned(name, PypiSource(project=project, version=version, sha256=sha256))
        unresolved = "its checksum is looked up at submission"
        source = f"{project} {version} from PyPI"
        return Part(name=name, source=source, download=True, unresolved=unresolved)
    if not build.has_source:
        return Part(name=name, source="the record's source", download=False)
    if build.program_in_image is not None:
        source = f"{build.program_in_image} of {build.image}"
        unresolved = "it is copied out at submission"
        return Part(name=name, source=source, download=False, unresolved=unresolved)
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


def _model(name: str, request: ModelRequest, search: Sequence[Path]) -> Part:
    here = is_cached(request, search)
    if request.path:
        missing = None if here else "not on this host"
        return Part(name=name, source=request.path, download=False, unresolved=missing)
    file = "" if request.quant else f" ({request.file or 'converted to Q8_0'})"
    return Part(name=name, source=f"{request.hf}{file}", download=not here)


def holder_parts(holdings: Iterable[Holding], search: Sequence[Path]) -> Iterator[Part]:
    for held in holdings:
        name, config = f"{held.config.name} ({held.record.id})", held.config.config
        yield _pinned(f"{name}, build", config.build.source)
        if config.draft:
            yield _model(f"{name}, drafter", config.draft, search)
