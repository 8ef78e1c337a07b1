"""From physical cards to the variables and device names that put llama.cpp on them."""

from collections.abc import Sequence

from agents.devices.reader import DeviceReader
from agents.devices.vulkan import ListDevices, vulkan_variables
from agents.protocol.backends import BACKENDS
from agents.protocol.builds import Build
from agents.system.errors import PaddockError
from agents.system.frozen import Frozen


class Pin(Frozen):
    env: dict[str, str]
    names: tuple[str, ...]
    """For `--device`, in the order of the cards. Empty on the CPU."""


def pin(readers: Sequence[DeviceReader], build: Build, list_devices: ListDevices) -> Pin:
    """Expose exactly these cards. `list_devices` runs `--list-devices` with further variables."""
    facts = BACKENDS[build.backend]
    if build.backend == "vulkan":
        env = vulkan_variables(readers, build, list_devices)
    else:
        for reader in readers:
            if reader.traits.vendor != facts.vendor:
                raise PaddockError(
                    f"A {build.backend} build can't drive {reader.device.model}. Give the build "
                    f'"backend: {reader.device.backend}", or limit it to other devices with "only".'
                )
        if build.backend == "cpu":
            return Pin(env={}, names=())
        env = _native_variables(readers, build)
    return Pin(env=env, names=tuple(f"{facts.ggml_name}{n}" for n in range(len(readers))))


def _native_variables(readers: Sequence[DeviceReader], build: Build) -> dict[str, str]:
    selectors = []
    for reader in readers:
        if reader.traits.selector is None:
            raise PaddockError(
                f"The {build.backend} runtime can't reach {reader.device.model} "
                f'({reader.device.id}). Add this user to the group "render" and log in again; in a '
                "container, pass /dev/dri and, for AMD, /dev/kfd."
            )
        selectors.append(reader.traits.selector)
    filled = {"cards": ",".join(selectors), "ranks": ",".join(map(str, range(len(readers))))}
    return {name: value.format(**filled) for name, value in BACKENDS[build.backend].pins.items()}
