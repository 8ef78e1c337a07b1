"""A user's own binaries as a build. They run in place until they change, then from their copy."""

from agents.builds.bin_copies import in_place, kept_copy
from agents.builds.environment import for_trials
from agents.builds.images import Image
from agents.builds.options import Target
from agents.builds.toolchains import script_environment
from agents.protocol.builds import BinSource, Build, BuildRequest, source_identity
from agents.protocol.host_settings import BuildSettings
from agents.system.errors import Gone, InputError
from agents.system.frozen import content_hash
from agents.system.progress import Progress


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
    binaries = in_place(source, progress) or kept_copy(source, progress)
    if binaries is None:
        raise Gone(
            f"The binaries in {source.path} have changed or gone since they were submitted, and "
            "no copy of them was kept. Restore them, or submit the spec again."
        )
    run_env = {} if image else for_trials(script_environment(target, settings))
    if binaries.library_path:
        rest = (image.env if image else run_env).get("LD_LIBRARY_PATH")
        run_env["LD_LIBRARY_PATH"] = ":".join(filter(None, [binaries.library_path, rest]))
    return Build(
        key=content_hash([source_identity(request), image.id if image else None])[:24],
        bin_folder=str(binaries.folder),
        backend=target.backend,
        arch=target.arch,
        toolchain="prebuilt",
        commit=None,
        binary_sha256=source.sha256,
        run_env=run_env,
        library_folders=binaries.library_folders,
        image=image.id if image else None,
    )
