"""`paddock show` and `logs`."""

import shlex
from collections.abc import Sequence
from textwrap import indent

from orchestrator.render.blocks import Listing, Section, Sentences
from orchestrator.render.studies.answer import answer_sections
from orchestrator.render.studies.outline import headline_of, sections_of
from orchestrator.render.terminal.page import Page
from orchestrator.results.attempts import AttemptLog
from orchestrator.results.experiment import ExperimentReport

_TAIL_LINES = 8
_UNTIMED = {"check": ", output check", "fill": ", filling its context"}


def print_answer(page: Page, report: ExperimentReport) -> None:
    _print(page, report, answer_sections(report))
    if report.results:
        page.line(f"`paddock show {report.id} --all` has every figure.", "dim")


def print_experiment(page: Page, report: ExperimentReport) -> None:
    """The details hold the answer's table and its caveats, at greater length."""
    kinds = ("conclusion", "advice", "purpose")
    first = [found for found in answer_sections(report) if found.kind in kinds]
    _print(page, report, first + sections_of(report))


def _print(page: Page, report: ExperimentReport, sections: Sequence[Section]) -> None:
    page.line(headline_of(report), "bold")
    for section in sections:
        page.line()
        if section.kind in ("conclusion", "advice"):
            _print_prose(page, section)
        else:
            page.section(section)
    if report.results:
        page.line()
    if any(attempt.state == "failed" for attempt in report.attempts):
        page.line(f"`paddock logs {report.id}` shows the servers' logs.", "dim")


def _print_prose(page: Page, section: Section) -> None:
    for block in section.blocks:
        if isinstance(block, Listing):
            page.line(f"{block.title}:")
            page.verbatim(indent(block.text, "  "))
        elif isinstance(block, Sentences):
            page.line(" ".join(block.items))


def print_logs(page: Page, attempts: Sequence[AttemptLog], *, in_full: bool) -> None:
    for attempt in attempts:
        where = f"round {attempt.round + 1}, {attempt.config} on {attempt.device or 'a lost host'}"
        where += _UNTIMED.get(attempt.phase, "")
        page.line(f"{attempt.id}: {where}: {attempt.shown_state}", "bold")
        for output in attempt.outputs:
            said = f"KL {output.kl:.4f} from {output.reference or 'itself, in batches'}"
            page.line(f"{said}, over {len(output.divergences)} positions.")
        if attempt.reason:
            page.line(attempt.reason)
        if attempt.command:
            env = [f"{name}={value}" for name, value in attempt.env.items()]
            page.verbatim("$ " + shlex.join([*(["env", "-i", *env] * in_full), *attempt.command]))
        lines = attempt.log.splitlines()
        if not in_full and len(lines) > _TAIL_LINES:
            page.line(f"[`paddock logs {attempt.id}` shows all {len(lines)} lines]", "dim")
            lines = lines[-_TAIL_LINES:]
        page.verbatim("\n".join([*lines, ""]))
