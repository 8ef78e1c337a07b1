"""docker and podman: throwaway containers that can't outlive us."""

import os
import re
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from agents.builds.machine import PROBE_TIMEOUT_S, Launch
from agents.protocol.host_settings import BuildSettings
from agents.system.errors import InputError, PaddockError
from agents.system.folders import expand_home

# What the engine's client needs in order to find its daemon, storage and registry logins.
_CLIENT_VARIABLES = re.compile(
    r"PATH|HOME|USER|TMPDIR|DBUS_SESSION_BUS_ADDRESS|REGISTRY_AUTH_FILE|XDG_\w+|"
    r"DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)|CONTAINERS?_(HOST|\w*CONF)"
)
# A container belongs to the daemon and survives its client. So a detached shell reads a pipe that
# only we hold, and if that closes without a word, it removes the container. It does so again
# after the client has been killed, which may have been creating the container just then.
_REAPER = """exec 3<&0 </dev/null
( trap '' TERM INT HUP; read _ <&3 || { "$@"; sleep 3; "$@"; } ) >/dev/null 2>&1 &"""


@dataclass(frozen=True)
class Engine:
    program: str

    @property
    def is_podman(self) -> bool:
        return "podman" in Path(self.program).resolve().name

    @property
    def env(self) -> dict[str, str]:
        return {k: v for k, v in os.environ.items() if _CLIENT_VARIABLES.fullmatch(k)}

    def output(self, *arguments: str) -> str | None:
        """What the engine prints; None if it fails."""
        try:
            done = subprocess.run(
                [self.program, *arguments],
                env=self.env,
                capture_output=True,
                timeout=PROBE_TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            return None
        return None if done.returncode else done.stdout.decode(errors="replace").strip()

    def image_id(self, name: str) -> str | None:
        return self.output("image", "inspect", "--format={{.Id}}", name)

    @contextmanager
    def container(
        self, image: str, argv: Sequence[str], env: Mapping[str, str], flags: Sequence[str]
    ) -> Iterator[Launch]:
        """The command that runs `argv` in `image`. On leaving, the container is removed."""
        name = f"paddock-{uuid.uuid4().hex[:16]}"
        if broken := [each for each, value in env.items() if re.search(r"[\r\n]", each + value)]:
            raise InputError(f"{broken[0]} holds a line break, which no container can be given.")
        # In a file, values stay out of process lists and can't steer the engine's own client.
        with tempfile.NamedTemporaryFile("w", prefix=name) as variables, self._removing(name):
            variables.writelines(f"{each}={value}\n" for each, value in env.items())
            variables.flush()
            run = [self.program, "run", "--rm", "--pull=never", f"--name={name}", *self._user()]
            # llama.cpp loads backends from its working folder, and an image's may hold a build.
            run += ["--workdir=/", f"--env-file={variables.name}"]
            run += [*flags, f"--entrypoint={argv[0]}"]
            yield _Contained([*run, image, *argv[1:]], self.env, self, name)

    def removal_of(self, name: str) -> list[str]:
        return ["rm", "--force", *(["--time=0"] if self.is_podman else []), name]

    def _user(self) -> list[str]:
        # Files must end up ours. In rootless podman, the container's root is already us.
        if self.is_podman:
            return ["--security-opt=label=disable"]
        return [f"--user={os.getuid()}:{os.getgid()}"]

    @contextmanager
    def _removing(self, name: str) -> Iterator[None]:
        remove = self.removal_of(name)
        watched, held = os.pipe()
        with os.fdopen(watched, "rb") as reading, os.fdopen(held, "wb", buffering=0) as writing:
            reaper = ["/bin/sh", "-c", _REAPER, "paddock-reaper", self.program, *remove]
            subprocess.run(reaper, stdin=reading, env=self.env, start_new_session=True, check=True)
            try:
                yield
            finally:
                if self.output(*remove) is not None:
                    writing.write(b"removed\n")


@dataclass(frozen=True)
class _Contained(Launch):
    engine: Engine
    name: str

    def server_pid(self, child_pid: int) -> int | None:
        deadline = time.monotonic() + PROBE_TIMEOUT_S
        while _is_running(child_pid) and time.monotonic() < deadline:
            pid = self.engine.output("container", "inspect", "--format={{.State.Pid}}", self.name)
            if pid and pid.isdigit() and int(pid):
                return int(pid)
            time.sleep(0.05)
        return None

    def kill(self) -> None:
        self.engine.output(*self.engine.removal_of(self.name))


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def find_engine(settings: BuildSettings, image: str) -> Engine:
    """podman and docker keep their images apart, so with both it is the one that has `image`."""
    names = [settings.container_engine] if settings.container_engine else ["podman", "docker"]
    engines = [Engine(str(path)) for name in names if (path := shutil.which(expand_home(name)))]
    if len(engines) > 1:
        return next((engine for engine in engines if engine.image_id(image)), engines[0])
    if engines:
        return engines[0]
    raise PaddockError(
        f'"image" needs a container engine, and {" or ".join(names)} was not found. Install one, '
        'or set "builds.container_engine" in host.yaml.'
    )


def mount(path: Path, *, writable: bool = False) -> str:
    """At the same path inside, so that command lines and logs read the same on both sides."""
    if ":" in str(path):
        raise InputError(f"{path} can't be mounted in a container: its name holds a colon.")
    return f"--volume={path}:{path}:{'rw' if writable else 'ro'}"


def render_node_flags(engine: Engine) -> list[str]:
    if engine.is_podman:
        return ["--device=/dev/dri", "--group-add=keep-groups"]
    # By number: "render" is another group in the image, or none.
    nodes = [*Path("/dev").glob("kfd"), *Path("/dev/dri").glob("renderD*")]
    groups = sorted({node.stat().st_gid for node in nodes})
    return ["--device=/dev/dri", *(f"--group-add={group}" for group in groups)]
