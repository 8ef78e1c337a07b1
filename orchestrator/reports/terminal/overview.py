"""`paddock status`."""

from orchestrator.reports.status import Status
from orchestrator.reports.terminal import figures
from orchestrator.reports.terminal.page import Page


def print_status(page: Page, status: Status) -> None:
    if not status.experiments:
        page.line("No experiments yet. `paddock init` writes a first spec.")
        return
    page.table(
        ["id", "name", "state", "attempts", "device time", "submitted"],
        [
            [
                experiment.id,
                experiment.name,
                experiment.state,
                str(experiment.attempts),
                figures.duration(experiment.device_time_s),
                f"{experiment.submitted_at.astimezone():%Y-%m-%d %H:%M}",
            ]
            for experiment in status.experiments
        ],
        figures=(3, 4),
        foldable=(1,),
    )
    page.sentences(f"{e.id} waits: {e.waiting}." for e in status.experiments if e.waiting)
    page.sentences(f"{e.id} failed: {e.error}" for e in status.experiments if e.error)
    page.sentences(
        f"{card.model} ({card.id}) keeps slowing down and is rested between rounds. Check its "
        "cooling, and what else runs on it."
        for card in status.cards
        if card.keeps_throttling
    )
