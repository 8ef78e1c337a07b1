"""Command lines and lifetimes, against a stand-in engine. No real container runs here."""

import multiprocessing
import shutil
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from agents.builds.containers import server_command
from agents.builds.images import find_image
from agents.builds.pinning import pin_tree
from agents.engine.server import Server
from agents.protocol.builds import Build
from agents.protocol.devices import Device
from agents.protocol.host_settings import BuildSettings, Timeouts
from agents.system.children import supervised
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, build, run, write
from tests.support.lab import eventually, is_gone


def engine(tmp_path, name="docker"):
    shutil.copy(Path(__file__).with_name("stand_in_engine.sh"), tmp_path / name)
    return BuildSettings(container_engine=str(tmp_path / name))


def built(backend="cpu", image="sha256:first"):
    known = {"key": "k", "arch": "a", "toolchain": "t", "commit": None, "binary_sha256": "0"}
    return Build(bin_folder="/synthetic/bin", backend=backend, image=image, **known)


def ends_soon(process):
    return eventually(lambda: is_gone(process))


def serve(settings, then):
    with (
        server_command(built(), ["sleep", "300"], {}, (), (), settings) as launch,
        supervised(launch.argv, env=launch.env, output=subprocess.DEVNULL) as client,
    ):
        server_pid = launch.server_pid(client.pid)
        assert server_pid not in (None, client.pid)
        return then(server_pid)


def test_without_an_image_the_command_is_unchanged():
    with server_command(built(image=None), ["a"], {"B": "c"}, (), (), BuildSettings()) as launch:
        assert (launch.argv, launch.env, launch.server_pid(42)) == (["a"], {"B": "c"}, 42)


@pytest.mark.parametrize(
    ("name", "backend", "card", "expected"),
    [
        ("docker", "cpu", None, set()),
        ("docker", "cuda", None, {"--gpus=all"}),
        ("podman", "cuda", "cuda", {"--device=nvidia.com/gpu=all"}),
        ("docker", "hip", "hip", {"--device=/dev/kfd", "--device=/dev/dri"}),
        ("podman", "sycl", "sycl", {"--device=/dev/dri"}),
        ("docker", "vulkan", "hip", {"--device=/dev/dri"}),
        ("docker", "vulkan", "cuda", {"--gpus=all"}),
    ],
)
def test_each_vendor_gets_its_device_flags(tmp_path, name, backend, card, expected):
    cards = [Device(id="s", host="h", model="Synthetic", backend=card, arch="a")] if card else []
    argv, models = ["/synthetic/bin/llama-server", "--port", "0"], [Path("/synthetic/m.gguf")]
    with server_command(built(backend), argv, {}, cards, models, engine(tmp_path, name)) as launch:
        assert {flag for flag in launch.argv if flag.startswith(("--gpus", "--device"))} == expected
        assert {"--rm", "--network=host"} <= set(launch.argv)
        assert "--volume=/synthetic/m.gguf:/synthetic/m.gguf:ro" in launch.argv
        assert launch.argv[-4:] == [f"--entrypoint={argv[0]}", "sha256:first", "--port", "0"]


@pytest.mark.parametrize("holders", [["docker"], ["podman"], ["podman", "docker"]])
def test_with_both_engines_the_one_that_has_the_image_is_used(tmp_path, monkeypatch, holders):
    for name in ("podman", "docker"):
        (tmp_path / name).mkdir()
        engine(tmp_path / name, name)
    for tool in ("cat", "env", "rm", "setsid"):  # So that PATH need hold no real engine.
        (tmp_path / "podman" / tool).symlink_to(shutil.which(tool))
    for name in holders:
        (tmp_path / name / "image").write_text("sha256:first")
    monkeypatch.setenv("PATH", f"{tmp_path}/podman:{tmp_path}/docker")
    expected = str(tmp_path / holders[0] / holders[0])

    assert find_image("paddock-sycl", BuildSettings(), Progress()).engine.program == expected
    with server_command(built(), ["true"], {}, (), (), BuildSettings()) as launch:
        assert launch.argv[0] == expected


