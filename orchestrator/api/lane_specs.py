"""A lane's record as a spec, for commands that take a lane in place of one."""

from agents.system import folders
from orchestrator import api
from orchestrator.exchange.writers.record_spec import record_spec
from orchestrator.spec.document import Document


def spec_of_lane(wanted: str) -> Document:
    """Its patches and prompts are written to files in PADDOCK_HOME, which the spec names."""
    facts = api.record_facts(wanted)
    output, folder = record_spec(facts), folders.made_specs()
    for name, text in output.beside.items():
        folders.make_folder((folder / name).parent)
        (folder / name).write_bytes(text.encode())
    return Document.parse(folder / f"record-{facts.record.record_id}.yaml", output.text)
