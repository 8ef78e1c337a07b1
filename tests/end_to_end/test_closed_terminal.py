"""`paddock run` on a real pseudo-terminal that is then closed, with real Ray and llama-server."""

import os
import pty
import re
import shlex
import subprocess
import threading
from contextlib import suppress

import psutil
import pytest

from tests.end_to_end.test_main_job import first_attempts, frozen_server
from tests.support.lab import PADDOCK, eventually, is_gone


class Terminal:
    def __init__(self, lab, argv):
        self._shown = lab.folder / "stderr"
        self._shown.touch()
        self._ours, theirs = pty.openpty()
        env = os.environ | {"TERM": "xterm", "HISTFILE": os.devnull}
        self.process = subprocess.Popen(argv, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        os.set_blocking(self._ours, False)
        self._closing = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        while not self._closing.wait(0.02):
            with suppress(OSError), self._shown.open("ab") as shown:
                shown.write(re.sub(rb"\x1b\[[0-9;]*m", b"", os.read(self._ours, 1 << 16)))

    def type(self, line):
        os.write(self._ours, f"{line}\n".encode())

    def close(self):
        self._closing.set()
        self._reader.join()
        os.close(self._ours)


@pytest.mark.parametrize("shell", [False, True])
def test_closing_the_terminal_is_an_interrupt_and_loses_nothing(real_lab, twins, tmp_path, shell):
    command = [*PADDOCK, "run", str(twins)]
    status = tmp_path / "status"
    # A shell passes the hang-up on to the whole process group, and the kernel then does too.
    terminal = Terminal(
        real_lab, ["setsid", "--ctty", *(["bash", "--norc", "-i"] if shell else command)]
    )
    if shell:
        noting = f"trap : HUP; {shlex.join(command)}; echo $? > {status}"
        terminal.type(shlex.join(["sh", "-c", noting]))
    frozen_server(real_lab)
    started = psutil.Process(terminal.process.pid).children(recursive=True)
    measured = [attempt["id"] for attempt in first_attempts(real_lab.json("show"))]

    terminal.close()

    ended = terminal.process.wait(120)
    assert (
        int(eventually(lambda: status.exists() and status.read_text())) if shell else ended
    ) == 130
    eventually(lambda: all(map(is_gone, started)))
    report = real_lab.json("show")
    kept = [attempt["id"] for attempt in first_attempts(report)]
    assert len(kept) == 2 and kept == measured
    assert [attempt["state"] for attempt in report["attempts"]].count("lost") == 1


def test_a_disowned_run_outlives_its_terminal(real_lab, twins):
    terminal = Terminal(real_lab, ["setsid", *PADDOCK, "run", str(twins)])
    server = frozen_server(real_lab)
    terminal.close()
    server.resume()
    assert terminal.process.wait(120) == 0
    assert real_lab.report().state == "done"
