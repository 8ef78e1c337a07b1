"""Ray with none of Paddock in it, but started as Paddock starts it, so that it contacts nothing.

Run as a module, it prints a line once it is up, and ends when its input does.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestrator.cluster import ray_runtime

_IP = "127.0.0.1"


@contextmanager
def bare_ray(*arguments: str) -> Iterator[int]:
    """Its pid, once it is up. `init` is `ray.init()` alone; `embedded` adds one idle actor.

    `driver ADDRESS TOKEN_FILE LABEL` puts that actor on a cluster's node that has the label.
    """
    command = [sys.executable, "-m", __name__, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        if not process.stdout.readline():
            sys.exit("Ray did not start.")
        yield process.pid


class _Idle:
    def answer(self) -> None:
        pass


def _idle_actor(**placement: object) -> object:
    import ray

    actor = ray.remote(_Idle).options(num_cpus=0, **placement).remote()
    ray.get(actor.answer.remote())
    return actor


def _stay(*_kept: object) -> None:
    print("up", flush=True)
    sys.stdin.read()


def _main(role: str, *arguments: str) -> None:
    if role == "driver":
        address, token_file, label = arguments
        ray_runtime.connect(address, _IP, Path(token_file), "bare")
        _stay(_idle_actor(label_selector=dict([label.split("=")])))
        return
    with ray_runtime.embedded_ray():
        _stay(_idle_actor() if role == "embedded" else None)


if __name__ == "__main__":
    _main(*sys.argv[1:])
