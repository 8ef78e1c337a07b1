"""Starting `up` and `join` in the background, and stopping them."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from agents.service import membership
from agents.service.head import Head, Unreachable, checked_address, read_token
from agents.service.membership import Membership
from agents.system.errors import InputError, PaddockError
from agents.system.frozen import Frozen
from agents.system.locks import is_held
from orchestrator import api
from orchestrator.cluster import network, ray_tls, supervisor
from orchestrator.cluster.child import log_file, open_log
from orchestrator.cluster.options import HeadOptions
from orchestrator.scheduler.leadership import current_leader
from orchestrator.scheduler.observer import start_logging
from orchestrator.spec.load import load_host_settings
from orchestrator.store.database import Store

# Ray's first start, without bytecode, on a loaded host.
_START_S = 180
# A stopped service may take minutes to load its model again.
_STOP_S = 600
_RAY_PORT = 6379
# Ray will not start on one of these.
_PORTS_OF_WORKERS = range(10002, 20000)


class Started(Frozen):
    """The JSON of `paddock up` and `paddock join`."""

    address: str
    token_file: Path
    log: Path
    host: str | None
    devices: tuple[str, ...]


def head_options(
    listen: str | None,
    port: int,
    ray: str | None,
    with_agent: bool,
    lease_s: float,
    unencrypted_ray: bool,
) -> HeadOptions:
    existing = None
    if unencrypted_ray and not ray:
        raise InputError("--unencrypted-ray goes with --ray. Paddock's own Ray always encrypts.")
    if port + 1 in _PORTS_OF_WORKERS and not ray:
        raise InputError(
            "Ray takes the port after --port, and keeps 10002 to 19999 for its workers. Give a "
            "--port up to 10000, or from 20000."
        )
    if ray:
        host, _, ray_port = checked_address(ray, _RAY_PORT).rpartition(":")
        existing = f"{network.resolved(host)}:{ray_port}"
        if not membership.token_file().exists():
            raise InputError("With --ray, name that cluster's own token in PADDOCK_TOKEN_FILE.")
    if listen:
        ip = network.resolved(listen)
    else:
        ip = network.address_toward(existing) if existing else network.own_address()
    membership.secret_in(membership.token_file(), 64)
    read_token(membership.token_file())
    encryption = ray_tls.for_existing_ray(unencrypted=unencrypted_ray) if existing else "token"
    return HeadOptions(ip, port, existing, with_agent, lease_s, encryption)


def run_head(options: HeadOptions) -> None:
    from orchestrator.cluster.head import RunningHead

    start_logging()
    with suppress(Unreachable):
        _check_existing_ray(options)
    with suppress(KeyboardInterrupt):
        RunningHead(options).run()


def run_host(head: Head) -> None:
    start_logging()
    # At boot the head may be the slower one. A refusal, though, won't pass by itself.
    with suppress(Unreachable):
        _check_head(head, load_host_settings().name)
    with suppress(KeyboardInterrupt):
        supervisor.JoinedHost(head).run()


def start_head(options: HeadOptions) -> Started:
    from orchestrator.cluster.notifying import load_recipients

    supervisor.refuse_if_running()
    load_recipients()
    host = load_host_settings().name if options.with_agent else None
    with Store.open().read() as tx:
        if leader := current_leader(tx):
            holder = leader.head_address or f"`paddock run` of {leader.experiment_id}"
            raise PaddockError(
                f"This store has a scheduler already: {holder}. Wait for it, or stop it first."
            )
    network.listen(options.ip, options.port).close()
    _check_existing_ray(options)
    if not options.existing_ray:
        network.listen(options.ip, options.port + 1).close()
    arguments = ["up", f"--listen={options.ip}", f"--port={options.port}"]
    arguments += [f"--lease={options.lease_s}", "--agent" if host else "--no-agent"]
    arguments += [f"--ray={options.existing_ray}"] if options.existing_ray else []
    arguments += ["--unencrypted-ray"] if options.encryption == "none" else []
    return _start("head", arguments, options.head, host)


def start_host(head: Head) -> Started:
    supervisor.refuse_if_running()
    host = load_host_settings().name
    _check_head(head, host)
    return _start("host", ["join", head.address, f"--token-file={head.token_file}"], head, host)


def stop() -> Membership | None:
    """Its children end with it, so nothing else is signalled."""
    member = membership.running()
    if member:
        with suppress(ProcessLookupError):
            os.kill(member.pid, signal.SIGTERM)
        if not _happens(lambda: not is_held(membership.lock_file()), _STOP_S, 0.1):
            raise PaddockError(f"Process {member.pid} has not ended. See {log_file(member.role)}.")
    return member


def _start(role: str, arguments: Sequence[str], head: Head, host: str | None) -> Started:
    log = log_file(role)
    with open_log(role) as output:
        logged_before = output.tell()
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "orchestrator", *arguments, "--foreground"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    before: list[object] = []
    devices: list[str] = []

    def is_ready() -> bool:
        if process.poll() is not None:
            raise PaddockError(log.read_bytes()[logged_before:].decode(errors="replace").strip())
        try:
            status = api.current_status.through(head, 0)
        except Unreachable:
            return False
        own = next((each for each in status.hosts if each.name == host), None)
        # Heard from since we began: an earlier `join` of this host may have ended just now.
        before[:] = before or [own and own.seen_at]
        devices[:] = [card.model for card in status.cards if own and card.id in own.device_ids]
        return bool(status.head) and (host is None or (own and own.seen_at) not in before)

    try:
        if not _happens(is_ready, _START_S, 0.5):
            raise PaddockError(
                f"It did not come up within {_START_S} s, and was stopped again. The head and its "
                f"hosts must reach each other on all of Ray's ports. See the logs in {log.parent}."
            )
    except BaseException:
        process.terminate()
        raise
    return Started(
        address=head.address, token_file=head.token_file, log=log, host=host, devices=tuple(devices)
    )


def _check_existing_ray(options: HeadOptions) -> None:
    if options.existing_ray:
        _say_if_exposed(options.existing_ray, options.encryption)
        ray_tls.check(options.existing_ray, options.encryption, options.head.token_file)


def _check_head(head: Head, host: str) -> None:
    welcome = supervisor.greet(head, host)
    _say_if_exposed(welcome.ray_address, welcome.encryption)
    supervisor.check_ray(head, welcome)


def _say_if_exposed(ray_address: str, encryption: ray_tls.Encryption) -> None:
    if encryption == "none":
        words = f"The head uses the Ray at {ray_address} without TLS: {ray_tls.EXPOSURE}."
        print(words, file=sys.stderr, flush=True)


def _happens(condition: Callable[[], bool], within_s: float, every_s: float) -> bool:
    deadline = time.monotonic() + within_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(every_s)
    return True
