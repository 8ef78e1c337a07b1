"""An experiment's answer, the same in the terminal, in a report and on the site."""

from collections.abc import Sequence

from orchestrator.render.blocks import Listing, Section, section, sentences
from orchestrator.render.studies.main_table import main_sections
from orchestrator.results.advice import Advice
from orchestrator.results.experiment import ExperimentReport
from orchestrator.store.tables import ExperimentState

# The details have the rest.
_MOST_CAVEATS = 5
_WITHOUT_A_RESULT: dict[ExperimentState, str] = {
    "queued": "It has not started yet.",
    "running": "It has no result yet.",
    "cancelled": "It was cancelled before it measured anything.",
    "failed": "No config gave a measurement.",
    "done": "No config gave a measurement.",
}


def answer_sections(report: ExperimentReport) -> list[Section]:
    """The conclusion, what to do, one table, and what weakens the answer."""
    # An error may be the reason of the only config.
    caveats = [said for said in report.caveats if said not in (report.error or "")]
    if len(caveats) > _MOST_CAVEATS + 1:
        more = f"`paddock show {report.id} --all` has {len(caveats) - _MOST_CAVEATS} more."
        caveats = [*caveats[:_MOST_CAVEATS], more]
    return [
        *section("Conclusion", sentences([_conclusion(report)]), kind="conclusion"),
        *_advice(report.advice),
        *section("What it was meant to test", sentences([report.note]), kind="purpose"),
        *main_sections(report),
        *section("Keep in mind", sentences(caveats), kind="caveats"),
    ]


def _conclusion(report: ExperimentReport) -> str:
    said = [report.conclusion, report.error]
    return " ".join(filter(None, said)) or _WITHOUT_A_RESULT[report.state]


def _advice(advice: Sequence[Advice]) -> list[Section]:
    blocks = (
        Listing(each.text.removesuffix(":"), "sh", each.command, is_the_answer=True)
        if each.command
        else sentences([each.text])
        for each in advice
    )
    return section("What to do", *blocks, kind="advice")
