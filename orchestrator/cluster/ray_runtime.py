"""All of Ray's start-up. Nothing else may import Ray before this has.

Stock Ray probes cloud metadata addresses, reports usage, and opens a socket toward public DNS to
learn its own address. No option prevents all of that, so private parts are patched, and Ray is
pinned to the exact version that they were checked against.
"""

import logging
import os
import secrets
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import psutil

from agents.system.errors import PaddockError
from orchestrator.cluster import ray_tls

_ENVIRONMENT = {
    # Loopback only, and no probing for an outside address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "RAY_AUTH_MODE": "token",
    # Hosts of one cluster seldom have the same patch release, and pickles don't mind.
    "RAY_DEFAULT_PYTHON_VERSION_MATCH_LEVEL": "minor",
    # gRPC would send even loopback connections to a proxy.
    "no_grpc_proxy": "127.0.0.1,localhost",
    # Under `uv run`, Ray would upload the working directory and build a new environment.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # llama-server would inherit nice 15, and be the first that the kernel kills for memory.
    "RAY_worker_niceness": "0",
    "RAY_worker_oom_score_adjustment": "0",
    "RAY_NUM_THREADS_ENV_VARS": "",
    # Ray's monitor counts the whole host's memory, and would kill the agent for a large model.
    "RAY_memory_monitor_refresh_ms": "0",
    # After 20 s without an acknowledgement, an agent would drop its connection with the answer
    # unsent, and in a partition nobody hears that. The caller, with nothing left to send, would
    # wait for its own probe, after 300 s. So outlast the minute after which Ray gives a node up.
    "RAY_grpc_keepalive_timeout_ms": "120000",
    # The rest only spend CPU beside a measurement.
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_gpu_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_event_stats": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_raylet_check_gc_period_milliseconds": "1000",
    "RAY_object_manager_timer_freq_ms": "1000",
    "RAY_kill_idle_workers_interval_ms": "1000",
    "RAY_local_fs_monitor_interval_ms": "5000",
}
_ONE_WARM_WORKER = {
    "RAY_enable_worker_prestart": "1",
    "RAY_preload_python_modules": "orchestrator.cluster.warm_worker",
}
AGENT_MODULE = "agents.service.agent"
# The API server is the process that contacts the outside; the others only poll.
_PROCESSES_NOT_STARTED = ("start_api_server", "start_monitor", "start_log_monitor")
# The raylet's option for each helper, and the ports that it waits for. Both serve plain HTTP on the
# node's address, whatever RAY_USE_TLS says.
_METRICS_HELPER = {
    "--dashboard_agent_command=": (
        "METRICS_AGENT_PORT_NAME",
        "METRICS_EXPORT_PORT_NAME",
        "DASHBOARD_AGENT_LISTEN_PORT_NAME",
    )
}
_BOTH_HELPERS = _METRICS_HELPER | {"--runtime_env_agent_command=": ("RUNTIME_ENV_AGENT_PORT_NAME",)}
# The raylet insists on a process for each, and holds a pipe to it for as long as it lives.
_IDLE_HELPER = '/bin/sh -c "read _" helper'
# Ray adds about 66 bytes to its folder's path for sockets, whose limit is 107.
_LONGEST_TEMP_PARENT = 16
_TEMP_PREFIX = "paddock-"
_MARK = "made-by-paddock"
# On a loaded host, Ray can miss a 15 s deadline of its own at the first start.
_STARTS = 3
_STORE_BYTES = 80 << 20
STARTED = "started"
"""Appears in a node's folder once it takes connections."""


@contextmanager
def embedded_ray(*, for_agent: bool = False) -> Iterator[None]:
    """A private Ray on loopback. Enter it on the main thread: its processes die with the thread.

    `for_agent` starts less of Ray, while this process and one worker import the agent.
    """
    with temp_folder() as folder:
        token = folder / "token"
        token.touch(mode=0o600)
        token.write_text(_embedded_token())
        _set_environment(token, {})
        if for_agent:
            os.environ.update(_ONE_WARM_WORKER)
        import ray

        _patch()
        if for_agent:
            _do_without(_BOTH_HELPERS)
        on_terminate = signal.getsignal(signal.SIGTERM)
        try:
            with ThreadPoolExecutor(1) as meanwhile:
                if for_agent:
                    meanwhile.submit(import_module, AGENT_MODULE)
                _start(folder, workers=1 if for_agent else 0)
            _shut_sockets(folder)
            # Ray replaces the handler with one that exits at once.
            signal.signal(signal.SIGTERM, on_terminate)
            yield
        finally:
            ray.shutdown()


