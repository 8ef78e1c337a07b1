"""Configures and compiles one source tree, carrying on from where an earlier try stopped."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

from agents.builds.commands import follow
from agents.builds.environment import cmake_program, ninja_program
from agents.builds.options import Target, layered
from agents.builds.recipes import RECIPES
from agents.builds.toolchains import Workshop, processor_identity
from agents.protocol.host_settings import BuildSettings
from agents.system import folders
from agents.system.errors import Gone, InputError, PaddockError
from agents.system.progress import Progress
from agents.system.resources import Ram, own_groups, quota_cores
from agents.system.short_hash import short_hash

_CAUSE = re.compile(
    r"CMake Error|\b(error|fatal) *:|\berror #\d+|undefined (reference|symbol)|\bld: cannot|"
    r"No space left"
)
_FAILED = ("FAILED: ", "CMake Error")
# Enough for a compiler's quoted line and caret, or for CMake's paragraph.
_LINES_SHOWN = 6
_END_OF_CAUSE = re.compile(r"\[\d+/\d+\] |ninja: |-- |Call Stack|FAILED: ")
_NINJA_STEPS = re.compile(rb"^\[(\d+)/(\d+)\] ", re.M)
# A -D option makes CMake ignore the variable, which a toolchain's script may have set.
_FLAG_VARIABLES = {
    "CMAKE_C_FLAGS": "CFLAGS",
    "CMAKE_CXX_FLAGS": "CXXFLAGS",
    "CMAKE_CUDA_FLAGS": "CUDAFLAGS",
    "CMAKE_HIP_FLAGS": "HIPFLAGS",
    "CMAKE_EXE_LINKER_FLAGS": "LDFLAGS",
}


def first_error(output: str) -> str:
    lines = [line.rstrip()[:300] for line in output.splitlines() if line.strip()]
    # Whatever precedes these came from steps that succeeded, such as git's "fatal:" in an archive.
    failed = next((n for n, line in enumerate(lines) if line.startswith(_FAILED)), 0)
    start = next((n for n in range(failed, len(lines)) if _CAUSE.search(lines[n])), None)
    if start is None:
        return "\n".join(lines[-_LINES_SHOWN:])
    shown = [lines[start]]
    for line in lines[start + 1 : start + _LINES_SHOWN]:
        if _END_OF_CAUSE.match(line) or _CAUSE.search(line):
            break
        shown.append(line)
    if lines[start].startswith("CMake Error"):
        # A compiler that fails CMake's test says why far down the paragraph, which is indented.
        paragraph = takewhile(lambda line: line.startswith(" "), lines[start + len(shown) :])
        shown += islice(filter(_CAUSE.search, paragraph), 1)
    if _was_killed(shown[0]):
        shown.append("The compiler probably ran out of memory. Free some, or add swap.")
    return "\n".join(shown)


def _was_killed(cause: str) -> bool:
    return "Killed" in cause.partition("\n")[0]


class _OutOfMemory(PaddockError):
    pass


def is_in_the_source(cause: str) -> bool:
    """Not the machine's fault, as a full disk or a missing header would be."""
    return re.match(r"\S+(:\d+:\d+|\(\d+\)): error\b", cause) is not None


def unused_options(output: str) -> set[str]:
    """The options that CMake says nothing in the project looked at."""
    listed = re.search(r"variables were not used by the project:\s*\n((?: {4}\S+\n)+)", output)
    return set(listed[1].split()) if listed else set()


