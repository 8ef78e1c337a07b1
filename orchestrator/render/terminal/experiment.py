"""`paddock show` and `logs`."""

import shlex
from collections.abc import Sequence

from orchestrator.render.studies.outline import headline_of, sections_of
from orchestrator.render.studies.recommendation import recommendation_sections
from orchestrator.render.terminal.page import Page
from orchestrator.results.attempts import AttemptLog
from orchestrator.results.experiment import ExperimentReport
from orchestrator.results.studies.conclusion import heat_notice

_TAIL_LINES = 8
_UNTIMED = {"check": ", output check", "fill": ", filling its context"}


def print_experiment(page: Page, report: ExperimentReport) -> None:
    page.line(headline_of(report), "bold")
    for section in sections_of(report):
        page.line()
        page.section(section)
    if report.conclusion:
        page.heading("Conclusion")
        page.line(report.conclusion)
    if any(attempt.state == "failed" for attempt in report.attempts):
        page.line()
        page.line(f"`paddock logs {report.id}` shows the servers' logs.")


def print_answer(page: Page, report: ExperimentReport) -> None:
    """A search ends with its recommendations alone, if every card has one."""
    answered = {each.device for each in report.recommendations}
    if not answered or any(result.device not in answered for result in report.results):
        print_experiment(page, report)
        return
    page.sentences(filter(None, [heat_notice(report.results)]))
    for each in report.recommendations:
        for section in recommendation_sections(each, each.summary):
            page.section(section)
        page.line()
        own = (r for r in report.results if (r.device, r.config) == (each.device, each.config))
        if record_id := next(own).record_id:
            page.line(f"`paddock export systemd {record_id}` makes a service of it.", "dim")
    page.line(f"`paddock show {report.id}` has every figure.", "dim")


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
