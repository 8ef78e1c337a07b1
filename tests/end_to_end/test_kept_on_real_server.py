"""Real llama-server runs from its kept copy. Weights are random."""

import shutil
from pathlib import Path

import pytest

from agents.system import folders
from tests.support.lab import result_of

pytestmark = pytest.mark.provided

SPEC = """
base: {{model: target, flags: {{threads: 1}}, env: {{LD_PRELOAD: {library}}}}}
configs: {{{name}: {{env: {{DELAY_US: {delay}}}}}}}
workloads: {{own: {{prompt_tokens: 64, tokens: 16, per_round: 2}}}}
rounds: 2
"""


def own_build(folder, llama_bin, _):
    shutil.copytree(llama_bin, folder / "bin", symlinks=True)
    return next((folder / "bin").glob("libggml-cpu.so.*.*"))


def conda_prefix(folder, _, older_bin):
    """llama.cpp's files are copies, to be upgraded. The other packages' are links."""
    prefix = older_bin("b9222").parent
    for name in ("bin", "lib"):
        (folder / name).mkdir(parents=True)
    for path in (prefix / "bin/llama-server", *(prefix / "lib").iterdir()):
        target = folder / path.relative_to(prefix)
        is_own = path.name.startswith(("llama", "libllama", "libggml", "libmtmd"))
        shutil.copy(path, target, follow_symlinks=False) if is_own else target.symlink_to(path)
    return next((folder / "lib").glob("libggml-cpu.so.*.*"))


@pytest.mark.parametrize("install", [own_build, conda_prefix])
def test_a_record_is_defended_and_beaten_after_an_upgrade_in_place(
    lab, llama_bin, older_bin, library, install
):
    def race(name, delay):
        return lab.run(SPEC.format(library=library, name=name, delay=delay))

    backend = install(lab.folder / "installed", llama_bin, older_bin)
    lab.bin = lab.folder / "installed/bin"
    race("old", 4000)
    with backend.open("ab") as file:
        file.write(b"rebuilt")
    shutil.rmtree(folders.cache())

    report = race("new", 0)

    assert result_of(report, "new").gain is not None
    # Newer releases decode through another function, which the library does not slow.
    assert result_of(report, "new").verdict == "record" or install is own_build
    assert result_of(report, "new").opponent == "record:old"
    started = {log["config"]: Path(log["command"][0]) for log in lab.json("logs")}
    assert started["record:old"].is_relative_to(folders.kept())
    assert started["new"].parent == lab.bin