@dataclass(frozen=True)
class Capacity:
    cores: int
    available_bytes: int

    def jobs(self, job_bytes: int, at_most: int | None = None) -> int:
        return max(1, min(self.cores, self.available_bytes // job_bytes, at_most or self.cores))


def capacity(system_root: Path = Path("/")) -> Capacity:
    """What this process may use, under its affinity and the limits of its control groups."""
    quotas = filter(None, map(quota_cores, own_groups(system_root, "cpu")))
    cores = min([len(os.sched_getaffinity(0)), *quotas])
    return Capacity(cores, Ram(system_root).available_bytes() or 0)


@dataclass(frozen=True)
class Compilation:
    folder: Path
    """Holds src/ and build/. The same layout for every build is what lets ccache hit."""
    target: Target
    workshop: Workshop
    settings: BuildSettings
    progress: Progress

    @property
    def log(self) -> Path:
        return self.folder / "build.log"

    def configure(
        self, options: Mapping[str, str], commit: str | None, must_use: Sequence[str] = ()
    ) -> None:
        """An option in `must_use` that the tree ignores is an error: two builds would be one."""
        build = self.folder / "build"
        argv = [str(cmake_program()), "-S", str(self.folder / "src"), "-B", str(build), "-GNinja"]
        argv += [f"-D{name}={value}" for name, value in self._all(options, commit).items()]
        stamp = self.folder / "configured"
        if stamp.exists() and stamp.read_text() == shlex.join(argv):
            return
        # Told of another compiler, CMake would empty its cache and forget our options.
        stamp.unlink(missing_ok=True)
        (build / "CMakeCache.txt").unlink(missing_ok=True)
        output = self._run(argv, f"Configuring llama.cpp for {self.target.arch}")
        if ignored := sorted(unused_options(output).intersection(must_use)):
            raise InputError(
                f"This source does not use the CMake option {', '.join(ignored)} when built for "
                f'{self.target.arch}. Check the spelling, or move it under "for".'
            )
        stamp.write_text(shlex.join(argv))

    def compile(self, names: Sequence[str]) -> None:
        jobs = capacity().jobs(RECIPES[self.target.backend].job_bytes, self.settings.jobs)
        # Otherwise a bisection would take a commit for broken because the machine was busy.
        while jobs > 1:
            with suppress(_OutOfMemory):
                return self._compile(names, jobs)
            jobs //= 2
        return self._compile(names, 1)

    def _compile(self, names: Sequence[str], jobs: int) -> None:
        argv = [str(ninja_program()), "-C", str(self.folder / "build"), f"-j{jobs}", *names]
        # Vulkan's shader generator is a build within the build.
        nested = {"CMAKE_BUILD_PARALLEL_LEVEL": str(jobs)}
        self._run(argv, f"Building llama.cpp for {self.target.arch}", nested)

    def _all(self, options: Mapping[str, str], commit: str | None) -> dict[str, str]:
        toolchain, env = self.workshop.toolchain, self.workshop.machine.env
        # Keeps this folder's name out of the objects, so that ccache can share them.
        anywhere = f"-ffile-prefix-map={shlex.quote(str(self.folder))}=."
        ours = {
            "CMAKE_MAKE_PROGRAM": str(ninja_program()),
            "CMAKE_C_COMPILER": toolchain.cc,
            "CMAKE_CXX_COMPILER": toolchain.cxx,
            "CMAKE_C_FLAGS": anywhere,
            "CMAKE_CXX_FLAGS": anywhere,
            "GGML_CCACHE": "OFF",
            # Only bin is kept, and some forks would leave each library beside its source.
            "CMAKE_LIBRARY_OUTPUT_DIRECTORY": str(self.folder / "build/bin"),
            "LLAMA_BUILD_COMMIT": short_hash(commit) if commit else "unknown",
            # Until May 2025 the server was one of the examples.
            "LLAMA_BUILD_EXAMPLES": "OFF" if (self.folder / "src/tools/server").is_dir() else "ON",
        }
        if self._ccache:
            languages = ("C", "CXX", "CUDA", "HIP")
            ours |= {f"CMAKE_{each}_COMPILER_LAUNCHER": self._ccache for each in languages}
        scripted = {name: env[each] for name, each in _FLAG_VARIABLES.items() if each in env}
        return layered(scripted, ours, toolchain.options, options)

    @cached_property
    def _ccache(self) -> str | None:
        return self.workshop.machine.which("ccache") if self.settings.ccache else None

    def _run(self, argv: Sequence[str], label: str, extra: Mapping[str, str] | None = None) -> str:
        ccache = folders.cache() / "ccache"
        ccache.mkdir(parents=True, exist_ok=True)
        env = {
            **self.workshop.toolchain.build_env,
            **(extra or {}),
            "NINJA_STATUS": "[%f/%t] ",
            # Otherwise llama.cpp reports the commit of a repository that the cache lies in.
            "GIT_CEILING_DIRECTORIES": str(self.folder),
            "CCACHE_DIR": str(ccache),
            "CCACHE_BASEDIR": str(self.folder),
            "CCACHE_NOHASHDIR": "1",
            # ccache takes -march=native to mean the same on every processor.
            "CCACHE_NAMESPACE": processor_identity()[:16],
        }
        with self.log.open("a") as log:
            log.write(f"$ {shlex.join(argv)}\n")
        with self.workshop.machine.launch(argv, env, [self.folder, ccache]) as launch:
            status, output = follow(
                launch.argv, launch.env, self.log, label, self.progress, steps=_NINJA_STEPS
            )
        if status:
            cause = first_error(output.replace(f"{self.folder}/src/", "").replace("../src/", ""))
            of_the_machine = _OutOfMemory if _was_killed(cause) else PaddockError
            kind = Gone if is_in_the_source(cause) else of_the_machine
            raise kind(f"{label} failed:\n{cause}\nThe full log is {self.log}")
        return output
