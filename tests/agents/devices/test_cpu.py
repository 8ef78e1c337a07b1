import os
import time

import pytest

from agents.devices.cpu import CpuReader
from agents.devices.processes import (
    Process,
    busiest,
    companions,
    exact_cpu_s,
    family,
    read_process,
    take_census,
)
from agents.system.resources import Ram
from tests.agents.devices.synthetic_host import write

GIB = 1 << 30


def test_the_capture_reads_to_its_values_with_the_package_counted_once(captures):
    reading = CpuReader("lab", captures / "cpu", cores=range(8)).read()
    assert (reading.load.cores, reading.load.steal_s) == (8, 0)
    assert reading.memory_free_bytes is reading.temperature_c is None
    counters = CpuReader("lab", captures / "cpu", cores=[0, 1]).read().slowdown_counters
    assert [each.total for each in counters] == [10084 + 523, 34818]


def test_only_the_usable_cores_count(tmp_path):
    stat = "cpu  700 0 0 9 0 0 0 70\ncpu0 600 0 0 9 0 0 0 50\ncpu1 100 0 0 0 0 0 0 20\nintr 5"
    write(tmp_path, {"proc/stat": stat, "proc/cpuinfo": "model name\t: Synthetic   CPU"})
    reader = CpuReader("lab", tmp_path, cores=[1])
    assert (reader.device.id, reader.device.model) == ("cpu-lab", "Synthetic CPU (1 core)")
    assert (reader.read().load.busy_s, reader.read().load.steal_s) == pytest.approx((1, 0.2))


def test_a_cpu_quota_is_part_of_the_model(tmp_path):
    write(tmp_path, {"sys/fs/cgroup/cpu.max": "200000 100000"})
    assert CpuReader("lab", tmp_path, cores=range(16)).device.model.endswith("(2 cores)")


def test_a_sandboxs_zeros_are_unknown_load(tmp_path):
    write(tmp_path, {"proc/stat": "cpu  0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0"})
    assert CpuReader("lab", tmp_path, cores=[0]).read().load is None


def test_free_ram_is_bounded_by_a_parent_cgroup_whose_cache_gives_way(tmp_path):
    files = {
        "proc/meminfo": f"MemTotal: {64 << 20} kB\nMemAvailable: {60 << 20} kB",
        "proc/self/cgroup": "0::/pod/agent",
        "sys/fs/cgroup/pod/agent/memory.max": "max",
        "sys/fs/cgroup/pod/memory.max": 8 * GIB,
        "sys/fs/cgroup/pod/memory.current": 7 * GIB,
        "sys/fs/cgroup/pod/memory.stat": f"active_file {GIB}\ninactive_file {2 * GIB}",
    }
    write(tmp_path, files)
    assert Ram(tmp_path).available_bytes() == 4 * GIB


def test_the_cache_of_zfs_gives_way_too(tmp_path):
    arcstats = f"name    type data\nc_min    4    {GIB}\nsize     4    {9 * GIB}"
    meminfo = f"MemAvailable: {2 << 20} kB"
    write(tmp_path, {"proc/meminfo": meminfo, "proc/spl/kstat/zfs/arcstats": arcstats})
    assert Ram(tmp_path).available_bytes() == 10 * GIB


def test_a_server_has_waited_as_long_as_all_of_its_threads(tmp_path):
    stat = "7 (llama-server) S 1 0 0 0 0 0 500 0 42 0 5 5 0 0 20 0 1 0 7 0 0"
    threads = {"task/7/schedstat": "9 250000000 3", "task/8/schedstat": "9 500000000 3"}
    write(tmp_path / "proc/7", {"stat": stat, **threads})
    [use] = CpuReader("lab", tmp_path).read([7]).processes
    assert (use.waited_s, use.page_ins) == (0.75, 42)


def test_another_processs_cpu_time_is_read_from_its_clock():
    assert time.process_time() <= exact_cpu_s([os.getpid(), 4_190_000]) <= time.process_time()


def test_a_process_is_read_from_the_real_proc():
    assert read_process(os.getpid()).parent == os.getppid()


def census(*rows):
    return {row[0]: Process(*row) for row in rows}


def test_a_server_behind_a_wrapper_or_in_a_container_is_found():
    hosts = census(
        (9, "llama-server", 1, 0, 10),
        (10, "docker", 1, 0, 50),
        (11, "helper", 10, 0, 51),
        (12, "llama-server", 2, 0, 60),
        (20, "sh", 1, 0, 55),
        (21, "nice", 20, 0, 56),
        (22, "llama-server", 21, 0, 70),
    )
    assert family(10, hosts) == {10, 11, 12}
    assert family(20, hosts) == {20, 21, 22}


def test_an_agents_companions_are_ray_and_whoever_started_it():
    hosts = census(
        (5, "bash", 1, 0, 0),
        (10, "paddock", 5, 0, 0),
        (11, "gcs_server", 10, 0, 0),
        (12, "raylet", 10, 0, 0),
        (13, "ray::Agent", 12, 0, 0),
        (14, "llama-server", 13, 0, 0),
        (15, "cc1plus", 10, 0, 0),
    )
    assert companions(13, hosts) == {10, 11, 12}
    assert companions(10, hosts) == set()


def test_the_busiest_are_judged_by_what_they_used_lately():
    before = census((2, "old", 1, 900, 0), (3, "server", 1, 0, 0))
    after = census((2, "old", 1, 901, 0), (3, "server", 1, 50, 0), (4, "cc1plus", 1, 3, 0))
    assert [(each.name, used) for each, used in busiest(before, after, {3})] == [
        ("cc1plus", 3),
        ("old", 1),
    ]


def test_a_parent_is_not_blamed_for_the_whole_life_of_a_child_that_ends(tmp_path):
    def after_reaping(ticks):
        stat = f"1 (odd) name) S 0 0 0 0 0 0 0 0 0 0 5 5 {ticks} 0 20 0 1 0 7 0 0"
        write(tmp_path, {"1/stat": stat})
        return take_census(str(tmp_path))

    before, after = after_reaping(0), after_reaping(90_000)
    assert (after[1].name, after[1].reaped_s) == ("odd) name", 900)
    assert busiest(before, after, ()) == []
