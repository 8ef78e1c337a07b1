"""`paddock leaderboard`."""

from collections.abc import Sequence

from orchestrator.reports.leaderboard import RecordReport
from orchestrator.reports.leaderboard_tables import HEADERS, footnotes, sections
from orchestrator.reports.terminal.page import Page


def print_leaderboard(page: Page, records: Sequence[RecordReport]) -> None:
    for at, section in enumerate(sections(records)):
        if at:
            page.line()
        page.line(section.title, "bold")
        page.table(HEADERS, section.rows, figures=(2, 3), foldable=(0, 1))
        page.sentences(section.notes)
    if notes := list(footnotes(records)):
        page.line()
        page.sentences(notes)
