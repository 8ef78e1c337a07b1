"""Recipes against synthetic toolchains: scripts that answer as the vendors' programs do."""

import platform
import shutil

import pytest

from agents.builds.cache import build_options, ensure_build
from agents.builds.machine import Host
from agents.builds.options import Target, native_target, target_for
from agents.builds.pinning import pin_tree
from agents.builds.toolchains import check_toolchain, host_workshop, image_workshop
from agents.protocol.builds import BuildRequest, GitSource
from agents.protocol.devices import Device
from agents.protocol.host_settings import BuildSettings, ToolchainSettings
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, program, run, write

REQUEST = BuildRequest(source=GitSource(url="unused", commit="0" * 40))


def card(backend, arch):
    return Device(id="synthetic", host="h", model="Synthetic", backend=backend, arch=arch)


def cuda(root, cublas=True):
    answers = "--version) echo 'release 11.5, V11.5.119';; *) echo sm_50 sm_86;;"
    program(root / "bin/nvcc", f"case $1 in {answers} esac")
    write(root, {"lib64/libcublas.so": ""} if cublas else {})
    return BuildSettings(cuda=ToolchainSettings(root=str(root)))


def rocm(root, version="6.3.42134", kernels="gfx906"):
    answers = f"--version) echo {version};; -R) echo {root};; *) false;;"
    program(root / "bin/hipconfig", f"case $1 in {answers} esac")
    program(root / "llvm/bin/clang", "echo AMD clang version 18")
    library = f"lib/rocblas/library/TensileLibrary_lazy_{kernels}.dat"
    write(root, {"lib/cmake/hipblas/hipblas-config.cmake": "", library: ""})
    return BuildSettings(hip=ToolchainSettings(root=str(root)))


def oneapi(root, script="export MKLROOT=/mkl LD_LIBRARY_PATH=/oneapi/lib"):
    for name in ("icx", "icpx"):
        program(root / "bin" / name, 'exec cc "$@"')
    write(root, {"setvars.sh": f"[ $# = 0 ] || return 9\nPATH={root}/bin:$PATH\n{script}\n"})
    return BuildSettings(sycl=ToolchainSettings(root=str(root)))


def absent(backend):
    return lambda root: BuildSettings(**{backend: ToolchainSettings(root=str(root))})


@pytest.mark.parametrize(
    ("backend", "arch", "expected"),
    [
        ("cuda", "sm_89", {"GGML_CUDA": "ON", "CMAKE_CUDA_ARCHITECTURES": "89-real"}),
        ("hip", "gfx906", {"GGML_HIP": "ON", "GPU_TARGETS": "gfx906"}),
        ("sycl", "bmg-g31", {"GGML_SYCL": "ON"}),
        ("cpu", platform.machine(), {"CMAKE_BUILD_TYPE": "Release"}),
    ],
)
def test_a_card_gets_its_own_architecture_also_ahead_of_time(backend, arch, expected):
    target = target_for(card(backend, arch), REQUEST)

    assert target == native_target(arch) == Target(backend, arch)
    assert expected.items() <= build_options(REQUEST, target, BuildSettings()).items()


def test_a_backend_must_suit_the_card():
    def on_amd(backend):
        return target_for(card("hip", "gfx906"), REQUEST.model_copy(update={"backend": backend}))

    assert on_amd("vulkan") == Target("vulkan", "gfx906")
    assert on_amd("cpu") == Target("cpu", platform.machine())
    with pytest.raises(InputError, match="can't run on gfx906"):
        on_amd("cuda")
    with pytest.raises(InputError, match="sm_89"):
        native_target("sm89")


def test_a_sycl_build_made_ahead_serves_the_card_with_oneapis_environment(tmp_path):
    request = BuildRequest(source=pin_tree(write(tmp_path / "tree", FILES), Progress()))
    settings = oneapi(tmp_path / "oneapi")
    ahead = ensure_build(request, native_target("sycl"), settings, Progress())
    real = ensure_build(request, target_for(card("sycl", "bmg-g31"), request), settings, Progress())

    assert (real.key, real.arch, run(real)) == (ahead.key, "bmg-g31", ["one"])
    assert real.run_env == {"MKLROOT": "/mkl", "LD_LIBRARY_PATH": "/oneapi/lib"}


def test_hip_is_compiled_by_rocms_own_clang(tmp_path):
    toolchain = host_workshop(Target("hip", "gfx906"), rocm(tmp_path)).toolchain

    assert toolchain.options == {"CMAKE_HIP_COMPILER": f"{tmp_path}/llvm/bin/clang"}
    assert toolchain.build_env["HIP_PATH"] == str(tmp_path)


class Distribution(Host):
    """A synthetic ROCm under /usr, laid out as Debian's."""

    def which(self, program):
        return program if program.startswith("/") else f"/usr/bin/{program}"

    def find(self, folder, pattern):
        return [f"{folder}/{pattern}"]

    def output(self, *argv):
        return {"-R": "/usr", "-l": "/usr/lib/llvm-21/bin"}.get(argv[1], "6.4.43484")


@pytest.mark.parametrize("env", [{}, {"ROCM_PATH": "/usr"}])
def test_a_distributions_clang_is_left_to_find_its_device_libraries(env):
    workshop = image_workshop(Target("hip", "gfx906"), Distribution(env), {})

    assert workshop.toolchain.build_env["ROCM_PATH"] == ""
    assert workshop.toolchain.options["CMAKE_PREFIX_PATH"] == "/usr"
    assert workshop.run_env == {}


