"""Whether a host may join."""

from agents.errors import InputError
from orchestrator.cluster.handshake import Hello, software, software_mismatch
from orchestrator.scheduler.fleet import answers_lately
from orchestrator.store import hosts
from orchestrator.store.database import Store

# An upgrade on disk does not reach a head that is running.
_AS_STARTED = software()


def admit(store: Store, hello: Hello) -> None:
    with store.write() as tx:
        row = hosts.get_or_add(tx, hello.host)
        if row.machine_id not in (None, hello.machine_id) and answers_lately(row):
            raise InputError(
                f'Another machine is in the cluster as "{hello.host}". Give this one a `name` of '
                "its own in host.yaml."
            )
        row.machine_id = hello.machine_id
        # Kept, so that `status` can say why the host stays away.
        row.problem = problem = software_mismatch(_AS_STARTED, hello)
    if problem:
        raise InputError(problem)
