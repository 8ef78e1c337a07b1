"""Runs a build's programs for a trial: as they are, or in the build's image."""

import functools
import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from agents.builds.container_engine import Engine, find_engine, mount
from agents.builds.images import Image
from agents.builds.machine import Launch
from agents.builds.recipes import RECIPES
from agents.protocol.builds import Build
from agents.protocol.devices import Device
from agents.protocol.host_settings import BuildSettings
from agents.system import folders
from agents.system.errors import InputError

__all__ = ["Launch", "server_command"]

# Of an image's variables, only those that say where its drivers and their data lie reach a trial.
# Any other could change the server's work without showing in its config.
_LOCATES = re.compile(
    r"PATH|\w+ROOT|(CUDA|ROCM|HIP)_(HOME|PATH)|\w+_TENSILE_LIBPATH|"
    r"OCL_ICD_(FILENAMES|VENDORS)|VK_(ICD_FILENAMES|DRIVER_FILES)"
)


def server_command(
    build: Build,
    argv: Sequence[str],
    env: Mapping[str, str],
    devices: Sequence[Device],
    mounts: Sequence[Path],
    settings: BuildSettings,
) -> AbstractContextManager[Launch]:
    """`env` is the server's whole environment, and `mounts` are the files that it reads."""
    if build.image is None:
        return nullcontext(Launch(argv, env))
    engine = find_engine(settings, build.image)
    binaries = Path(build.bin_folder)
    libraries = binaries.parent / "lib"
    # A system's own libraries must not be laid over the image's.
    private = libraries.is_dir() and binaries.parent not in (Path("/"), Path("/usr"))
    paths = [binaries, *([libraries] if private else []), *(path.absolute() for path in mounts)]
    # A model in a hub's cache is a link to a file in another folder.
    targets = [link.resolve() for path in paths if path.is_dir() for link in path.glob("*.gguf")]
    hidden = [each for each in targets if each.exists() and each.parent not in paths]
    flags = ["--network=host", *map(mount, dict.fromkeys(paths + hidden))]
    # The drivers keep their compiled kernels in the server's home, as they do outside.
    home = Path(env.get("HOME", "/"))
    if home.is_relative_to(folders.cache()) and ".." not in home.parts:
        flags.append(mount(home, writable=True))
    flags += _device_flags(engine, build, devices)
    inside = {name: value for name, value in env.items() if name not in ("PATH", "TMPDIR")}
    own = _variables_of(engine, build.image)
    if path := own.get("LD_LIBRARY_PATH"):
        # It outranks the binary's own path, so the libraries that were hashed go in front of it.
        inside.setdefault("LD_LIBRARY_PATH", ":".join([*build.library_folders, path]))
    unwanted = [name for name in own if name not in inside and not _LOCATES.fullmatch(name)]
    return engine.container(build.image, _without(unwanted, argv), inside, flags)


@functools.cache
def _variables_of(engine: Engine, image_id: str) -> Mapping[str, str]:
    return Image(engine, image_id).env


def _without(variables: Sequence[str], argv: Sequence[str]) -> Sequence[str]:
    """docker and podman have no common way to unset a variable. `env` keeps the pid."""
    if not variables:
        return argv
    if "=" in argv[0]:
        raise InputError(f'{argv[0]} can\'t be started in a container: its name holds a "=".')
    return ["env", *(f"--unset={name}" for name in variables), *argv]


def _device_flags(engine: Engine, build: Build, devices: Sequence[Device]) -> list[str]:
    """All of a vendor's cards, so that pinning by the environment means what it does outside.

    They are given even with no device assigned: without its driver a CUDA build can't start.
    """
    through_vulkan = build.backend == "vulkan"
    natives = sorted({device.backend for device in devices}) if through_vulkan else [build.backend]
    return [
        flag for name in natives for flag in RECIPES[name].container_flags(engine, through_vulkan)
    ]
