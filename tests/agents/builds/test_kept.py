"""What nobody can fetch again outlives its folder and the cache. The programs are real."""

import shutil
import subprocess
import tarfile

import pytest

from agents.builds.bin_copies import copy_path, strays
from agents.builds.binaries import inspect_binaries
from agents.builds.kept import keep, kept_parts, scratch_folder
from agents.builds.pinning import pin_archive, pin_bin, pin_git, pin_tree
from agents.system import folders
from agents.system.errors import Gone, PaddockError
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, build, repository, run, saying, write

LINKS = {
    "relative, as conda's": ["-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib"],
    "RUNPATH, as CMake's": ["-Wl,--enable-new-dtags,-rpath,{lib}"],
    "RPATH, which outranks LD_LIBRARY_PATH": ["-Wl,--disable-new-dtags,-rpath,/opt/x:{lib}"],
    "none": [],
}
LOADER = """
#include <dlfcn.h>
const char *word(void) {
  void *found = dlopen(folder("%s"), RTLD_NOW);
  return ((const char *(*)(void))dlsym(found ? found : dlopen("libggml-cpu.so", 2), "backend"))();
}
"""


def cc(tree, *arguments):
    subprocess.check_call(["cc", *(a.format(lib=tree / "lib") for a in arguments)], cwd=tree)


def library(tree, source, name, *more):
    cc(tree, "-shared", "-fPIC", source, f"-Wl,-soname,{name}", "-o", f"lib/{name}", *more)


@pytest.fixture
def tree(tmp_path):
    return write(tmp_path / "tree", FILES | {"bin/.keep": "", "lib/.keep": ""})


@pytest.fixture
def pinned_bin(tree):
    library(tree, "word.c", "libllama.so")
    cc(tree, "main.c", "-Llib", "-lllama", "-o", "bin/llama-server")
    return pin_bin(tree / "bin", Progress())


@pytest.mark.parametrize("link", LINKS.values(), ids=LINKS)
def test_rebuilt_binaries_run_as_they_were_pinned(tree, link):
    library(tree, "word.c", "libllama.so")
    cc(tree, "main.c", "-Llib", "-lllama", *link, "-o", "bin/llama-server")
    source = pin_bin(tree / "bin", Progress())
    assert build(source).bin_folder == str(tree / "bin")

    library(write(tree, saying("two")), "word.c", "libllama.so")
    shutil.rmtree(folders.cache(), ignore_errors=True)

    assert run(build(source)) == ["one"]
    assert run(build(pin_bin(tree / "bin", Progress()))) == ["two"]
    shutil.rmtree(tree)
    assert run(build(source)) == ["one"]
    assert pin_bin(copy_path(source.sha256) / "bin", Progress()).sha256 == source.sha256


def test_the_copy_still_finds_a_library_that_is_not_llama_cpps(tree):
    write(tree, {"user.c": "const char *other(void); const char *word(void) { return other(); }"})
    write(tree, {"other.c": 'const char *other(void) { return "blas"; }'})
    library(tree, "other.c", "libblas-like.so")
    library(tree, "user.c", "libllama.so", "-Llib", "-lblas-like", "-Wl,-rpath,$ORIGIN")
    cc(tree, "main.c", "-Llib", "-lllama", "-Wl,-rpath,$ORIGIN/../lib", "-o", "bin/llama-server")
    source = pin_bin(tree / "bin", Progress())

    library(tree, "word.c", "libllama.so")

    assert run(build(source)) == ["blas"]
    assert not list(folders.kept().rglob("libblas*"))


