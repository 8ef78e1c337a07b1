"""`paddock status`, and what `up` and `join` say."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from agents.service.head import Unreachable
from orchestrator.render import cells
from orchestrator.render.tables import Table
from orchestrator.render.terminal.page import Page
from orchestrator.results.status import JobStatus, Status

if TYPE_CHECKING:
    from orchestrator.cluster.launching import Started  # Slow to import.

_EVERY_S = 2.0
_TOKEN_ELSEWHERE = "~/.local/share/paddock/cluster/token"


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
                    + card.what_to_check
                ]
            )


def _print_experiments(page: Page, status: Status) -> None:
    page.table(
        Table.of(
            ["id", "name", "state", "attempts", "device time", "submitted"],
            [
                [
                    experiment.id,
                    experiment.name + (f" (priority {p})" if (p := experiment.priority) else ""),
                    experiment.shown_state,
                    cells.fixed(experiment.attempts),
                    cells.duration(experiment.device_time_s),
                    f"{experiment.submitted_at.astimezone():%Y-%m-%d %H:%M}",
                ]
                for experiment in status.experiments
            ],
            right=(3, 4),
            folds=(1,),
        )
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
        page.table(Table.of(["host", "state", "cards", "doing"], rows, folds=(0, 2, 3)))
    else:
        page.line(f"No host has joined. On each, run `paddock join {status.head}`.")
    page.sentences(f"{h.name} was turned away. {h.problem}" for h in status.hosts if h.problem)


def _doing(job: JobStatus) -> str:
    activity = job.activity
    if activity is None:
        return job.experiment
    share = f" ({activity.done / activity.total:.0%})" if activity.total else ""
    return f"{job.experiment}: {activity.label}{share}"


def watch_status(read: Callable[[], Status], *, as_json: bool) -> None:
    """Until Ctrl-C. A terminal is redrawn; a pipe gets each change, in JSON as one line."""
    page = Page()
    last: Status | str | None = None
    with suppress(KeyboardInterrupt):
        while True:
            now: Status | str
            try:
                now = read()
            except Unreachable as error:
                if last is None:
                    raise
                now = str(error)
            if _gist(now) != _gist(last):
                _draw(page, now, as_json)
            last = now
            time.sleep(_EVERY_S)


def _gist(status: Status | str | None) -> object:
    """A heartbeat is no change."""
    if isinstance(status, Status):
        return status.model_dump(exclude={"hosts": {"__all__": {"seen_at"}}})
    return status


def _draw(page: Page, now: Status | str, as_json: bool) -> None:
    if isinstance(now, str):
        Page(stderr=True).line(now, "yellow")
    elif as_json:
        print(now.model_dump_json(), flush=True)
    else:
        page.console.clear()
        print_status(page, now)
        page.line()


def print_head_is_up(page: Page, started: "Started") -> None:
    own = f", measuring on {', '.join(started.devices)}" if started.host else ""
    page.line(f"The head is up at {started.address}{own}.")
    page.line()
    page.line("Whoever has this file can run code on every host:")
    page.verbatim(f"  {started.token_file}")
    page.line(f"Copy it, with mode 0600, to {_TOKEN_ELSEWHERE} on the others.")
    page.line()
    page.line("On each host with cards:")
    page.verbatim(f"  paddock join {started.address}")
    page.line("On a machine that only submits and reads:")
    page.verbatim(f"  export PADDOCK_ADDRESS={started.address}")
    page.line()
    page.line(f"`paddock down` stops it. Logs are in {started.log.parent}.")


def print_joined(page: Page, started: "Started") -> None:
    page.line(f"Joined {started.address} as {started.host}, with {', '.join(started.devices)}.")
    page.line(f"To leave the cluster, run `paddock down` here. Logs are in {started.log.parent}.")
