"""The head: a gateway, a Ray node and a scheduler, with an agent of its own unless told not to."""

import logging
import os

from agents.service import membership
from agents.service.agent import AgentSetup
from agents.service.head import read_token
from agents.service.membership import Membership
from orchestrator.cluster import network, ray_tls
from orchestrator.cluster.child import Child
from orchestrator.cluster.driver import DriverPlan
from orchestrator.cluster.gateway import admit, gateway, serving
from orchestrator.cluster.handshake import Welcome
from orchestrator.cluster.node import Node, NodePlan, environment
from orchestrator.cluster.notifying import Notifier
from orchestrator.cluster.options import HeadOptions
from orchestrator.cluster.supervisor import as_member, hello_from, keep_doing
from orchestrator.scheduler.leadership import spool_folder
from orchestrator.spec.load import load_host_settings
from orchestrator.store import leadership
from orchestrator.store.database import Store

_log = logging.getLogger("paddock")


class RunningHead:
    def __init__(self, options: HeadOptions) -> None:
        self._options = options
        self._store = Store.open()
        with self._store.write() as tx:
            self._store_id = leadership.get_or_add(tx).store_id
        self._node = Node()
        self._scheduler = Child("scheduler")
        self._session: str | None = None

    def run(self) -> None:
        options = self._options
        app = gateway(self._store, read_token(options.head.token_file), self._welcome)
        member = Membership(
            role="head", pid=os.getpid(), head=options.head, store=membership.store_in_use()
        )
        with (
            network.listen(options.ip, options.port) as door,
            as_member(member),
            serving(app, door),
            Notifier(self._store, _log.warning).beside_head(options.head.address),
        ):
            _log.info("The head is at %s, with the store at %s.", options.head.address, self._store)
            try:
                keep_doing(self._step)
            finally:
                self._scheduler.stop()
                self._node.child.stop()

    def _welcome(self) -> Welcome:
        options = self._options
        return Welcome(
            ray_address=options.ray_address,
            # Someone else's Ray outlives our node of it, and so may the hosts.
            ray_session=options.existing_ray or self._session,
            store_id=self._store_id,
            ray_is_shared=options.existing_ray is not None,
            encryption=options.encryption,
        )

    def _step(self) -> None:
        self._session = self._node.session()
        if self._session is None:
            # It would wait a minute for a Ray that is not coming back.
            self._scheduler.stop()
        if self._node.child.is_due:
            self._start_node()
        if self._session and self._scheduler.is_due:
            self._start_scheduler()

    def _start_node(self) -> None:
        options, setup = self._options, None
        if options.existing_ray:
            ray_tls.check(options.existing_ray, options.encryption, options.head.token_file)
        if options.with_agent:
            host = load_host_settings()
            admit(self._store, hello_from(host.name))
            setup = AgentSetup(host=host, spool_folder=spool_folder(self._store), head=options.head)
        plan = NodePlan(
            ip=options.ip,
            ray_address=options.ray_address,
            is_ray_head=options.existing_ray is None,
            token_file=options.head.token_file,
            agent_for=self._store_id if setup else None,
            ray_is_shared=options.existing_ray is not None,
            encryption=options.encryption,
        )
        self._node.start(plan, setup)

    def _start_scheduler(self) -> None:
        options = self._options
        plan = DriverPlan(
            ip=options.ip,
            ray_address=options.ray_address,
            head=options.head,
            store_id=self._store_id,
            lease_s=options.lease_s,
            encryption=options.encryption,
        )
        env = environment(options.encryption)
        if env.get("PADDOCK_DB"):
            # A relative SQLite path would mean another file where the child starts.
            env["PADDOCK_DB"] = self._store.url.render_as_string(hide_password=False)
        self._scheduler.start(DriverPlan.__module__, [plan.model_dump_json()], env)
