import os
import subprocess
import sys

import pytest

from agents.devices.cpu import CpuReader
from agents.devices.processes import read_process
from agents.devices.reader import ProcessUse
from agents.guards.findings import Judgement
from agents.guards.spill import judge_paging
from agents.protocol.host_settings import GuardSettings
from tests.agents.guards.synthetic_traces import SERVER, kinds, trace
from tests.agents.guards.test_watch import serving

READS_A_FILE = """
import mmap, sys
file = open(sys.argv[1])
weights = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
weights.madvise(mmap.MADV_RANDOM)
print()
while sys.stdin.readline():
    print(sum(weights[::4096]))
"""


def judge(*page_ins, **settings):
    readings = [{"processes": (ProcessUse(pid=SERVER, page_ins=total),)} for total in page_ins]
    return judge_paging(trace(*readings), GuardSettings(**settings))


def test_the_load_and_the_first_use_of_some_code_are_no_paging():
    assert judge(90_000, 90_030, 90_030) == Judgement()


def test_paging_may_pass_and_a_loosened_guard_says_so():
    (finding,) = judge(0, 400, 900).findings
    assert (finding.kind, finding.transient) == ("paging", True)
    assert "900 times in 1.0 s" in finding.message
    loosened = judge(0, 400, 900, page_ins_per_s=1000)
    assert (kinds(loosened), "page_ins_per_s" in loosened.unchecked[0]) == ([], True)


def test_a_real_process_that_reads_its_mapped_file_from_disk_is_found_once(tmp_path):
    with (tmp_path / "weights").open("wb") as file:
        file.write(os.urandom(32 << 20))
        file.flush()
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    argv, found = [sys.executable, "-uc", READS_A_FILE, file.name], []
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        server.stdout.readline()
        for _ in ("cold", "warm"):
            with (
                serving([CpuReader("lab")], server.pid, foreign_cpu_cores=1000) as watch,
                watch.measuring(),
            ):
                server.stdin.write(b"\n")
                server.stdout.readline()
            found.append([finding.kind for finding in watch.findings()])
        if read_process(server.pid).major_faults < 1000:
            pytest.skip("the temporary folder is in RAM")
    assert found == [["paging"], []]
