"""The command that serves each record, as `paddock export command` gives it, for the site."""

from agents.system.frozen import Frozen
from orchestrator.exchange.record_facts import ServingFacts, serving_facts
from orchestrator.exchange.serving import (
    DEFAULT_ADDRESS,
    NOT_MEASURED,
    as_now,
    image_notes,
    lacks_a_server,
    serving_of,
)
from orchestrator.results.serving import as_measured
from orchestrator.results.today import Today
from orchestrator.store import records
from orchestrator.store.database import Transaction


class RecordCommand(Frozen):
    """Still in words, so that they are quoted only after private parts are left out."""

    words: tuple[str, ...]
    env: dict[str, str]
    notes: tuple[str, ...]
    host: str
    serves: bool = True
    """If not, it is llama-bench's own."""


def record_commands(tx: Transaction, lane: str | None = None) -> dict[str, RecordCommand]:
    """By the id of each current record, or of that lane's. No build is started for it."""
    today = Today(tx)
    return {
        held.record.id: _command(serving_facts(tx, held, today))
        for held in records.current(tx, [lane] if lane else None)
        if held.decision.figure_attempts
    }


def _command(facts: ServingFacts) -> RecordCommand:
    if lacks_a_server(facts):
        facts = as_now(facts)
        serving = as_measured(facts.record.recipe, facts.prepared.build, facts.command, facts.env)
        export = f"paddock export command {facts.record.record_id}"
        serving = serving.noting(f"For a server with these settings, run {export} on that host.")
    else:
        serving = serving_of(facts, *DEFAULT_ADDRESS, exact=False, public=True)
        serving = serving.noting(NOT_MEASURED) if facts.point.llama_bench else serving
    return RecordCommand(
        words=(serving.program, *serving.arguments),
        env=serving.env,
        notes=(*serving.notes, *image_notes(facts)),
        host=facts.device.host,
        serves=not lacks_a_server(facts),
    )
