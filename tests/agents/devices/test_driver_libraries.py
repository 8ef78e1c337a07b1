"""The real loader, with synthetic drivers: empty libraries under names that no host has."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from agents.builds.binaries import linked
from agents.devices.driver_libraries import driver_folders
from agents.devices.reader import Discovery
from agents.engine.environment import server_environment
from agents.protocol.backends import BACKENDS
from agents.protocol.host_settings import BuildSettings, HostSettings, ToolchainSettings
from agents.service import doctor
from tests.agents.devices.test_pinning import build
from tests.support.synthetic_cards import SyntheticCard


@pytest.fixture(autouse=True)
def renamed(monkeypatch):
    """So that these tests pass on a host that has a driver."""
    for backend, facts in BACKENDS.items():
        names = {f"synthetic-{name}": fix for name, fix in facts.driver_libraries.items()}
        monkeypatch.setitem(BACKENDS, backend, replace(facts, driver_libraries=names))


def library(folder, name, *needs):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"synthetic-{name}"
    options = ["-shared", f"-Wl,-soname,{path.name},--no-as-needed", "-o", path]
    subprocess.run(["cc", *options, *needs, "-xc", "/dev/null"], check=True)
    return path


def doctors_word(monkeypatch, arch, **builds):
    monkeypatch.setattr(doctor, "discover", lambda name: Discovery((SyntheticCard(arch),)))
    host = HostSettings(builds=BuildSettings(**builds))
    return doctor.host_report(host, with_toolchains=True).devices[0].driver_libraries


def test_a_server_finds_the_shells_driver_and_none_of_its_other_folders(tmp_path, monkeypatch):
    driver = library(tmp_path / "nvidia/lib64", "libcuda.so.1")
    library(tmp_path / "cuda/stubs", "libcuda.so.1")
    library(tmp_path / "other-build", "libllama.so")
    source = "int main(void) { return 0; }"
    command = ["cc", "-o", tmp_path / "server", "-Wl,--no-as-needed", driver, "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    shells = [tmp_path / "other-build", tmp_path / "cuda/stubs", "", driver.parent]
    monkeypatch.setenv("LD_LIBRARY_PATH", ":".join(map(str, shells)))
    cuda = build("cuda").model_copy(update={"library_folders": ("/own",)})

    env = server_environment(cuda)
    assert env["LD_LIBRARY_PATH"] == f"/own:{driver.parent}"
    assert subprocess.run([tmp_path / "server"], env=env).returncode == 0
    assert server_environment(build("vulkan"))["LD_LIBRARY_PATH"] == str(driver.parent)
    for other in (build("cpu"), cuda.model_copy(update={"image": "sha256:first"})):
        assert "LD_LIBRARY_PATH" not in server_environment(other)
    assert doctors_word(monkeypatch, "sm_89") == doctor.Check(works=True, detail=str(driver))


def test_a_folder_that_the_loader_searches_anyway_is_not_moved_to_the_front(monkeypatch):
    libc = linked(Path("/bin/sh"), None)["libc.so.6"]
    monkeypatch.setitem(
        BACKENDS, "cuda", replace(BACKENDS["cuda"], driver_libraries={libc.name: ""})
    )
    monkeypatch.setenv("LD_LIBRARY_PATH", str(libc.parent))
    assert driver_folders("cuda") == []


def test_doctor_names_what_a_trial_would_not_find(tmp_path, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert "libcuda.so.1. Install NVIDIA's" in doctors_word(monkeypatch, "sm_89").detail
    assert doctors_word(monkeypatch, "gfx906") is None

    library(tmp_path, "libze_loader.so.1")
    assert "libze-intel-gpu1" in doctors_word(monkeypatch, "bmg-g31").detail
    library(tmp_path, "libze_intel_gpu.so.1", library(tmp_path / "off", "libigdgmm.so.12"))
    check = doctors_word(monkeypatch, "bmg-g31")
    assert not check.works and "needs synthetic-libigdgmm.so.12" in check.detail


def test_doctor_takes_no_stub_for_a_driver(tmp_path, monkeypatch):
    stub = library(tmp_path / "stubs", "libcuda.so.1")
    (tmp_path / "env.sh").write_text(f"export LD_LIBRARY_PATH={stub.parent}")
    check = doctors_word(monkeypatch, "sm_89", cuda=ToolchainSettings(script=f"{tmp_path}/env.sh"))
    assert not check.works and "stub" in check.detail
