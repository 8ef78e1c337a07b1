import json
import multiprocessing
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from agents.builds.binaries import folder_sha256
from agents.builds.cache import build_at_hand
from agents.builds.options import native_target
from agents.builds.pinning import pin_bin, pin_tree
from agents.protocol.builds import BuildRequest
from agents.protocol.host_settings import BuildSettings, ToolchainSettings
from agents.system import folders
from agents.system.errors import InputError, Interrupted, PaddockError
from agents.system.locks import host_to_ourselves
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, build, program, run, saying, write
from tests.support.lab import eventually, is_gone


@pytest.fixture
def tree(tmp_path):
    return write(tmp_path / "tree", FILES)


def pinned(tree):
    return pin_tree(tree, Progress())


def stopping_at(label):
    progress = Progress(lambda activity: activity.label.startswith(label) and progress.stop())
    return progress


def counting_compiler(tmp_path, before=":"):
    """Real cc, which notes each file that it compiles."""
    calls = tmp_path / "compiled"
    script = f"""for last; do :; done
case "$*" in *" -E "*|*CompilerId*) ;; *-c*.c) {before}; basename "$last" >> {calls};; esac
exec cc "$@" """
    return ToolchainSettings(cc=str(program(tmp_path / "counting-cc", script))), calls


def test_a_build_is_at_hand_only_once_it_is_compiled(tree):
    source = pinned(tree)
    asked = BuildRequest(source=source), native_target("cpu"), BuildSettings()
    assert build_at_hand(*asked) is None
    assert build(source) == build_at_hand(*asked)


def test_a_build_reports_its_steps_and_runs_after_the_cache_has_moved(tree, tmp_path, monkeypatch):
    seen = []
    source = pinned(tree)
    first = build(source, progress=Progress(seen.append))
    folders.cache().rename(tmp_path / "moved")
    monkeypatch.setenv("PADDOCK_CACHE", str(tmp_path / "moved"))
    again = build(source, progress=stopping_at("Configuring"))

    assert (seen[-1].label, seen[-1].done) == (f"Building llama.cpp for {first.arch}", 4)
    assert again.key == first.key
    assert run(again) == ["one"]


def test_a_cached_build_needs_no_source_no_lock_and_no_tidy_shell(tree, monkeypatch):
    source = pinned(tree)
    monkeypatch.setenv("CFLAGS", "-DLOUD")
    first = build(source)
    shutil.rmtree(tree)
    shutil.rmtree(folders.kept())
    monkeypatch.setenv("PATH", "/bin:/usr/bin")
    monkeypatch.delenv("CFLAGS")

    with host_to_ourselves(Progress()):
        assert build(source, progress=stopping_at("Waiting")) == first
    assert run(first) == ["one"]


def test_compiling_waits_while_the_host_measures(tree):
    with host_to_ourselves(Progress()), pytest.raises(Interrupted):
        build(pinned(tree), progress=stopping_at("Waiting for another Paddock build or round"))


def test_source_options_and_toolchain_each_make_another_build(tree, tmp_path):
    source = pinned(tree)
    script = write(tmp_path, {"env.sh": "export CFLAGS=-DLOUD VENDOR=1 LLAMA_ARG_X=1"}) / "env.sh"
    builds = [
        build(source),
        build(pinned(write(tree, saying("two")))),
        build(source, cmake={"TINY_LOUD": "ON"}),
        build(source, BuildSettings(cpu=ToolchainSettings(script=str(script)))),
    ]

    assert [run(each) for each in builds] == [["one"], ["two"], ["LOUD", "one"], ["LOUD", "one"]]
    assert len({each.key for each in builds}) == 4
    assert builds[3].run_env == {"VENDOR": "1"}


def test_two_builders_compile_once(tree, tmp_path):
    compiler, calls = counting_compiler(tmp_path)
    source, settings = pinned(tree), BuildSettings(cpu=compiler, ccache=False)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: build(source, settings), range(2))

    assert first == second
    assert sorted(calls.read_text().split()) == ["main.c", "word.c"]