@cache
def _embedded_token() -> str:
    """Ray reads its token once in a process, however often it is started there."""
    return secrets.token_hex(32)


def run_node(
    ip: str,
    token_file: Path,
    folder: Path,
    role: Sequence[str],
    encryption: ray_tls.Encryption,
    *,
    is_shared: bool,
) -> None:
    """Be a node of a cluster until one of its processes dies."""
    _set_environment(token_file, ray_tls.variables(encryption, token_file, ip))
    _patch()
    _patch_for_cluster(ip)
    # Others' jobs have every node set up their runtime environments, and a raylet that can't ends.
    _do_without(_METRICS_HELPER if is_shared else _BOTH_HELPERS)
    from ray._private.node import Node
    from ray.scripts.scripts import start

    begin = Node.__init__

    def begin_and_watch(node: Node, *args: Any, **kwargs: Any) -> None:
        begin(node, *args, **kwargs)
        _shut_sockets(folder)
        (folder / STARTED).touch()
        threading.Thread(target=_exit_with_any_part, args=(node,), daemon=True).start()

    Node.__init__ = begin_and_watch  # type: ignore[method-assign,assignment]
    own = [
        f"--node-ip-address={ip}",
        f"--temp-dir={folder}",
        f"--object-store-memory={_STORE_BYTES}",
    ]
    start.main(["--block", "--num-cpus=0", "--num-gpus=0", *own, *role])


def _exit_with_any_part(node: Any) -> None:
    """Ray itself would block for ever after a raylet that ended in good order."""
    while not (dead := node.dead_processes()):
        time.sleep(0.5)
    with suppress(OSError):
        print(f"Ray's {dead[0][0]} has ended.", flush=True)
    os._exit(1)


def connect(
    address: str,
    ip: str,
    token_file: Path,
    namespace: str,
    encryption: ray_tls.Encryption = "token",
) -> None:
    """As a driver, beside a node that `run_node` keeps at `ip`."""
    _set_environment(token_file, ray_tls.variables(encryption, token_file, ip))
    import ray

    _patch()
    _patch_for_cluster(ip)
    on_terminate = signal.getsignal(signal.SIGTERM)
    ray.init(
        address=address,
        _node_ip_address=ip,
        namespace=f"paddock-{namespace}",
        job_config=_job_config(),
        log_to_driver=False,
        logging_level=logging.ERROR,
    )
    # Ray's own handler prints a stack, as for a crash.
    signal.signal(signal.SIGTERM, on_terminate)


def _patch_for_cluster(ip: str) -> None:
    from ray._private import ray_constants, services

    # Left to itself, each would open a socket toward public DNS to learn this.
    services.node_ip_address_from_perspective = lambda address=None: ip  # type: ignore[attr-defined]
    ray_constants.ENABLE_RAY_CLUSTER = True


def _set_environment(token: Path, tls: Mapping[str, str]) -> None:
    if "ray" in sys.modules and os.environ.get("RAY_USAGE_STATS_REPORT_URL") != "disabled":
        raise PaddockError("Ray was imported before Paddock could configure it.")
    # The user's own Ray settings could name another cluster. Ray refuses to import when only one
    # of AMD's device variables is set, and trials are pinned by id without them.
    for name in [n for n in os.environ if n.startswith("RAY_") or n == "ROCR_VISIBLE_DEVICES"]:
        del os.environ[name]
    os.environ.update(_ENVIRONMENT, RAY_AUTH_TOKEN_PATH=str(token), **tls)


def _patch() -> None:
    from ray._private.node import Node
    from ray._private.resource_and_label_spec import ResourceAndLabelSpec

    # Finding a TPU would send a query to the metadata address. Paddock finds its own cards.
    ResourceAndLabelSpec._get_current_node_accelerator = staticmethod(lambda *args: (None, 0))  # type: ignore[method-assign,assignment]
    for name in _PROCESSES_NOT_STARTED:
        if not hasattr(Node, name):
            raise PaddockError("This is not the Ray that Paddock needs. Reinstall Paddock.")
        setattr(Node, name, lambda *args, **kwargs: None)
    _keep_folders_private()
    skip_unused_serializers()


