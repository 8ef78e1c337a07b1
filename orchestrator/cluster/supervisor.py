"""`paddock up` and `paddock join` while they run: each keeps its part of the cluster alive."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agents.guards.services import restore_services
from agents.service import membership
from agents.service.agent import AgentSetup
from agents.service.head import Head
from agents.service.membership import Membership
from agents.system import folders
from agents.system.errors import InputError, PaddockError
from agents.system.locks import hold
from agents.system.progress import Progress
from orchestrator.cluster import network, ray_tls
from orchestrator.cluster.handshake import Hello, Welcome, software
from orchestrator.cluster.node import Node, NodePlan
from orchestrator.cluster.record_watch import RecordWatch
from orchestrator.spec.load import load_host_settings

_log = logging.getLogger("paddock")
_LOOK_S = 0.5
# How soon a host notices that the head's Ray has started again. Ray itself takes a minute.
_ASK_HEAD_S = 3.0


@contextmanager
def as_member(member: Membership) -> Iterator[None]:
    """One `up` or `join` to a PADDOCK_HOME."""
    refuse_if_running()
    membership.cluster_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    with hold(membership.lock_file(), "the last `paddock up` or `join`", Progress()):
        membership.announce(member)
        try:
            yield
        finally:
            membership.withdraw()
            # A service manager may be about to kill whatever else would do it.
            with suppress(PaddockError):
                restore_services(Progress())


def refuse_if_running() -> None:
    if member := membership.running():
        part = "the head" if member.role == "head" else "a host of the head"
        raise InputError(
            f"This machine is already {part} at {member.head.address}. `paddock down` stops that."
        )


def keep_doing(step: Callable[[], None]) -> None:
    """Until interrupted. A fault is logged when it is new, and the step is tried again."""
    last = None
    while True:
        try:
            step()
            last = None
        except (PaddockError, OSError) as error:
            if str(error) != last:
                _log.warning("%s", last := str(error))
            time.sleep(1)
        time.sleep(_LOOK_S)


def hello_from(host_name: str) -> Hello:
    machine_id = membership.secret_in(membership.cluster_folder() / "machine-id", 16)
    return Hello(host=host_name, machine_id=machine_id, software=software())


def greet(head: Head, host_name: str) -> Welcome:
    sent = hello_from(host_name).model_dump_json().encode()
    return Welcome.model_validate_json(head.call("/hello", sent, answer_s=15))


def take_leave(head: Head, host_name: str) -> None:
    """A head that does not hear of it finds out by the silence."""
    with suppress(PaddockError, OSError):
        head.call("/goodbye", hello_from(host_name).model_dump_json().encode(), answer_s=5)


def check_ray(head: Head, welcome: Welcome) -> None:
    """Before this host's node sends an existing Ray the token."""
    if welcome.ray_is_shared:
        ray_tls.check(welcome.ray_address, welcome.encryption, head.token_file)


class JoinedHost:
    def __init__(self, head: Head) -> None:
        self._head = head
        self._node = Node()
        self._joined: Welcome | None = None
        self._asked = 0.0

    def run(self) -> None:
        name = load_host_settings().name
        watch = RecordWatch(self._head, name)
        with as_member(Membership(role="host", pid=os.getpid(), head=self._head)), watch.running():
            try:
                keep_doing(self._step)
            finally:
                self._node.child.stop()
                take_leave(self._head, name)

    def _step(self) -> None:
        if self._node.child.is_running() and time.monotonic() - self._asked > _ASK_HEAD_S:
            self._asked = time.monotonic()
            # While the head is silent the node is left alone: its trial can still finish.
            now = Welcome.model_validate_json(self._head.call("/session", answer_s=5))
            if now.ray_session and now != self._joined:
                _log.info("The head's Ray has started again.")
                self._node.child.stop()
        if self._node.child.is_due:
            self._join()

    def _join(self) -> None:
        host = load_host_settings()
        welcome = greet(self._head, host.name)
        if welcome.ray_session is None:
            return
        check_ray(self._head, welcome)
        plan = NodePlan(
            ip=network.address_toward(self._head.address),
            ray_address=welcome.ray_address,
            is_ray_head=False,
            token_file=self._head.token_file,
            agent_for=welcome.store_id,
            ray_is_shared=welcome.ray_is_shared,
            encryption=welcome.encryption,
        )
        spool: Path = folders.home() / f"spool-{welcome.store_id}"
        self._node.start(plan, AgentSetup(host=host, spool_folder=spool, head=self._head))
        self._joined = welcome
        _log.info("Joining the head at %s as %s.", self._head.address, host.name)
