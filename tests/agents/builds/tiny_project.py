"""A synthetic CMake project with llama.cpp's shape, and git repositories made of it."""

import os
import subprocess

from agents.builds.cache import ensure_build
from agents.builds.options import native_target
from agents.protocol.builds import BuildRequest
from agents.protocol.host_settings import BuildSettings
from agents.system.progress import Progress

FILES = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
# Skips the compiler checks, which would take most of each test's time.
set(CMAKE_C_COMPILER_FORCED TRUE)
project(tiny C)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
# Like ik_llama.cpp, it does not say where libraries go.
option(TINY_LOUD "" OFF)
if(TINY_LOUD)
  add_compile_definitions(LOUD)
endif()
add_library(llama SHARED word.c)
add_executable(llama-server main.c)
target_link_libraries(llama-server llama)
add_custom_target(llama-bench)
""",
    "include/llama.h": "const char *word(void);\n",
    "word.c": 'const char *word(void) { return "one"; }\n',
    "main.c": """#include "include/llama.h"
int puts(const char *);
int main(void) {
#ifdef LOUD
  puts("LOUD");
#endif
  return puts(word()) < 0;
}
""",
}


def saying(word):
    return {"word.c": FILES["word.c"].replace("one", word)}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def git(folder, *arguments):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    # So that a commit's hash, and its order among others, are the same in every run.
    env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T00:00:00Z")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *author, *map(str, arguments)]
    return subprocess.check_output(command, cwd=folder, env=env, text=True).strip()


def commit(folder, files, title="Change"):
    git(write(folder, files), "add", "-A")
    git(folder, "commit", "-q", "-m", title)
    return git(folder, "rev-parse", "HEAD")


def repository(folder):
    folder.mkdir()
    git(folder, "init", "-q", "-b", "master")
    commit(folder, FILES, "Begin")
    return folder


def build(source, settings=None, progress=None, **fields):
    request = BuildRequest(source=source, **fields)
    target = native_target("cpu")
    return ensure_build(request, target, settings or BuildSettings(), progress or Progress())


def run(built):
    server = f"{built.bin_folder}/llama-server"
    return subprocess.check_output([server], env=built.run_env, text=True).split()


def program(path, script):
    write(path.parent, {path.name: f"#!/bin/sh\n{script}\n"})
    path.chmod(0o755)
    return path
