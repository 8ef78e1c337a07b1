"""One process of llama-server or llama-bench, from its start to its end."""

import os
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import httpx

from agents.builds.machine import Launch
from agents.engine.client import Client
from agents.engine.early_api import end_tokens_in
from agents.engine.failures import USAGE, ServerFailure, explain_exit, find_sign
from agents.engine.listening import port_of
from agents.engine.replies import LOG_GAP
from agents.protocol.host_settings import Timeouts
from agents.system.children import supervised
from agents.system.errors import Gone, PaddockError
from agents.system.progress import Progress

# Of a longer log, the start (the load) and the end (the failure) are kept.
KEPT_LOG_BYTES = 1 << 20
_LOG_HALF_BYTES = KEPT_LOG_BYTES // 2
# The log lies in a temporary file, which may be in RAM. Even `verbose` needs hours to write this.
LARGEST_LOG_BYTES = 512 << 20
_LOG_CHECK_S = 0.5
_FOLLOW_S = 0.01
# A dying server closes its socket before it has finished printing its backtrace.
_DYING_S = 3.0
# Listing flags or devices initialises the GPU runtime, which can take this long when cold.
_QUESTION_S = 120
# llama.cpp looks for libraries and backends in its working folder, so it must not be the user's.
_NOWHERE = Path("/")
# An n-gram config starts a server for every request, and their logs are nearly all alike.
LARGEST_ATTEMPT_LOG_CHARACTERS = 4 << 20


class Server:
    """`log` stays readable after the process has ended."""

    def __init__(self, timeouts: Timeouts, progress: Progress) -> None:
        self._timeouts = timeouts
        self._progress = progress
        self._process: subprocess.Popen[bytes] | None = None
        self._launch: Launch | None = None
        self._output: IO[bytes] | None = None
        self._final_log = ""
        self._flooded = False

    @property
    def log(self) -> str:
        return _read_log(self._output) if self._output else self._final_log

    @contextmanager
    def running(self, launch: Launch) -> Iterator[int]:
        """Start the process and give its pid; it is gone when the block is left."""
        self._launch, argv, env = launch, launch.argv, launch.env
        with tempfile.TemporaryFile() as self._output:
            try:
                with (
                    supervised(argv, env=env, output=self._output, cwd=_NOWHERE) as self._process,
                    self._progress.on_stop(self.kill),
                    self._log_limited(self._output),
                ):
                    yield self._process.pid
            finally:
                self._final_log, self._output = self.log, None

    @contextmanager
    def connected(self) -> Iterator[Client]:
        """Wait for the load. Inside the block, a server that dies or hangs is a ServerFailure."""
        with ExitStack() as stack:
            try:
                yield self._wait_until_loaded(stack)
            except httpx.TimeoutException:
                raise self._hang("The server") from None
            except httpx.HTTPError as error:
                reason = f"The connection to the server broke: {error}"
                raise self._real_cause(ServerFailure("bad_reply", reason), _DYING_S) from None
            except ServerFailure as failure:
                if failure.cause != "bad_reply":
                    raise
                raise self._real_cause(failure, 0.2) from None

    def lines(self) -> Iterator[str]:
        """Follow a program that ends by itself. A bad end or a long silence is a ServerFailure."""
        assert self._process and self._output
        offset, unfinished, heard = 0, b"", time.monotonic()
        while True:
            exit_code = self._process.poll()
            if data := os.pread(self._output.fileno(), _LOG_HALF_BYTES, offset):
                offset, heard = offset + len(data), time.monotonic()
                *lines, unfinished = (unfinished[-_LOG_HALF_BYTES:] + data).split(b"\n")
                yield from (line.decode(errors="replace") for line in lines)
            elif exit_code == 0:
                return
            elif exit_code is not None:
                self._progress.check()
                raise self._explain_exit(exit_code)
            elif time.monotonic() - heard > self._timeouts.silence_s:
                raise self._hang("llama-bench")
            else:
                self._progress.sleep(_FOLLOW_S)

    def kill(self) -> None:
        """Safe from any thread."""
        if self._process and self._launch:
            self._process.kill()
            self._launch.kill()

    @contextmanager
    def _log_limited(self, output: IO[bytes]) -> Iterator[None]:
        ended = threading.Event()

        def look() -> None:
            while not ended.wait(_LOG_CHECK_S):
                if os.fstat(output.fileno()).st_size > LARGEST_LOG_BYTES:
                    self._flooded = True
                    self.kill()

        looker = threading.Thread(target=look, name="log-limit", daemon=True)
        looker.start()
        try:
            yield
        finally:
            ended.set()
            looker.join()

    def _hang(self, who: str) -> ServerFailure:
        return ServerFailure(
            "hang",
            f"{who} sent nothing for {self._timeouts.silence_s:g} s and was stopped. "
            "If it is only slow, raise timeouts.silence_s in host.yaml.",
        )

    def _explain_exit(self, exit_code: int) -> ServerFailure:
        if self._flooded:
            return ServerFailure(
                "crash",
                f"The server's log passed the limit of {LARGEST_LOG_BYTES >> 20} MiB, so it was "
                "stopped. Remove verbose from its flags, or see in its log what it repeats.",
            )
        return explain_exit(self.log, exit_code)

    def _wait_until_loaded(self, stack: ExitStack) -> Client:
        assert self._process
        began = time.monotonic()
        client = None
        while (waited_s := time.monotonic() - began) < self._timeouts.load_s:
            if (exit_code := self._process.poll()) is not None:
                self._progress.check()
                raise self._explain_exit(exit_code)
            if client is None and (port := port_of(self.log, self._server_pid)):
                client = Client(port, self._timeouts.silence_s, end_tokens_in(self.log))
                stack.callback(client.close)
            if client and client.is_healthy():
                client.calibrate()
                return client
            self._progress.sleep(min(0.1, 0.01 + waited_s / 100))
        raise ServerFailure(
            "hang",
            f"The server was not ready after {self._timeouts.load_s:g} s and was stopped. If the "
            "model loads slowly, raise timeouts.load_s in host.yaml.",
        )

    def _server_pid(self) -> int | None:
        assert self._process and self._launch
        return self._launch.server_pid(self._process.pid)

    def _real_cause(self, symptom: ServerFailure, patience_s: float) -> ServerFailure:
        assert self._process
        self._progress.check()
        with suppress(subprocess.TimeoutExpired):
            exit_code = self._process.wait(patience_s)
            return self._explain_exit(exit_code)
        return find_sign(self.log) or symptom


