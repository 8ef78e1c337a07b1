"""Everything that is said about an experiment, in reading order."""

from collections import Counter

from orchestrator.reports.experiment import ExperimentReport
from orchestrator.reports.studies import verdicts
from orchestrator.reports.studies.layout import section, sentences
from orchestrator.reports.studies.sections import Section
from orchestrator.reports.terminal import figures


def headline_of(report: ExperimentReport) -> str:
    states = Counter(attempt.state for attempt in report.attempts)
    unusual = [f"{count} {state}" for state, count in states.items() if state != "ok"]
    attempts = figures.counted(len(report.attempts), "attempt")
    attempts += f" ({', '.join(unusual)})" if unusual else ""
    return f"{report.name} ({report.id}): {report.state}, {attempts}"


def sections_of(report: ExperimentReport) -> list[Section]:
    """Only those that fit the experiment. Its `conclusion` is not among them."""
    return [
        *verdicts.sections(report.results),
        *(found for noise in report.noise for found in verdicts.noise_sections(noise)),
        *section("Reruns", sentences(report.reruns)),
        *section("Notes", sentences(report.notes)),
    ]
