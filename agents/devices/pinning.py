"""From physical cards to the variables and device names that put llama.cpp on them."""

from collections.abc import Sequence

from agents.devices.reader import DeviceReader
from agents.devices.vulkan import ListDevices, vulkan_variables
from agents.protocol.builds import Build
from agents.system.errors import PaddockError
from agents.system.frozen import Frozen

_NAME_PREFIXES = {"cuda": "CUDA", "hip": "ROCm", "sycl": "SYCL", "vulkan": "Vulkan"}
_VENDORS = {"cpu": "cpu", "cuda": "nvidia", "hip": "amd", "sycl": "intel"}


class Pin(Frozen):
    env: dict[str, str]
    names: tuple[str, ...]
    """For `--device`, in the order of the cards. Empty on the CPU."""


def pin(readers: Sequence[DeviceReader], build: Build, list_devices: ListDevices) -> Pin:
    """Expose exactly these cards. `list_devices` runs `--list-devices` with further variables."""
    if build.backend == "vulkan":
        env = vulkan_variables(readers, build, list_devices)
    else:
        for reader in readers:
            if reader.traits.vendor != _VENDORS[build.backend]:
                raise PaddockError(
                    f"A {build.backend} build can't drive {reader.device.model}. Give the build "
                    f'"backend: {reader.device.backend}", or limit it to other devices with "only".'
                )
        if build.backend == "cpu":
            return Pin(env={}, names=())
        env = _native_variables(readers, build)
    prefix = _NAME_PREFIXES[build.backend]
    return Pin(env=env, names=tuple(f"{prefix}{n}" for n in range(len(readers))))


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
    if build.backend == "cuda":
        return {"CUDA_VISIBLE_DEVICES": ",".join(selectors)}
    if build.backend == "hip":
        return {"ROCR_VISIBLE_DEVICES": ",".join(selectors)}
    return {
        "ZE_ENABLE_PCI_ID_DEVICE_ORDER": "1",
        "ZE_AFFINITY_MASK": ",".join(selectors),
        "ONEAPI_DEVICE_SELECTOR": "level_zero:" + ",".join(map(str, range(len(readers)))),
        # Without it, llama.cpp takes all of the memory to be free.
        "ZES_ENABLE_SYSMAN": "1",
        # Without it, one buffer may not pass 4 GiB.
        "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS": "1",
    }
