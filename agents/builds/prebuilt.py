"""A user's own binaries as a build. They are used in place, and checked before each use."""

from pathlib import Path

from agents.builds.binaries import inspect_binaries
from agents.builds.checkouts import source_is_cached
from agents.builds.environment import for_trials
from agents.builds.identity import source_identity
from agents.builds.images import Image
from agents.builds.request import BinSource, Build, BuildRequest
from agents.builds.settings import BuildSettings
from agents.builds.target import Target
from agents.builds.toolchains import script_environment
from agents.errors import InputError, PaddockError
from agents.frozen import content_hash
from agents.progress import Progress


def prebuilt(
    request: BuildRequest,
    source: BinSource,
    target: Target,
    settings: BuildSettings,
    image: Image | None,
    progress: Progress,
) -> Build:
    if request.patches or request.cmake:
        raise InputError(f'{source.path} is already built: "patches" and "cmake" can\'t apply.')
    if not source_is_cached(source):
        raise PaddockError(f"This host has no llama-server in {source.path}. Copy it there.")
    binaries = inspect_binaries(Path(source.path), progress)
    if binaries.sha256 != source.sha256:
        raise PaddockError(
            f"The binaries in {source.path} have changed since the experiment was submitted, so "
            "their results would not be comparable. Restore them, or submit the spec again."
        )
    run_env = {} if image else for_trials(script_environment(target, settings))
    if binaries.library_path:
        rest = (image.env if image else run_env).get("LD_LIBRARY_PATH")
        run_env["LD_LIBRARY_PATH"] = ":".join(filter(None, [binaries.library_path, rest]))
    return Build(
        key=content_hash([source_identity(request), image.id if image else None])[:24],
        bin_folder=source.path,
        backend=target.backend,
        arch=target.arch,
        toolchain="prebuilt",
        commit=None,
        binary_sha256=source.sha256,
        run_env=run_env,
        library_folders=binaries.library_folders,
        image=image.id if image else None,
    )
