"""Everything that can be known about a config before a model is loaded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agents.builds.bin_copies import original_of, strays
from agents.builds.binaries import FITTER
from agents.builds.cache import ensure_build
from agents.builds.containers import server_command
from agents.builds.options import target_for
from agents.devices.pinning import Pin, pin
from agents.engine.changed_settings import capped_settings, clamped_settings
from agents.engine.dialect import Dialect
from agents.engine.environment import server_environment, unread_variables
from agents.engine.fitter import Fitter
from agents.engine.header_checks import too_few_cards
from agents.engine.server import ask_binary
from agents.engine.thought_budget import unsent_message
from agents.models.fetch import ensure_model
from agents.models.header import header_of
from agents.models.libllama import build_holds_text
from agents.protocol.builds import Build
from agents.protocol.config import Config, Prepared
from agents.protocol.devices import Device
from agents.protocol.flags import files_named
from agents.system.errors import Gone, PaddockError
from agents.system.hashing import file_sha256
from agents.system.progress import Progress
from agents.trial.hardware import Hardware

# By content hash, so never stale: a round asks the same questions before every trial.
_dialects: dict[str, Dialect] = {}
_bench_helps: dict[str, str] = {}
_fitter_dialects: dict[str, Dialect] = {}
_faithful_copies: set[str] = set()


@dataclass(frozen=True)
class Ready:
    prepared: Prepared
    dialect: Dialect
    pin: Pin
    bench_help: Callable[[], str]
    """Asked only of a build whose llama-bench is wanted."""
    fitter: Callable[[], Fitter] | None = None
    notes: tuple[str, ...] = ()
    """What each of the config's attempts should say about it."""


def find_parts(config: Config, hardware: Hardware, progress: Progress) -> Prepared:
    """Build and fetch what is missing. Raises PaddockError with why the config can't run."""
    if why := too_few_cards(config, hardware.devices):
        raise PaddockError(why)
    # Models first: a wrong name should not wait behind a compile.
    model = ensure_model(config.model, progress, search=hardware.host.model_folders)
    draft = config.draft and ensure_model(
        config.draft, progress, search=hardware.host.model_folders
    )
    target = target_for(hardware.devices[0], config.build)
    build = ensure_build(config.build, target, hardware.host.builds, progress)
    return Prepared(
        build=build, model=model, draft=draft, file_sha256=_hash_files(config, progress)
    )


def make_ready(
    config: Config, hardware: Hardware, progress: Progress, prepared: Prepared | None = None
) -> Ready:
    """Find its parts, unless they are given, and ask the build what it can do."""
    prepared = prepared or find_parts(config, hardware, progress)
    build = prepared.build
    if original_of(Path(build.bin_folder).resolve()) and build.bin_folder not in _faithful_copies:
        _check_copy(build, hardware, progress)
        _faithful_copies.add(build.bin_folder)
    if build.binary_sha256 not in _dialects:
        help_text = _ask(build, "llama-server", "--help", {}, (), hardware, progress)
        _dialects[build.binary_sha256] = Dialect.from_help(help_text)

    def list_devices(env: Mapping[str, str]) -> str:
        return _ask(
            build, "llama-server", "--list-devices", env, hardware.devices, hardware, progress
        )

    def bench_help() -> str:
        if not (Path(build.bin_folder) / "llama-bench").is_file():
            raise PaddockError(
                f"{build.bin_folder} holds no llama-bench. Put it beside llama-server, or give "
                "the llama_bench workload `configs:` of another build."
            )
        if build.binary_sha256 not in _bench_helps:
            text = _ask(build, "llama-bench", "--help", {}, (), hardware, progress)
            _bench_helps[build.binary_sha256] = text
        return _bench_helps[build.binary_sha256]

    try:
        pinned = pin(hardware.readers[: config.cards], build, list_devices)
    except PaddockError:
        _check_has_vulkan(build)
        raise

    def ask_fitter(arguments: Sequence[str]) -> str:
        argv = [str(Path(build.bin_folder) / FITTER), *arguments]
        env = server_environment(build, config.env, pinned.env)
        devices, builds = hardware.devices[: config.cards], hardware.host.builds
        with server_command(build, argv, env, devices, mounts, builds) as launch:
            return ask_binary(launch.argv, launch.env, progress)

    def fitter() -> Fitter:
        if build.binary_sha256 not in _fitter_dialects:
            _fitter_dialects[build.binary_sha256] = Dialect.from_help(ask_fitter(["--help"]))
        return Fitter(_fitter_dialects[build.binary_sha256], ask_fitter)

    model = header_of(prepared.model)
    mounts = [*model.shards, *map(Path, prepared.file_sha256)]
    drafter = header_of(prepared.draft) if prepared.draft else None
    prepared = prepared.model_copy(update={"clamped": tuple(clamped_settings(config, drafter))})
    notes = (
        *(sentence.partition(". ")[0] for sentence in prepared.clamped),
        *capped_settings(config, model, drafter),
        *unsent_message(config),
        *unread_variables(config.env, build),
    )
    own_fitter = fitter if (Path(build.bin_folder) / FITTER).is_file() else None
    return Ready(prepared, _dialects[build.binary_sha256], pinned, bench_help, own_fitter, notes)


def _check_has_vulkan(build: Build) -> None:
    """A build without the backend lists no device, just as one without a driver does."""
    folders = [Path(folder) for folder in (build.bin_folder, *build.library_folders)]
    can_tell = build.backend == "vulkan" and not build.image
    if can_tell and build_holds_text(folders, b"GGML_VK_VISIBLE_DEVICES") is False:
        raise PaddockError(
            f'The build in {build.bin_folder} has no Vulkan backend. Remove "backend: vulkan", or '
            "use one that was compiled with GGML_VULKAN=ON."
        ) from None


def _check_copy(build: Build, hardware: Hardware, progress: Progress) -> None:
    """Only the loader can say for certain that none of a rebuild's libraries gets in."""
    log = _ask(build, "llama-server", "--help", {"LD_DEBUG": "files"}, (), hardware, progress)
    if found := strays(log, Path(build.bin_folder)):
        raise Gone(
            f"Its binaries have changed, and the copy of them in {build.bin_folder} would load "
            f"{found[0]}, which is no part of it. Restore them, or submit the spec again."
        )


def _hash_files(config: Config, progress: Progress) -> dict[str, str]:
    hashes = {}
    for path in files_named(config.flags):
        try:
            hashes[path] = file_sha256(Path(path), progress)
        except OSError as error:
            raise Gone(f"A flag names {path}: {error.strerror}.") from None
        if config.file_sha256.get(path, hashes[path]) != hashes[path]:
            raise Gone(
                f"{path} has changed since this config was first prepared. Put it back, or "
                "submit the spec again."
            )
    return hashes


def _ask(
    build: Build,
    program: str,
    flag: str,
    env: Mapping[str, str],
    devices: Sequence[Device],
    hardware: Hardware,
    progress: Progress,
) -> str:
    argv = [str(Path(build.bin_folder) / program), flag]
    full_env = server_environment(build, env)
    with server_command(build, argv, full_env, devices, (), hardware.host.builds) as launch:
        return ask_binary(launch.argv, launch.env, progress)
