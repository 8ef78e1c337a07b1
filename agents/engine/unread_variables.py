"""Variables that a build can't be reading, because it does not hold their names."""

from collections.abc import Collection, Iterator
from pathlib import Path

from agents.builds.request import Build
from agents.models.libllama import build_holds_text

# Read by drivers, runtimes and the C library, which are no part of a build.
_OF_OTHERS = (
    *("OMP_", "GOMP_", "KMP_", "MKL_", "OPENBLAS_", "BLIS_", "DNNL_", "ONEDNN_"),
    *("CUDA_", "CUBLAS", "NCCL_", "NVIDIA_", "__GL_", "__NV_"),
    *("HIP", "HSA_", "ROC", "RCCL_", "AMD_", "GPU_", "TENSILE_"),
    *("SYCL_", "ONEAPI_", "UR_", "ZE_", "ZES_", "IGC_", "NEO"),
    *("VK_", "MESA_", "RADV_", "ACO_", "ANV_", "INTEL_", "NVK_", "LP_"),
    *("LD_", "MALLOC_", "GLIBC_", "LC_", "XDG_", "LANG", "PATH", "HOME", "TMPDIR", "TZ"),
)


def unread_variables(names: Collection[str], build: Build) -> Iterator[str]:
    # A preloaded library may read any of them.
    if "LD_PRELOAD" in names:
        return
    folders = [Path(folder) for folder in (build.bin_folder, *build.library_folders)]
    for name in names:
        if name.startswith(_OF_OTHERS):
            continue
        if build_holds_text(folders, name.encode() + b"\0") is False:
            yield (
                f"env {name}: that name appears nowhere in the build, so its value changes "
                "nothing unless a driver reads it"
            )
