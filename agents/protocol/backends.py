"""Every backend."""

from typing import Literal

Backend = Literal["cpu", "cuda", "hip", "sycl", "vulkan"]
RESERVED_VARIABLES = frozenset(
    {
        "CUDA_DEVICE_ORDER",
        "CUDA_VISIBLE_DEVICES",
        "DRI_PRIME",
        "GGML_BACKEND_PATH",
        "GGML_CUDA_DEVICES",
        "GGML_CUDA_ENABLE_UNIFIED_MEMORY",
        "GGML_DISABLE_VULKAN",
        "GGML_SYCL_BMG_VRAM_CHECK",
        "GGML_SYCL_USM_SYSTEM",
        "GGML_VK_ALLOW_SYSMEM_FALLBACK",
        "GGML_VK_PREFER_HOST_MEMORY",
        "GGML_VK_VISIBLE_DEVICES",
        "GPU_DEVICE_ORDINAL",
        "HIP_VISIBLE_DEVICES",
        "MESA_VK_DEVICE_SELECT",
        "ONEAPI_DEVICE_SELECTOR",
        "ROCR_VISIBLE_DEVICES",
        "SYCL_DEVICE_FILTER",
        "ZE_AFFINITY_MASK",
        "ZE_ENABLE_PCI_ID_DEVICE_ORDER",
    }
)
