"""The recipes against real llama.cpp and real vendor compilers. No card is needed.

PADDOCK_TEST_TOOLCHAINS names a JSON file that holds the `builds` section of a host's settings.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from agents.builds.cache import build_options
from agents.builds.checkouts import check_out, fetch_source
from agents.builds.compiling import Compilation
from agents.builds.options import native_target
from agents.builds.toolchains import host_workshop
from agents.protocol.builds import BuildRequest, PypiSource
from agents.protocol.host_settings import BuildSettings
from agents.system.progress import Progress
from tests.conftest import USERS_CACHE

SETTINGS_FILE = os.environ.get("PADDOCK_TEST_TOOLCHAINS")
REQUEST = BuildRequest(
    source=PypiSource(
        project="llama-cpp-python",
        version="0.3.38",
        sha256="0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f",
    )
)

pytestmark = [
    pytest.mark.opt_in,
    pytest.mark.skipif(not SETTINGS_FILE, reason="PADDOCK_TEST_TOOLCHAINS is not set"),
]


@pytest.fixture
def configured(tmp_path, monkeypatch):
    def configure(arch):
        settings = BuildSettings.model_validate_json(Path(SETTINGS_FILE).read_text())
        target = native_target(arch)
        workshop = host_workshop(target, settings)
        with monkeypatch.context() as shared:
            shared.setenv("PADDOCK_CACHE", str(USERS_CACHE))
            fetch_source(REQUEST.source, Progress())
            commit = check_out(REQUEST, tmp_path / "work" / "src", Progress())
        compilation = Compilation(tmp_path / "work", target, workshop, settings, Progress())
        compilation.configure(build_options(REQUEST, target, settings), commit)
        print(workshop.description, workshop.run_env)
        return compilation

    return configure


def test_cuda_compiles_machine_code_for_sm_89_and_nothing_else(configured):
    compilation = configured("sm_89")
    name = "ggml/src/ggml-cuda/CMakeFiles/ggml-cuda.dir/scale.cu.o"
    compilation.compile([name])

    nvcc = Path(compilation.workshop.toolchain.options["CMAKE_CUDA_COMPILER"])
    dump = [nvcc.with_name("cuobjdump"), compilation.folder / "build" / name]
    cubins = subprocess.check_output([*dump, "-lelf"], text=True).strip().splitlines()
    assert cubins
    assert all(line.endswith("sm_89.cubin") for line in cubins)
    assert "PTX file " not in subprocess.check_output([*dump, "-lptx"], text=True)


def test_hip_compiles_machine_code_for_gfx906_and_nothing_else(configured):
    compilation = configured("gfx906")
    name = "ggml/src/ggml-hip/CMakeFiles/ggml-hip.dir/__/ggml-cuda/scale.cu.o"
    compilation.compile([name])

    content = (compilation.folder / "build" / name).read_bytes()
    assert set(re.findall(rb"amdgcn-amd-amdhsa--(gfx[0-9a-f]+)", content)) == {b"gfx906"}


def test_sycl_compiles_spir_v_for_an_intel_card(configured):
    compilation = configured("bmg-g31")
    name = "ggml/src/ggml-sycl/CMakeFiles/ggml-sycl.dir/softmax.cpp.o"
    compilation.compile([name])

    sections = subprocess.check_output(["readelf", "-SW", compilation.folder / "build" / name])
    devices = [word for word in sections.split() if b"OFFLOAD_BUNDLE__sycl" in word]
    assert devices
    assert all(b"sycl-spir64-" in word for word in devices)


def test_vulkan_configures_with_its_backend(configured):
    compilation = configured("vulkan")

    assert "Including Vulkan backend" in compilation.log.read_text()
    assert "libggml-vulkan.so" in (compilation.folder / "build" / "build.ninja").read_text()