@pytest.mark.parametrize("cut", [signal.SIGINT, signal.SIGKILL])
def test_a_build_that_was_cut_off_leaves_no_compiler_and_resumes(tree, tmp_path, cut):
    calls, hung = tmp_path / "compiled", tmp_path / "hung"
    hang_once = f"[ -e {calls} -a ! -e {hung} ] && echo $$ > {hung} && exec sleep 600"
    settings = BuildSettings(cpu=counting_compiler(tmp_path, hang_once)[0], ccache=False, jobs=1)
    source = pinned(tree)

    def build_until_cut():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        build(source, settings)

    builder = multiprocessing.get_context("fork").Process(target=build_until_cut)
    builder.start()
    eventually(lambda: not builder.is_alive() or (hung.exists() and hung.read_text()))
    compiler = psutil.Process(int(hung.read_text()))
    os.kill(builder.pid, cut)
    builder.join()
    eventually(lambda: is_gone(compiler))

    assert run(build(source, settings)) == ["one"]
    assert sorted(calls.read_text().split()) == ["main.c", "word.c"]


def test_a_cached_build_with_a_damaged_library_is_built_again(tree):
    source = pinned(tree)
    Path(build(source).bin_folder, "libllama.so").write_bytes(b"")

    assert run(build(source)) == ["one"]


def test_a_build_that_was_kept_without_its_libraries_is_built_again(tree):
    source = pinned(tree)
    folder = Path(build(source).bin_folder).parent
    (folder / "bin/libllama.so").unlink()
    receipt = json.loads((folder / "build.json").read_text())
    receipt["binary_sha256"] = folder_sha256(folder / "bin", Progress())
    (folder / "build.json").write_text(json.dumps(receipt))
    (folder / "CMakeCache.txt").write_text("\nBUILD_SHARED_LIBS:BOOL=ON\n")

    assert run(build(source)) == ["one"]


@pytest.mark.provided
@pytest.mark.skipif(not shutil.which("ccache"), reason="ccache is not installed")
def test_ccache_compiles_only_what_a_nearby_commit_changed(tree, tmp_path):
    compiler, calls = counting_compiler(tmp_path)
    build(pinned(tree), BuildSettings(cpu=compiler))
    calls.unlink()
    second = build(pinned(write(tree, saying("two"))), BuildSettings(cpu=compiler))

    assert calls.read_text().split() == ["word.c"]
    assert run(second) == ["two"]


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ({"word.c": "int a = first_mistake;\nint b = second_mistake;\n"}, "word.c:1:9: error"),
        ({"CMakeLists.txt": 'message(FATAL_ERROR "first_mistake")'}, "CMake Error"),
    ],
)
def test_a_failed_build_shows_its_first_error_and_its_log(tree, broken, cause):
    with pytest.raises(PaddockError, match=cause) as failure:
        build(pinned(write(tree, broken)))

    assert "first_mistake" in str(failure.value)
    assert "second_mistake" not in str(failure.value)
    assert "first_mistake" in Path(str(failure.value).split()[-1]).read_text()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"TINY_LUOD": "ON"}, "does not use the CMake option TINY_LUOD"),
        ({"LLAMA_USE_PREBUILT_UI": "on"}, "download"),
        ({"CMAKE_C_FLAGS": "-O2; true"}, "shell syntax"),
        ({"-DTINY_LOUD": "ON"}, "bare name"),
    ],
)
def test_options_that_would_mislead_are_refused(tree, options, complaint):
    with pytest.raises(InputError, match=complaint):
        build(pinned(tree), cmake=options)


def test_a_script_can_be_the_server_and_a_near_miss_is_pointed_out(tmp_path):
    program(tmp_path / "bin" / "llama-server", "echo scripted")

    assert run(build(pin_bin(tmp_path / "bin", Progress()))) == ["scripted"]
    with pytest.raises(InputError, match=f"Did you mean {tmp_path}/bin"):
        pin_bin(tmp_path, Progress())
