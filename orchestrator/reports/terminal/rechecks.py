"""`paddock recheck`."""

from collections.abc import Sequence

from orchestrator.rechecks import Recheck
from orchestrator.reports.terminal import figures
from orchestrator.reports.terminal.page import Page

_WORDS = {
    "unproven": "holds, but its gain was not shown again",
    "behind": "runs, but did not win its lane back",
    "not_measured": "not measured",
}


def print_rechecks(page: Page, rechecks: Sequence[Recheck], asked: int) -> None:
    holding = sum(recheck.outcome in ("holds", "unproven") for recheck in rechecks)
    page.line(f"Still holding: {holding} of {figures.counted(asked, 'record')}.", "bold")
    if len(rechecks) < asked:
        page.line(f"The recheck stopped before {asked - len(rechecks)} of them.")
    for recheck in rechecks:
        record, outcome = recheck.record, _WORDS.get(recheck.outcome, recheck.outcome)
        page.heading(f"{record.record_id}  {record.config}: {outcome}")
        page.line(f"{record.model} · {record.device} · {record.lane_words}")
        said = [recheck.reason]
        if recheck.value is not None:
            then = figures.with_interval(record.value, record.low, record.high)
            now = figures.with_interval(recheck.value, recheck.low, recheck.high)
            said.insert(
                0, f"Today {now} {figures.unit_of(record.metric)}; when it was set, {then}."
            )
        if record.changed_since:
            said.append(f"Since it was set: {'; '.join(record.changed_since)}.")
        if recheck.experiment:
            said.append(f"`paddock show {recheck.experiment}` has the details.")
        page.sentences(said)