def test_backends_in_a_compiled_in_folder_are_kept_and_the_upgraded_ones_not_loaded(tree):
    """As a distribution's /usr/bin has them."""
    plugs = tree / "backends"
    join = """#include <stdio.h>
        char *folder(const char *f) { static char p[999]; sprintf(p, "%s/libggml-cpu.so", f);
        return p; }"""
    write(tree, {"loader.c": join + LOADER % plugs, "backends/.keep": ""})

    def install(word):
        write(tree, {"backend.c": f'const char *backend(void) {{ return "{word}"; }}'})
        cc(tree, "-shared", "-fPIC", "backend.c", "-o", "backends/libggml-cpu.so")

    install("old")
    library(tree, "loader.c", "libggml.so")
    cc(tree, "main.c", "-Llib", "-lggml", "-Wl,-rpath,{lib}", "-o", "bin/llama-server")
    source = pin_bin(tree / "bin", Progress())
    earlier_hash = inspect_binaries(tree / "bin", Progress()).unplugged_sha256
    keep(adopted := source.model_copy(update={"sha256": earlier_hash}), Progress())
    assert build(adopted).bin_folder == str(tree / "bin")
    install("new")

    assert run(build(pin_bin(tree / "bin", Progress()))) == ["new"]
    assert run(build(source)) == run(build(adopted)) == ["old"]


def test_the_loader_tells_when_a_copy_loads_a_library_from_outside(tree, pinned_bin):
    copy = copy_path(pinned_bin.sha256)

    def strays_with(folder):
        env = {"LD_DEBUG": "files", "LD_LIBRARY_PATH": str(folder)}
        done = subprocess.run([copy / "bin/llama-server"], env=env, capture_output=True, text=True)
        return strays(done.stderr, copy / "bin")

    assert strays_with(copy / "lib") == []
    assert strays_with(tree / "lib") == [str(tree / "lib/libllama.so")]


def test_one_content_is_kept_once(tree, pinned_bin, tmp_path):
    shutil.copytree(tree, tmp_path / "elsewhere")
    assert pin_bin(tmp_path / "elsewhere/bin", Progress()).sha256 == pinned_bin.sha256
    assert len(list(folders.kept().rglob("libllama.so"))) == 1


def test_a_damaged_copy_never_runs_and_is_mended_while_the_original_lasts(tree, pinned_bin):
    damaged = copy_path(pinned_bin.sha256) / "lib/libllama.so"
    damaged.write_bytes(damaged.read_bytes().replace(b"one\0", b"eno\0"))
    (tree / "bin").rename(tree / "away")
    with pytest.raises(Gone, match="no copy"):
        build(pinned_bin)

    (tree / "away").rename(tree / "bin")
    keep(pinned_bin, Progress())
    shutil.rmtree(tree)
    assert run(build(pinned_bin)) == ["one"]


def test_binaries_travel_as_one_file_which_is_checked(tree, pinned_bin, tmp_path, monkeypatch):
    [part] = kept_parts(pinned_bin)
    content = b"".join(part.chunks())
    shutil.rmtree(tree)
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "another-home"))

    def receive(sent):
        with scratch_folder() as scratch:
            (scratch / "received").write_bytes(sent)
            part.keep(scratch / "received", Progress())

    with pytest.raises(PaddockError, match="damaged"):
        receive(content.replace(b"\0one\0", b"\0eno\0"))
    receive(content)
    assert run(build(pinned_bin)) == ["one"]


@pytest.mark.parametrize("kind", ["tree", "archive", "commit"])
def test_a_local_source_builds_after_it_and_the_cache_are_deleted(tmp_path, kind):
    (tmp_path / "work").mkdir()
    clone = repository(tmp_path / "work/clone")
    with tarfile.open(tmp_path / "work/source.tar", "w") as tar:
        tar.add(write(tmp_path / "work/plain", FILES), "llama.cpp")
    source = {
        "tree": lambda: pin_tree(clone, Progress()),
        "archive": lambda: pin_archive(str(tmp_path / "work/source.tar"), None),
        "commit": lambda: pin_git(str(clone), None, Progress()),
    }[kind]()

    assert folders.home().stat().st_mode & 0o077 == 0
    shutil.rmtree(tmp_path / "work")
    shutil.rmtree(folders.cache(), ignore_errors=True)

    assert run(build(source)) == ["one"]