@pytest.mark.parametrize("on_path", [[], ["gcc"]])
def test_without_gcc_and_gxx_rocms_clang_compiles_it_all(tmp_path, on_path):
    rocm(tmp_path)
    shutil.copy(tmp_path / "llvm/bin/clang", tmp_path / "llvm/bin/clang++")
    write(tmp_path, {"llvm/lib/libomp.so": ""})
    for name in on_path:
        program(tmp_path / "bin" / name, "echo Synthetic GCC 99")
    image = Host({"PATH": f"{tmp_path}/bin", "ROCM_PATH": str(tmp_path)})
    workshop = image_workshop(Target("hip", "gfx906"), image, {})

    assert workshop.toolchain.cc == f"{tmp_path}/llvm/bin/clang"
    assert workshop.toolchain.cxx == f"{tmp_path}/llvm/bin/clang++"
    assert workshop.run_env == {"LD_LIBRARY_PATH": f"{tmp_path}/lib:{tmp_path}/llvm/lib"}


@pytest.mark.parametrize("name", ["GPU_TARGETS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"])
def test_rocblas_is_asked_for_the_architecture_that_a_spec_builds_for(tmp_path, name):
    target, settings = Target("hip", "gfx1032"), rocm(tmp_path, kernels="gfx1030")
    image = Host({"PATH": "/usr/bin:/bin", "ROCM_PATH": str(tmp_path)})

    assert image_workshop(target, image, {name: "gfx1030"})
    assert host_workshop(target, settings, {name: "gfx1030"})
    with pytest.raises(PaddockError, match="no kernels for gfx906"):
        image_workshop(target, image, {name: "gfx1030;gfx906:xnack-"})


@pytest.mark.parametrize("name", ["GPU_TARGETS", "AMDGPU_TARGETS"])
def test_a_specs_targets_win_under_either_name(name):
    host = BuildSettings(hip=ToolchainSettings(cmake={"GPU_TARGETS": "gfx900"}))
    request = REQUEST.model_copy(update={"cmake": {name: "gfx1030"}})
    options = build_options(request, Target("hip", "gfx1032"), host)

    assert options["GPU_TARGETS"] == options["AMDGPU_TARGETS"] == "gfx1030"


def test_an_old_nvcc_may_compile_ptx_for_a_card_that_it_does_not_know(tmp_path):
    assert host_workshop(
        Target("cuda", "sm_89"), cuda(tmp_path), {"CMAKE_CUDA_ARCHITECTURES": "86"}
    )


def test_a_fit_toolchain_is_described_and_its_libraries_reach_the_trials(tmp_path):
    target, settings = Target("cuda", "sm_86"), cuda(tmp_path)

    assert check_toolchain(target, settings).startswith("nvcc 11.5.119; ")
    assert host_workshop(target, settings).run_env == {"LD_LIBRARY_PATH": f"{tmp_path}/lib64"}


@pytest.mark.parametrize(
    ("arch", "install", "advice"),
    [
        ("sm_89", absent("cuda"), "Install the CUDA toolkit"),
        ("sm_89", cuda, "11.5.119 can't compile for sm_89.*a newer"),
        ("sm_35", cuda, "an older"),
        ("sm_86", lambda root: cuda(root, cublas=False), "libcublas-dev"),
        ("gfx906", absent("hip"), "Install ROCm"),
        ("gfx906", lambda root: rocm(root, version="5.2.21153"), "too old"),
        ("gfx906", lambda root: rocm(root, "6.4.1", "gfx908"), "no kernels for gfx906.*ROCm 6.3"),
        ("sycl", absent("sycl"), "setvars.sh does not exist"),
        ("sycl", lambda root: oneapi(root, script=":"), "oneMKL"),
        ("sycl", lambda root: oneapi(root, script="echo no licence; return 3"), "no licence"),
        ("vulkan", absent("vulkan"), "glslc"),
    ],
)
def test_an_unfit_toolchain_says_what_to_install(tmp_path, arch, install, advice):
    with pytest.raises(PaddockError, match=advice):
        check_toolchain(native_target(arch), install(tmp_path))


def test_a_host_without_a_compiler_is_told_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(PaddockError, match="build-essential"):
        check_toolchain(native_target("cpu"), BuildSettings())


def test_an_option_can_not_smuggle_in_another_backend():
    request = REQUEST.model_copy(update={"cmake": {"GGML_VULKAN": "ON"}})
    with pytest.raises(InputError, match='Choose the backend with "backend:"'):
        ensure_build(request, Target("hip", "gfx906"), BuildSettings(), Progress())


def test_a_cache_folder_may_have_a_space_in_its_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PADDOCK_CACHE", str(tmp_path / "my cache"))
    request = BuildRequest(source=pin_tree(write(tmp_path / "tree", FILES), Progress()))
    assert run(ensure_build(request, native_target("cpu"), BuildSettings(), Progress())) == ["one"]


def test_the_cpus_root_names_a_compiler_and_one_without_is_pointed_out(tmp_path):
    settings = BuildSettings(cpu=ToolchainSettings(root=str(tmp_path)))
    target = native_target("cpu")
    assert (
        host_workshop(target, settings).toolchain
        == host_workshop(target, BuildSettings()).toolchain
    )
    assert "builds.cpu.root is not used" in check_toolchain(target, settings)

    for name in ("gcc", "g++"):
        program(tmp_path / "bin" / name, "echo Synthetic GCC 99")
    workshop = host_workshop(target, settings)
    assert workshop.toolchain.cxx == str(tmp_path / "bin/g++")
    assert workshop.run_env["LD_LIBRARY_PATH"].startswith(f"{tmp_path}/lib64")
    assert "not used" not in check_toolchain(target, settings)
