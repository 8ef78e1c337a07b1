"""`paddock show` and `logs`."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace

from rich.cells import cell_len

from orchestrator.render.blocks import Section, Sentences
from orchestrator.render.charts.kinds import Chart
from orchestrator.render.studies.outline import headline_of, sections_of
from orchestrator.render.tables import Table, Tone
from orchestrator.render.terminal.page import Page, inert
from orchestrator.results.attempts import AttemptLog
from orchestrator.results.experiment import ExperimentReport

_STYLES: dict[Tone, str] = {
    "plain": "",
    "best": "bold green",
    "good": "green",
    "poor": "yellow",
    "bad": "red",
    "faint": "dim",
}
_NARROWEST_FOLD = 13
_TAIL_LINES = 8


def print_experiment(page: Page, report: ExperimentReport) -> None:
    page.line(headline_of(report), "bold")
    for section in sections_of(report):
        _print_section(page, section)
    if report.conclusion:
        page.heading("Conclusion")
        page.line(report.conclusion)
    if any(attempt.state == "failed" for attempt in report.attempts):
        page.line()
        page.line(f"`paddock logs {report.id}` shows the servers' logs.")


def _print_section(page: Page, section: Section) -> None:
    page.heading(section.title)
    for at, part in enumerate(part for part in section.parts if not isinstance(part, Chart)):
        if at:
            page.line()
        if isinstance(part, Sentences):
            page.sentences(f"Warning: {item}" if part.warning else item for item in part.items)
        else:
            _print_table(page, part)


def _print_table(page: Page, table: Table) -> None:
    right = {at for at, column in enumerate(table.columns) if column.align == "right"}
    # Words can be wrapped; a figure can't.
    wordy = {0} | {at for row in table.rows for at, c in enumerate(row) if " " in c.text} - right
    for number, shown in enumerate(_columns_that_fit(table, wordy, page.console.width)):
        if number:
            page.line()
        room = page.console.width - sum(1 + _width(table, at) for at in shown[1:])
        rows = [
            (replace(row[0], text=_broken_at_slashes(row[0].text, room)), *row[1:])
            for row in table.rows
        ]
        page.table(
            [table.columns[at].header for at in shown],
            [[inert(row[at].text, _STYLES[row[at].tone]) for at in shown] for row in rows],
            figures=[place for place, at in enumerate(shown) if at in right],
            foldable=[place for place, at in enumerate(shown) if at in wordy],
        )
    for footnote in table.footnotes:
        page.line(footnote)


def _width(table: Table, at: int) -> int:
    texts = [*table.columns[at].header.splitlines(), *(row[at].text for row in table.rows)]
    return max(map(cell_len, texts))


def _broken_at_slashes(name: str, room: int) -> str:
    """A swept config's name has no space to wrap at, and would be cut in mid-word."""
    first, *parts = name.split("/")
    lines = [first]
    for part in parts:
        if cell_len(f"{lines[-1]}/{part}") > room:
            lines.append("")
        lines[-1] += f"/{part}"
    return "\n".join(lines)


def _columns_that_fit(table: Table, wordy: Collection[int], room: int) -> list[list[int]]:
    """A table that is too wide goes on below, with its first column again."""
    widths = []
    for at in range(len(table.columns)):
        width = _width(table, at)
        widths.append(1 + (min(width, _NARROWEST_FOLD) if at in wordy else width))
    parts = [[0]]
    for at in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[own] for own in (*parts[-1], at)) > room + 1:
            parts.append([0])
        parts[-1].append(at)
    return parts


def print_logs(page: Page, attempts: Sequence[AttemptLog], *, in_full: bool) -> None:
    for attempt in attempts:
        where = f"round {attempt.round + 1}, {attempt.config} on {attempt.device or 'a lost host'}"
        where += ", output check" if attempt.phase == "check" else ""
        page.line(f"{attempt.id}: {where}: {attempt.state}", "bold")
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
