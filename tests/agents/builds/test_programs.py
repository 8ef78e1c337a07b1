"""A `bin` that is a program: renamed, unified, or an image's. The engine is a stand-in."""

import shutil
import subprocess
from pathlib import Path

import pytest

from agents.builds.bin_copies import in_place, kept_copy
from agents.builds.pinning import pin_bin
from agents.system import folders
from agents.system.progress import Progress
from orchestrator.spec.load import load_spec
from orchestrator.spec.pin import pin_builds


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def said(folder, program="llama-server"):
    return subprocess.check_output([Path(folder, program), "-x"], text=True).strip()


def test_a_renamed_server_is_not_taken_for_the_one_beside_it(tmp_path):
    for name in ("llama-server", "llama-server-b9", "llama-bench", "llama-bench-b9"):
        script(tmp_path / "bin" / name, f"echo {name}")
    source = pin_bin(tmp_path / "bin/llama-server-b9", Progress())
    assert said(source.path) == "llama-server-b9"
    assert said(source.path, "llama-bench") == "llama-bench-b9"
    assert pin_bin(tmp_path / "bin/llama-server", Progress()).path == str(tmp_path / "bin")


def test_the_real_server_has_the_same_hash_under_another_name(tmp_path, llama_bin):
    folder = shutil.copytree(llama_bin, tmp_path / "bin", symlinks=True)
    before = pin_bin(folder, Progress()).sha256
    for name in ("llama-server", "llama-bench"):
        (folder / name).rename(folder / f"{name}-b9")
    assert pin_bin(folder / "llama-server-b9", Progress()).sha256 == before


def test_the_unified_program_serves_and_is_hashed_and_kept(tmp_path):
    marks = "# Available commands: HTTP API server\n"
    program = script(tmp_path / "bin/llama", f'{marks}echo first "$@"')
    source = pin_bin(program, Progress())
    assert said(source.path) == "first serve -x"
    assert said(source.path, "llama-fit-params") == "first fit-params -x"

    script(program, f'{marks}echo the second "$@"')
    assert in_place(source, Progress()) is None
    assert said(kept_copy(source, Progress()).folder) == "first serve -x"


@pytest.mark.parametrize("name", ["llama-server", "absent"])
def test_an_images_own_server_is_copied_out_with_its_libraries(tmp_path, name):
    engine = shutil.copy(Path(__file__).with_name("stand_in_engine.sh"), tmp_path / "engine")
    folders.host_file().write_text(f"builds: {{container_engine: {engine}}}")
    script(tmp_path / "app/llama-server", "echo shipped")
    for file in ("libggml-cuda.so", "libother.so"):
        (tmp_path / "app" / file).write_text("synthetic")
    (spec := tmp_path / "spec.yaml").write_text(
        f"builds: {{main: {{image: 'tiny:1', bin: 'image:{tmp_path}/app/{name}'}}}}\n"
        "models: {m: {path: m.gguf}}\nworkloads: {w: {suite: mixed}}"
    )
    [layer] = pin_builds(load_spec(spec), (), Progress()).builds["main"].layers
    if name == "absent":
        assert "Could not copy" in layer.unavailable
        return
    shutil.rmtree(tmp_path / "app")
    assert said(layer.source.path) == "shipped"
    held = {file.name for file in Path(layer.source.path).iterdir()}
    assert held == {"llama-server", "libggml-cuda.so"}