def _keep_folders_private() -> None:
    """Ray would open them, with their logs and sockets, to every user."""
    from ray._common import utils
    from ray._private.node import Node

    start_raylet = Node.start_raylet

    def start_with_our_workers(node: Any, *args: Any, **kwargs: Any) -> None:
        node._ray_params.worker_path = str(Path(__file__).with_name("default_worker.py"))
        start_raylet(node, *args, **kwargs)

    utils.try_make_directory_shared = lambda directory_path: Path(directory_path).chmod(0o700)
    Node.start_raylet = start_with_our_workers  # type: ignore[method-assign,assignment]


def skip_unused_serializers() -> None:
    """Ray would import pyarrow, numpy and pydantic 1, for types that Paddock never sends."""
    from ray.util import serialization_addons

    serialization_addons.apply = lambda serialization_context: None


def _do_without(helpers: Mapping[str, Sequence[str]]) -> None:
    """The raylet would wait a second for two helpers, of metrics and of runtime environments."""
    from ray._private import services
    from ray._private.node import Node

    compiled = import_module("ray._raylet")
    start_process, start_raylet = services.start_ray_process, Node.start_raylet

    def start_without(command: list[str], *args: Any, **kwargs: Any) -> Any:
        idle = [f"{option}{_IDLE_HELPER}" for option in helpers]
        kept = [word for word in command if not word.startswith(tuple(helpers))]
        return start_process(kept if kept == command else kept + idle, *args, **kwargs)

    def start_and_await(node: Any, *args: Any, **kwargs: Any) -> None:
        for name in chain(*helpers.values()):
            # As a helper says that it serves nothing.
            compiled.persist_port(
                node.get_session_dir_path(), node.node_id, getattr(compiled, name), -1
            )
        start_raylet(node, *args, **kwargs)
        # Ray itself looks for it only once a second.
        gcs, deadline = node.get_gcs_client(), time.monotonic() + 1
        while time.monotonic() < deadline and not gcs.get_all_node_info():
            time.sleep(0.01)

    services.start_ray_process = start_without
    Node.start_raylet = start_and_await  # type: ignore[method-assign,assignment]


class _NoFolders(list[str]):
    def extend(self, folders: Iterable[str]) -> None:
        pass


def _job_config() -> Any:
    """Ray would have agents import from the driver's working directory before anywhere else."""
    from ray.job_config import JobConfig

    config = JobConfig()
    config._py_driver_sys_path = _NoFolders()
    return config


def _start(folder: Path, workers: int) -> None:
    import ray

    for tries_left in reversed(range(_STARTS)):
        try:
            ray.init(
                address="local",
                include_dashboard=False,
                # It starts a worker for each.
                num_cpus=workers,
                num_gpus=0,
                object_store_memory=_STORE_BYTES,
                log_to_driver=False,
                logging_level=logging.ERROR,
                _temp_dir=str(folder),
                job_config=_job_config(),
            )
            return
        except Exception as error:
            ray.shutdown()
            if not tries_left or "timed out" not in str(error):
                raise PaddockError(f"Ray did not start: {error}") from error


@contextmanager
def temp_folder() -> Iterator[Path]:
    parent = Path(tempfile.gettempdir())
    if len(os.fsencode(parent)) > _LONGEST_TEMP_PARENT:
        parent = Path("/tmp")
    _remove_abandoned(parent)
    folder = Path(tempfile.mkdtemp(prefix=f"{_TEMP_PREFIX}{os.getpid()}-", dir=parent))
    try:
        (folder / _MARK).touch()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _shut_sockets(folder: Path) -> None:
    for each in folder.glob("session_latest/sockets/*"):
        each.chmod(0o600)


def _remove_abandoned(parent: Path) -> None:
    """Folders that a killed Paddock of this user left. Those still in use are made private."""
    for mark in parent.glob(f"{_TEMP_PREFIX}[0-9]*-*/{_MARK}"):
        pid = mark.parent.name.split("-")[1]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(mark.parent, ignore_errors=True)
        with suppress(OSError):
            if not mark.parent.is_symlink() and mark.parent.stat().st_uid == os.getuid():
                mark.parent.chmod(0o700)