def test_the_environment_reaches_the_server_and_not_the_engine(tmp_path):
    env = {"LLAMA_API_KEY": "s3cret", "PATH": "/hosts/own"}
    with server_command(built(), ["env"], env, (), (), engine(tmp_path)) as launch:
        inside = subprocess.check_output(launch.argv, env=launch.env, text=True).split()

    assert inside == ["PATH=/usr/bin:/bin", "LLAMA_API_KEY=s3cret"]
    assert "s3cret" not in f"{launch.argv} {launch.env}"


def test_an_image_that_holds_another_build_can_not_steer_the_server(tmp_path):
    (tmp_path / "image-env").write_text(
        "GGML_BACKEND_PATH=/app/libggml-cuda.so\nLLAMA_ARG_FLASH_ATTN=off\nOMP_NUM_THREADS=1\n"
        "CUDA_VISIBLE_DEVICES=3\nLD_LIBRARY_PATH=/app\nMKLROOT=/opt/mkl\n"
    )
    ours = built().model_copy(update={"library_folders": ("/synthetic/bin",)})

    def output(program):
        env = {"CUDA_VISIBLE_DEVICES": "0"}
        with server_command(ours, [program], env, (), (), engine(tmp_path)) as launch:
            return subprocess.check_output(launch.argv, env=launch.env, text=True).split()

    assert output("pwd") == ["/"]
    assert sorted(output("env")) == [
        "CUDA_VISIBLE_DEVICES=0",
        "LD_LIBRARY_PATH=/synthetic/bin:/app",
        "MKLROOT=/opt/mkl",
        "PATH=/usr/bin:/bin",
    ]


def test_a_container_ends_with_its_trial(tmp_path):
    assert ends_soon(serve(engine(tmp_path), psutil.Process))


def test_a_container_ends_when_paddock_is_killed(tmp_path):
    fork = multiprocessing.get_context("fork")
    ours, theirs = fork.Pipe()
    agent = fork.Process(
        target=serve, args=(engine(tmp_path), lambda pid: (theirs.send(pid), time.sleep(300)))
    )
    agent.start()
    assert ours.poll(120)
    server = psutil.Process(ours.recv())
    agent.kill()
    agent.join()

    assert ends_soon(server)


def test_a_build_in_an_image_is_offline_and_keyed_by_the_images_id(tmp_path):
    source, settings = pin_tree(write(tmp_path / "tree", FILES), Progress()), engine(tmp_path)
    first = build(source, settings, image="tiny:1")
    calls = (tmp_path / "calls").read_text().splitlines()
    runs = [call for call in calls if call.startswith("run ")]
    assert (run(first), first.image) == (["one"], "sha256:first")
    assert any("/ninja sha256:first -C" in call for call in runs)
    assert all("--network=none" in call for call in runs)

    (tmp_path / "calls").unlink()
    on_host = build(source, settings, image="tiny:1", run_in_image=False)
    assert (on_host.key, on_host.image) == (first.key, None)
    assert (tmp_path / "calls").read_text() == "image inspect --format={{.Id}} tiny:1\n"

    (tmp_path / "image").write_text("sha256:second")
    assert build(source, settings, image="tiny:1").key != first.key


def test_a_wrong_image_is_explained(tmp_path):
    source, settings = pin_tree(write(tmp_path / "tree", FILES), Progress()), engine(tmp_path)

    with pytest.raises(PaddockError, match="pulling it failed: not known"):
        build(source, settings, image="other:1")
    with pytest.raises(InputError, match="not the name"):
        build(source, settings, image="--privileged")


def test_a_container_is_killed_at_once_when_its_server_must_stop(tmp_path):
    server = Server(Timeouts(), Progress())
    with (
        server_command(built(), ["sleep", "300"], {}, (), (), engine(tmp_path)) as launch,
        server.running(launch) as client_pid,
    ):
        contained = psutil.Process(launch.server_pid(client_pid))
        server.kill()
        assert ends_soon(contained)
