"""The server's environment, built from nothing: what is recorded is all that it got."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from agents.devices.driver_libraries import driver_folders
from agents.models.libllama import build_holds_text
from agents.protocol.builds import Build
from agents.system import folders

# Read by drivers, runtimes and the C library, which are no part of a build.
_OF_OTHERS = (
    *("OMP_", "GOMP_", "KMP_", "MKL_", "OPENBLAS_", "BLIS_", "DNNL_", "ONEDNN_"),
    *("CUDA_", "CUBLAS", "NCCL_", "NVIDIA_", "__GL_", "__NV_"),
    *("HIP", "HSA_", "ROC", "RCCL_", "AMD_", "GPU_", "TENSILE_"),
    *("SYCL_", "ONEAPI_", "UR_", "ZE_", "ZES_", "IGC_", "NEO"),
    *("VK_", "MESA_", "RADV_", "ACO_", "ANV_", "INTEL_", "NVK_", "LP_"),
    *("LD_", "MALLOC_", "GLIBC_", "LC_", "XDG_", "LANG", "PATH", "HOME", "TMPDIR", "TZ"),
)


def server_environment(build: Build, *additions: Mapping[str, str]) -> dict[str, str]:
    # A home of its own has no llama.cpp config.ini, yet keeps the drivers' shader caches.
    home = folders.cache() / "server-home"
    home.mkdir(parents=True, exist_ok=True)
    # Of LD_LIBRARY_PATH only the driver is inherited: the rest might hold another libllama.
    env = {"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8", **build.run_env}
    env |= {"HOME": str(home), "XDG_CONFIG_HOME": str(home / ".config")}
    for addition in additions:
        env |= addition
    return env | library_path(build, *additions)


def library_path(build: Build, *additions: Mapping[str, str]) -> dict[str, str]:
    """A path outranks the binary's own, so the libraries that were hashed go in front of it."""
    paths = [source.get("LD_LIBRARY_PATH", "") for source in (*additions, build.run_env)]
    if build.image is None:
        paths += driver_folders(build.backend)
    listed = (folder for path in (*build.library_folders, *paths) for folder in path.split(":"))
    return {"LD_LIBRARY_PATH": ":".join(filter(None, dict.fromkeys(listed)))} if any(paths) else {}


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
