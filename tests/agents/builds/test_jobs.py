import os
import re
from pathlib import Path

import pytest

from agents.builds import compiling
from agents.builds.compiling import Capacity, capacity
from agents.builds.pinning import pin_tree
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, build, program, write

GIB, MIB = 1 << 30, 1 << 20
MEMINFO = {"proc/meminfo": "MemTotal: 8000000 kB\nMemAvailable: 4000000 kB\n"}
SYNTHETIC_V2 = MEMINFO | {
    "proc/self/cgroup": "0::/slice/us\n",
    "sys/fs/cgroup/slice/us/memory.max": "max\n",
    "sys/fs/cgroup/slice/us/cpu.max": "max 100000\n",
    "sys/fs/cgroup/slice/memory.max": f"{64 * MIB}\n",
    "sys/fs/cgroup/slice/memory.current": f"{48 * MIB}\n",
    "sys/fs/cgroup/slice/memory.stat": f"anon 1\ninactive_file {16 * MIB}\n",
    "sys/fs/cgroup/slice/cpu.max": "50000 100000\n",
}
SYNTHETIC_V1 = MEMINFO | {
    "proc/self/cgroup": "4:memory:/us\n1:cpu,cpuacct:/us\n",
    "sys/fs/cgroup/memory/us/memory.limit_in_bytes": f"{64 * MIB}\n",
    "sys/fs/cgroup/memory/us/memory.usage_in_bytes": f"{32 * MIB}\n",
    "sys/fs/cgroup/cpu,cpuacct/us/cpu.cfs_quota_us": "100000\n",
    "sys/fs/cgroup/cpu,cpuacct/us/cpu.cfs_period_us": "100000\n",
}


@pytest.mark.parametrize(
    ("cores", "gib", "limit", "jobs"),
    [(64, 30, None, 15), (4, 30, None, 4), (8, 1, None, 1), (8, 30, 3, 3), (8, 4, 99, 2)],
)
def test_jobs_are_bounded_by_memory_cores_and_the_hosts_limit(cores, gib, limit, jobs):
    assert Capacity(cores, gib * GIB).jobs(2 * GIB, limit) == jobs


@pytest.mark.parametrize("files", [SYNTHETIC_V2, SYNTHETIC_V1])
def test_a_control_groups_limits_count(tmp_path, files):
    assert capacity(write(tmp_path, files)) == Capacity(cores=1, available_bytes=32 * MIB)


def test_affinity_counts():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert capacity().cores == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_ninja_is_given_the_jobs_that_memory_allows(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "capacity", lambda: Capacity(64, 7 * GIB))
    built = build(pin_tree(write(tmp_path / "tree", FILES), Progress()))

    assert " -j3 " in (Path(built.bin_folder).parent / "build.log").read_text()


def test_a_compiler_that_is_killed_gets_another_try_with_fewer_jobs(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "capacity", lambda: Capacity(4, 64 * GIB))
    killed = "echo 'cc: fatal error: Killed signal terminated program cc1'; exit 1"
    step = program(tmp_path / "step", f'[ "$CMAKE_BUILD_PARALLEL_LEVEL" = 1 ] || {{ {killed}; }}')
    project = FILES["CMakeLists.txt"].replace("(llama-bench)", f"(llama-bench {step})")
    tree = write(tmp_path / "tree", FILES | {"CMakeLists.txt": project})
    log = Path(build(pin_tree(tree, Progress())).bin_folder).parent / "build.log"

    assert re.findall(r" -j(\d+) ", log.read_text()) == ["4", "2", "1"]
