"""`paddock status`."""

from orchestrator.reports.status import JobStatus, Status
from orchestrator.reports.terminal import figures
from orchestrator.reports.terminal.page import Page


def print_status(page: Page, status: Status) -> None:
    if status.experiments:
        _print_experiments(page, status)
    else:
        page.line("No experiments yet. `paddock init` writes a first spec.")
    if status.head or len(status.hosts) > 1:
        page.line()
        _print_hosts(page, status)
    for card in status.cards:
        if card.quarantined_until:
            page.sentences(
                [
                    f"{card.model} ({card.id}) is quarantined until "
                    f"{card.quarantined_until.astimezone():%H:%M}: {card.quarantine_reason} "
                    f"`paddock undrain {card.id}` puts it back sooner."
                ]
            )
        elif card.keeps_throttling:
            page.sentences(
                [
                    f"{card.model} ({card.id}) keeps slowing down and is rested between rounds. "
                    "Check its cooling, and what else runs on it."
                ]
            )


def _print_experiments(page: Page, status: Status) -> None:
    page.table(
        ["id", "name", "state", "attempts", "device time", "submitted"],
        [
            [
                experiment.id,
                experiment.name + (f" (priority {p})" if (p := experiment.priority) else ""),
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


def _print_hosts(page: Page, status: Status) -> None:
    cards = {card.id: card for card in status.cards}
    rows = []
    for host in status.hosts:
        own = [cards[card_id] for card_id in host.device_ids]
        models = [card.model for card in own if card.device and card.device.backend != "cpu"]
        counted = [f"{models.count(m)}× {m}".removeprefix("1× ") for m in dict.fromkeys(models)]
        doing = list(dict.fromkeys(_doing(card.job) for card in own if card.job))
        if host.state == "away" and host.seen_at:
            doing = [f"last heard {host.seen_at.astimezone():%Y-%m-%d %H:%M}"]
        rows.append([host.name, host.state, ", ".join(counted) or "CPU", "\n".join(doing)])
    if rows:
        page.table(["host", "state", "cards", "doing"], rows, foldable=(0, 2, 3))
    else:
        page.line(f"No host has joined. On each, run `paddock join {status.head}`.")
    page.sentences(f"{h.name} was turned away. {h.problem}" for h in status.hosts if h.problem)


def _doing(job: JobStatus) -> str:
    activity = job.activity
    if activity is None:
        return job.experiment
    share = f" ({activity.done / activity.total:.0%})" if activity.total else ""
    return f"{job.experiment}: {activity.label}{share}"