def ask_binary(argv: Sequence[str], env: Mapping[str, str], progress: Progress) -> str:
    """The output of a run that only prints and exits, such as --help."""
    tools = (Path(word).name for word in argv if word.endswith(("-bench", "-fit-params")))
    asked = next(tools, "llama-server") + f" {argv[-1]}" * argv[-1].startswith("--")
    with tempfile.TemporaryFile() as output:
        with (
            supervised(argv, env=env, output=output, cwd=_NOWHERE) as process,
            progress.on_stop(process.kill),
        ):
            try:
                exit_code = process.wait(_QUESTION_S)
            except subprocess.TimeoutExpired:
                raise PaddockError(
                    f"{asked} did not finish within {_QUESTION_S} s. Run it by hand to see why."
                ) from None
        progress.check()
        text = _read_log(output)
    # Some builds end their help as they end a mistake.
    if exit_code and not (exit_code == 1 and argv[-1] == "--help" and USAGE.search(text)):
        # With this status, the loader or a shell says that something it needs is missing.
        kind = Gone if exit_code == 127 else PaddockError
        failure = explain_exit(text, exit_code)
        raise kind(f"{asked} failed. {failure}") from failure
    return text


def _read_log(output: IO[bytes]) -> str:
    # pread leaves the offset alone, which the server shares.
    size = os.fstat(output.fileno()).st_size
    if size <= 2 * _LOG_HALF_BYTES:
        return os.pread(output.fileno(), size, 0).decode(errors="replace")
    head = os.pread(output.fileno(), _LOG_HALF_BYTES, 0)
    tail = os.pread(output.fileno(), _LOG_HALF_BYTES, size - _LOG_HALF_BYTES)
    gap = f"\n[{size - 2 * _LOG_HALF_BYTES} {LOG_GAP}\n".encode()
    return (head + gap + tail).decode(errors="replace")


class Logs:
    """Past the limit, the earliest are kept, and the last, which holds any failure."""

    def __init__(self) -> None:
        self._kept: list[tuple[tuple[str, ...], str]] = []
        self._left_out = 0

    def add(self, argv: Sequence[str], log: str) -> None:
        self._kept.append((tuple(argv), log))
        size = sum(len(text) for _, text in self._kept)
        while size > LARGEST_ATTEMPT_LOG_CHARACTERS and len(self._kept) > 2:
            size -= len(self._kept.pop(-2)[1])
            self._left_out += 1

    def text(self, recorded_command: Sequence[str]) -> str:
        """A process with another command than the recorded one has its own above its log."""
        parts = [
            log if argv == tuple(recorded_command) else f"$ {shlex.join(argv)}\n{log}"
            for argv, log in self._kept
        ]
        if self._left_out:
            parts[-2] += f"\n[the logs of {self._left_out} more processes are left out]"
        return "\n[a fresh server]\n".join(parts)
