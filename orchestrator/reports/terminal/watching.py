"""`paddock status --watch`."""

import time
from collections.abc import Callable
from contextlib import suppress

from agents.head import Unreachable
from orchestrator.reports.status import Status
from orchestrator.reports.terminal.page import Page
from orchestrator.reports.terminal.status import print_status

_EVERY_S = 2.0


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
