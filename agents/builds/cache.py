"""The build cache: each source is compiled once per toolchain, architecture and set of options."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from agents.builds.binaries import FITTER, PROGRAMS, folder_sha256
from agents.builds.checkouts import check_out, fetch_source
from agents.builds.compiling import Compilation
from agents.builds.environment import for_trials, shaping_the_build
from agents.builds.images import Image, find_image
from agents.builds.options import COMMON_OPTIONS, Target, check_backend, check_options, layered
from agents.builds.prebuilt import prebuilt
from agents.builds.recipes import RECIPES
from agents.builds.toolchains import (
    Workshop,
    host_workshop,
    image_workshop,
    processor_identity,
    script_environment,
)
from agents.protocol import cache_tags
from agents.protocol.builds import (
    BinSource,
    Build,
    BuildRequest,
    GitSource,
    TreeSource,
    source_identity,
)
from agents.protocol.host_settings import BuildSettings
from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.frozen import Frozen, content_hash
from agents.system.locks import hold, host_to_ourselves
from agents.system.progress import Progress

# Raise it when the same inputs would now give different binaries.
_KEY_VERSION = 2


def label_path(build_folder: Path) -> Path:
    return build_folder.with_suffix(".label")


def note_use(build_folder: Path, request: BuildRequest) -> None:
    label = label_path(build_folder)
    source = request.source
    built = f"{cache_tags.of_recipe(request)} {cache_tags.of_any_build(source)}"
    text = f"{built} {cache_tags.of_source(source)}\n"
    # A full or read-only cache can still serve the builds that it has.
    with suppress(OSError):
        if label.exists() and label.read_text() == text:
            label.touch()
        else:
            label.parent.mkdir(parents=True, exist_ok=True)
            label.write_text(text)


def read_label(build_folder: Path) -> tuple[frozenset[str], frozenset[str]]:
    """The tags of the build itself, and those of what it is compiled from."""
    with suppress(OSError, ValueError):
        recipe, any_build, source = label_path(build_folder).read_text().split()
        return frozenset({recipe, any_build}), frozenset({source})
    return frozenset(), frozenset()


class _Receipt(Frozen):
    """Lies beside the binaries, and holds no path of theirs: the cache can be moved."""

    toolchain: str
    commit: str | None
    binary_sha256: str
    image_run_env: dict[str, str]


class _Checkout(Frozen):
    boot_id: str
    commit: str | None


def ensure_build(
    request: BuildRequest, target: Target, settings: BuildSettings, progress: Progress
) -> Build:
    """Compile unless it is cached. Don't hold the host's lock: compiling takes it."""
    check_options(request.cmake)
    check_backend(request.cmake, target.backend)
    image = find_image(request.image, settings, progress) if request.image else None
    trial_image = image if request.run_in_image else None
    if isinstance(request.source, BinSource):
        return prebuilt(request, request.source, target, settings, trial_image, progress)
    # An image's id stands for its toolchain, so that a cached build starts no container.
    provider = image or host_workshop(target, settings, request.cmake)
    options = build_options(request, target, settings)
    key = _key(request, options, provider)
    folder = folders.cache() / "builds" / key
    note_use(folder, request)
    receipt = _finished(folder, progress)
    if receipt is None:
        with hold(folder.with_suffix(".lock"), f"another build for {target.arch}", progress):
            receipt = _finished(folder, progress) or _build(
                request, target, settings, provider, folder, progress
            )
    if isinstance(provider, Workshop):
        run_env = provider.run_env
    elif trial_image:
        run_env = receipt.image_run_env
    else:
        run_env = for_trials(script_environment(target, settings))
    source = request.source
    return Build(
        key=key,
        bin_folder=str(folder / "bin"),
        backend=target.backend,
        arch=target.arch,
        toolchain=receipt.toolchain,
        commit=source.commit if isinstance(source, GitSource | TreeSource) else receipt.commit,
        binary_sha256=receipt.binary_sha256,
        run_env=run_env,
        library_folders=(str(folder / "bin"),),
        image=trial_image.id if trial_image else None,
    )


def build_at_hand(request: BuildRequest, target: Target, settings: BuildSettings) -> Build | None:
    """As `ensure_build`, if that needs no compiling, no download and no container."""
    if request.image:
        return None
    if not isinstance(request.source, BinSource):
        workshop = host_workshop(target, settings, request.cmake)
        key = _key(request, build_options(request, target, settings), workshop)
        if not _finished(folders.cache() / "builds" / key, Progress()):
            return None
    return ensure_build(request, target, settings, Progress())


def build_options(request: BuildRequest, target: Target, settings: BuildSettings) -> dict[str, str]:
    hosts = {} if request.image else settings.toolchain(target.backend).cmake
    recipe = RECIPES[target.backend]
    asked = map(recipe.spelled_out, (hosts, request.cmake))
    return layered(COMMON_OPTIONS, recipe.options(target.arch), *asked)


def _key(request: BuildRequest, options: Mapping[str, str], provider: Workshop | Image) -> str:
    # The backend and the architecture are among the options.
    toolchain: object
    if isinstance(provider, Image):
        toolchain = provider.id
    else:
        found = provider.toolchain
        scripted = shaping_the_build(provider.script_env)
        toolchain = [found.versions, found.options, found.build_env, scripted]
    parts = [_KEY_VERSION, source_identity(request), options, toolchain, processor_identity()]
    return content_hash(parts)[:24]


def _finished(folder: Path, progress: Progress) -> _Receipt | None:
    """A build whose binaries were changed or lost counts as missing."""
    try:
        receipt = _Receipt.model_validate_json((folder / "build.json").read_bytes())
        is_whole = folder_sha256(folder / "bin", progress) == receipt.binary_sha256
        return receipt if is_whole and not _lacks_its_libraries(folder) else None
    except (OSError, ValidationError):
        return None


def _lacks_its_libraries(folder: Path) -> bool:
    """Earlier releases kept a fork's programs without them."""
    if any(folder.glob("bin/*.so*")):
        return False
    return b"\nBUILD_SHARED_LIBS:BOOL=ON" in (folder / "CMakeCache.txt").read_bytes()


