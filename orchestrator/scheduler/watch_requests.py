"""What users ask of watches: add one, remove one."""

from agents.system.errors import InputError
from orchestrator.model.plan import Plan
from orchestrator.store import experiments, watches
from orchestrator.store.database import Transaction
from orchestrator.store.tables import now


def add_watch(tx: Transaction, plan: Plan, every_s: float) -> str:
    """The answer is its id."""
    if row := watches.add(tx, plan, every_s):
        return row.id
    raise InputError(
        f'There is already a watch named "{plan.name}". Give this spec another `name`, or end the '
        "other with `paddock watch remove`."
    )


def remove_watch(tx: Transaction, wanted: str) -> tuple[str, list[str]]:
    """Its id, and the experiments that this cancelled. What it measured stays."""
    row = watches.find(tx, wanted)
    row.removed_at = now()
    # First, so that a head that is queueing a step has either finished or will find it removed.
    tx.flush()
    queued = filter(None, (step.experiment_id for step in watches.open_steps(tx, row.id)))
    return row.id, [
        each
        for each in queued
        if experiments.change_state(tx, each, experiments.UNFINISHED, "cancelled")
    ]
