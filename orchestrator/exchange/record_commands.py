"""The command that serves each record, as `paddock export command` gives it, for the site."""

from agents.system.frozen import Frozen
from orchestrator.exchange.record_facts import ServingFacts, serving_facts
from orchestrator.exchange.serving import image_notes, serving_of
from orchestrator.results.today import Today
from orchestrator.store import records
from orchestrator.store.database import Transaction


class RecordCommand(Frozen):
    """Still in words, so that they are quoted only after private parts are left out."""

    words: tuple[str, ...]
    env: dict[str, str]
    notes: tuple[str, ...]
    host: str


def record_commands(tx: Transaction, lane: str | None = None) -> dict[str, RecordCommand]:
    """By the id of each current record, or of that lane's.

    A record of llama-bench's has none: spelling its server's flags takes starting the build.
    """
    today = Today(tx)
    return {
        held.record.id: _command(serving_facts(tx, held, today))
        for held in records.current(tx, [lane] if lane else None)
        if held.decision.figure_attempts and held.lane.fields.prompts != "llama-bench"
    }


def _command(facts: ServingFacts) -> RecordCommand:
    serving = serving_of(facts, "--host", "127.0.0.1", "--port", "8080", exact=False, public=True)
    return RecordCommand(
        words=(serving.program, *serving.arguments),
        env=serving.env,
        notes=(*serving.notes, *image_notes(facts)),
        host=facts.device.host,
    )
