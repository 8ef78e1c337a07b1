"""An experiment's answer, the same in the terminal, in a report and on the site."""

from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.studies.outline import sections_of
from orchestrator.render.tables import Table
from orchestrator.results.experiment import ExperimentReport


def answer_sections(report: ExperimentReport) -> list[Section]:
    """The conclusion, what to do, one table, and what weakens the answer."""
    tables = (
        Section(found.title, (block,))
        for found in sections_of(report)
        for block in found.blocks
        if isinstance(block, Table)
    )
    return [
        *section("Conclusion", sentences([report.conclusion]), kind="conclusion"),
        *list(tables)[:1],
    ]
