"""What `paddock up` and `paddock join` say."""

from orchestrator.cluster.launching import Started
from orchestrator.reports.terminal.page import Page

_TOKEN_ELSEWHERE = "~/.local/share/paddock/cluster/token"


def print_head_is_up(page: Page, started: Started) -> None:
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


def print_joined(page: Page, started: Started) -> None:
    page.line(f"Joined {started.address} as {started.host}, with {', '.join(started.devices)}.")
    page.line(f"`paddock down` leaves. Logs are in {started.log.parent}.")
