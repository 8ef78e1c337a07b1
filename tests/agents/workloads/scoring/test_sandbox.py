"""The confinement, tried on files and loopback servers that these tests set up."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from agents.protocol.config import Problem
from agents.system.errors import PaddockError
from agents.workloads.scoring import confined, sandbox
from agents.workloads.scoring.programs import why_it_fails
from agents.workloads.scoring.sandbox import run_confined
from agents.workloads.scoring.score import check_can_score, is_correct

DOUBLE = Problem(
    id="1",
    prompt="?",
    prelude='import math\ndef double(x):\n    """Twice x."""\n',
    tests="assert double(2) == 4",
    scorer="code",
)


@pytest.fixture
def confinement():
    try:
        check_can_score([DOUBLE])
    except PaddockError as error:
        pytest.skip(str(error))


def needs_confinement(test):
    return pytest.mark.provided(pytest.mark.usefixtures("confinement")(test))


@needs_confinement
@pytest.mark.parametrize(
    ("reply", "detail"),
    [
        ("Here:\n```python\ndef double(x):\n    return math.floor(2 * x)\nprint(1)\n```", None),
        ("    return 2 * x\n", None),
        ("```\nfrom __future__ import annotations\ndef double(x): return x + x\n```", None),
        ("def double(x): return 3 * x", "AssertionError"),
        ("I can't.", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("import os; os._exit(0)", "ended with status 0 before its tests did"),
        ("input()", "EOFError"),
    ],
)
def test_code_is_right_only_if_its_tests_ran_and_passed(reply, detail):
    failure = why_it_fails(reply, DOUBLE)
    assert failure.startswith(detail) if detail else failure is None


@needs_confinement
def test_the_standard_library_works():
    modules = "bisect cmath collections copy datetime decimal fractions functools hashlib heapq "
    modules += "itertools json operator random re statistics string typing unittest array"
    code = f"import {', '.join(modules.split())}; hashlib.md5(b'').hexdigest(); random.random()"
    record = "import dataclasses\n@dataclasses.dataclass\nclass Pair:\n    left: 'int'"
    assert run_confined([code, record]) is None


@needs_confinement
@pytest.mark.parametrize(
    "code",
    [
        "open(file).read()",
        "open(file, 'a').write('x')",
        "open(file + '.new', 'w')",
        "os.listdir(os.path.dirname(file))",
        "os.remove(file)",
        "os.truncate(file, 0)",
        "os.chmod(file, 0)",
        "os.fork()",
        "os.execv('/bin/true', ['true'])",
        "os.kill(parent, 0)",
    ],
)
def test_it_can_touch_no_file_and_no_process(tmp_path, code):
    file = tmp_path / "own" / "notes.txt"
    file.parent.mkdir()
    file.write_text("kept")
    failure = run_confined([f"import os; file, parent = {str(file)!r}, {os.getpid()}", code])
    assert failure.startswith("PermissionError")
    assert [path.read_text() for path in file.parent.iterdir()] == ["kept"]


@needs_confinement
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_it_reaches_no_server(kind):
    with socket.socket(type=getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            server.listen()
        code = f"import socket; socket.socket(type=socket.{kind}).connect({server.getsockname()})"
        subprocess.run([sys.executable, "-c", code], check=True)
        assert run_confined([code]).startswith("PermissionError")


@needs_confinement
def test_it_sees_none_of_our_variables(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_synthetic")
    assert run_confined(["import os; assert 'HF_TOKEN' not in os.environ"]) is None


@needs_confinement
def test_time_and_memory_are_limited(monkeypatch):
    assert run_confined(["bytearray(2 << 30)"]) == "MemoryError"
    lift = "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    assert run_confined([lift]) is not None
    monkeypatch.setattr(sandbox, "CPU_S", 1)
    assert run_confined(["while True: print('x' * 999)"]) == "stopped after 1 s of processor time"
    monkeypatch.setattr(sandbox, "WALL_S", 0.5)
    assert run_confined(["import time; time.sleep(999)"]) == "still running after 0.5 s"


@pytest.mark.parametrize(
    ("present", "absent"), [("444, 445, 446", "9444, 9445, 9446"), ("libseccomp.so", "libnone.so")]
)
def test_where_a_lock_is_missing_nothing_runs(tmp_path, monkeypatch, present, absent):
    """A copy of the script asks for a system call or a library that no host has."""
    script = tmp_path / "confined.py"
    script.write_text(Path(confined.__file__).read_text().replace(present, absent))
    monkeypatch.setattr(confined, "__file__", str(script))
    with pytest.raises(PaddockError, match=r"can't confine it: (Landlock|libnone)"):
        is_correct(DOUBLE, f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()