def _build(
    request: BuildRequest,
    target: Target,
    settings: BuildSettings,
    provider: Workshop | Image,
    folder: Path,
    progress: Progress,
) -> _Receipt:
    workshop = (
        image_workshop(target, provider, request.cmake) if isinstance(provider, Image) else provider
    )
    work = folder.resolve().with_suffix(".work")
    compilation = Compilation(work, target, workshop, settings, progress)
    try:
        fetch_source(request.source, progress)
        with host_to_ourselves(progress):
            commit = _resume_or_check_out(request, work, progress)
            options = build_options(request, target, settings)
            compilation.configure(options, commit, must_use=list(request.cmake))
            has_fitter = (work / "src/tools/fit-params").is_dir()
            compilation.compile([*PROGRAMS, *[FITTER] * has_fitter])
            if not (work / "build/bin/llama-server").is_file():
                raise PaddockError(f"The build left no bin/llama-server. See {compilation.log}")
            in_image = f" in {request.image}" if request.image else ""
            receipt = _Receipt(
                toolchain=workshop.description + in_image,
                commit=commit,
                binary_sha256=folder_sha256(work / "build/bin", progress),
                image_run_env=workshop.run_env if request.image else {},
            )
            _publish(work, receipt, folder)
            # Hashed again under their final names now, or the next round would pay for it.
            folder_sha256(folder / "bin", progress)
    except OSError as error:
        raise PaddockError(
            f"Could not build in {work}: {error}. Make room there, or set PADDOCK_CACHE."
        ) from None
    return receipt


def _resume_or_check_out(request: BuildRequest, work: Path, progress: Progress) -> str | None:
    # ninja redoes any step that was cut off. But after a power cut, files that it recorded as
    # finished may never have reached the disk, so work from before a reboot is not trusted.
    boot_id = Path("/proc/sys/kernel/random/boot_id").read_text()
    stamp = work / "checkout.json"
    try:
        earlier = _Checkout.model_validate_json(stamp.read_bytes())
        if earlier.boot_id == boot_id:
            return earlier.commit
    except (OSError, ValidationError):
        pass
    if work.exists():
        shutil.rmtree(work)
    commit = check_out(request, work / "src", progress)
    stamp.write_text(_Checkout(boot_id=boot_id, commit=commit).model_dump_json())
    return commit


def _publish(work: Path, receipt: _Receipt, folder: Path) -> None:
    """One rename makes the whole build appear."""
    (work / "checkout.json").unlink()
    ready = work / "ready"
    ready.mkdir()
    (work / "build/bin").rename(ready / "bin")
    (work / "build.log").rename(ready / "build.log")
    (work / "build/CMakeCache.txt").rename(ready / "CMakeCache.txt")
    (ready / "build.json").write_text(receipt.model_dump_json(indent=2))
    for path in ready.rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                os.fsync(file.fileno())
    if folder.exists():
        folder.rename(work / "damaged")
    ready.rename(folder)
    shutil.rmtree(work)
