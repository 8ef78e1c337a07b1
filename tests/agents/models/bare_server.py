"""Real llama-server with nothing of Paddock's around it, to hold predictions against."""

import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx


@contextmanager
def bare_server(llama_bin, folder, *flags):
    """Yields a client and the path of the log."""
    log = folder / "llama-server.log"
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    fixed = f"--host 127.0.0.1 --port {port} -t 1 -td 1 --fit off -lv 4".split()
    with log.open("wb") as output:
        command = [llama_bin / "llama-server", *fixed, *map(str, flags)]
        process = subprocess.Popen(command, stdout=output, stderr=output, env={"HOME": str(folder)})
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            deadline = time.monotonic() + 60
            while not _is_ready(client, log):
                assert process.poll() is None, log.read_text(errors="replace")[-2000:]
                assert time.monotonic() < deadline
                time.sleep(0.02)
            yield client, log
    finally:
        process.kill()
        process.wait()


def buffer_mib(log, kind):
    return [float(size) for size in re.findall(rf"{kind} buffer size = +(\S+)", log.read_text())]


def _is_ready(client, log):
    # The log is written by a thread of its own, and may lag behind the server.
    with suppress(httpx.TransportError):
        return client.get("/health").is_success and b"listening on" in log.read_bytes()
    return False
