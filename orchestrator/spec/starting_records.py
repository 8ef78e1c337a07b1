"""Finding the record that a spec's `from` names."""

from agents.contract import Point
from agents.errors import InputError, PaddockError
from agents.frozen import Frozen
from orchestrator.questions import ask, question, verbatim
from orchestrator.reports import lookup
from orchestrator.spec.plan import StartingRecord
from orchestrator.store import experiments
from orchestrator.store.database import NoStore, Transaction


class Found(Frozen):
    record: StartingRecord
    point: Point
    """What its lane asks."""


@verbatim
@question
def starting_record(tx: Transaction, wanted: str) -> Found | str:
    """Or why there is none yet. A name that fits several is a fault of the spec's."""
    try:
        holding = lookup.find_record(tx, wanted)
    except lookup.Unknown as error:
        return str(error)
    if holding.record.state == "retracted":
        raise InputError(f"record {holding.record.id} was retracted: {holding.record.retraction}")
    record = StartingRecord(
        id=holding.record.id,
        lane=holding.lane.id,
        card=holding.lane.fields.card,
        config_name=holding.config.name,
        config=holding.config.config,
    )
    plan = experiments.get(tx, holding.experiment_id).plan
    return Found(record=record, point=plan.point(holding.point))


def find(wanted: str) -> Found | str:
    try:
        return ask(starting_record, wanted)
    except NoStore:
        return "There are no records yet. Run the spec that sets this one first."
    except InputError:
        raise
    except PaddockError as error:
        return str(error)
