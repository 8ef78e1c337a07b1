"""Every backend. A new one is an entry here, a reader in `devices` and a recipe in `builds`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal


@dataclass(frozen=True)
class BackendFacts:
    ggml_name: str
    """As in `--device CUDA0`. In lower case it is a selector too, and other tools' name for it."""
    vendor: str | None = None
    """Whose cards it drives, by the name of their reader's module. None: anyone's."""
    archs: str | None = None
    """The pattern of its architectures' names."""
    compiles_for_arch: bool = False
    pins: Mapping[str, str] = field(default_factory=dict)
    """Variables that expose some cards alone: `{cards}` by their selectors, `{ranks}` from 0."""
    reserved: str = ""
    """Variables that a spec may not set: they move the server off its card, or let it spill."""
    locates: tuple[str, ...] = ()
    """Variables that say where its toolchain is, and so reach a build from the user's shell."""
    driver_libraries: Mapping[str, str] = field(default_factory=dict)
    """What a trial loads that no toolchain brings, each with how to get it."""


_INTEL_FAMILIES = "dg1|dg2|acm|ats|pvc|bmg|tgl|rkl|adl|rpl|mtl|arl|lnl|ptl|wcl|nvl|cri|xe|intel"

BACKENDS = {
    "cpu": BackendFacts("CPU", "cpu", reserved="GGML_BACKEND_PATH"),
    "cuda": BackendFacts(
        "CUDA",
        "nvidia",
        archs=r"sm_\d{2,3}[af]?",
        compiles_for_arch=True,
        locates=("CUDA_HOME", "CUDA_PATH"),
        driver_libraries={"libcuda.so.1": "NVIDIA's whole driver (on Debian, libcuda1)"},
        pins={"CUDA_VISIBLE_DEVICES": "{cards}"},
        reserved="CUDA_DEVICE_ORDER CUDA_VISIBLE_DEVICES GGML_CUDA_DEVICES "
        "GGML_CUDA_ENABLE_UNIFIED_MEMORY",
    ),
    "hip": BackendFacts(
        "ROCm",
        "amd",
        archs=r"gfx[0-9a-f]{3,4}",
        compiles_for_arch=True,
        locates=("ROCM_PATH",),
        pins={"ROCR_VISIBLE_DEVICES": "{cards}"},
        reserved="GPU_DEVICE_ORDINAL HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES",
    ),
    "sycl": BackendFacts(
        "SYCL",
        "intel",
        archs=rf"sycl|({_INTEL_FAMILIES})[-_a-z0-9]*",
        driver_libraries={
            "libze_loader.so.1": "Level Zero's loader (libze1)",
            "libze_intel_gpu.so.1": "Intel's compute runtime (libze-intel-gpu1)",
        },
        pins={
            # Discrete cards then come first, whether or not the runtime knows the integrated GPU.
            "ZE_ENABLE_PCI_ID_DEVICE_ORDER": "0",
            "ZE_AFFINITY_MASK": "{cards}",
            "ONEAPI_DEVICE_SELECTOR": "level_zero:{ranks}",
            # Without it, llama.cpp takes all of the memory to be free.
            "ZES_ENABLE_SYSMAN": "1",
            # Without it, one buffer may not pass 4 GiB.
            "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS": "1",
        },
        reserved="GGML_SYCL_BMG_VRAM_CHECK GGML_SYCL_USM_SYSTEM ONEAPI_DEVICE_SELECTOR "
        "SYCL_DEVICE_FILTER ZE_AFFINITY_MASK ZE_ENABLE_PCI_ID_DEVICE_ORDER",
    ),
    # Its cards are found in its own list; see `devices.vulkan`.
    "vulkan": BackendFacts(
        "Vulkan",
        archs="vulkan",
        locates=("VULKAN_SDK",),
        driver_libraries={"libvulkan.so.1": "Vulkan's loader (libvulkan1)"},
        reserved="DRI_PRIME GGML_DISABLE_VULKAN GGML_VK_ALLOW_SYSMEM_FALLBACK "
        "GGML_VK_PREFER_HOST_MEMORY GGML_VK_VISIBLE_DEVICES MESA_VK_DEVICE_SELECT",
    ),
}

if TYPE_CHECKING:
    Backend = str
else:
    Backend = Literal[*BACKENDS]

GPU_BACKENDS = [name for name in BACKENDS if name != "cpu"]
BY_GGML_NAME = {facts.ggml_name.lower(): name for name, facts in BACKENDS.items()}
RESERVED_VARIABLES = frozenset(
    name for facts in BACKENDS.values() for name in facts.reserved.split()
)
