"""One try at one address. Apprise says only that it failed, and this tells how far it got."""

import logging
import sys
import threading
from typing import Any, Literal

from apprise import Apprise, NotifyBase
from requests import ReadTimeout

from orchestrator.results.notices import Notice

Outcome = Literal["delivered", "missed", "may have arrived"]

_this_try = threading.local()


class _Silences(logging.Handler):
    """A service logs its failure while it handles the exception."""

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(sys.exception(), ReadTimeout):
            _this_try.may_have_arrived = True


_log = logging.getLogger("apprise")
# Its messages quote URLs and what servers answered.
_log.propagate = False
_log.addHandler(_Silences())


class Sender:
    def __init__(self, service: NotifyBase) -> None:
        self._apprise = Apprise(service, service.asset)
        mark = service.mark_delivered

        # One URL can name several topics or people, and fails if any of them does.
        def noting(*arguments: Any, **options: Any) -> None:
            _this_try.may_have_arrived = True
            mark(*arguments, **options)

        service.mark_delivered = noting  # type: ignore[method-assign]

    def send(self, notice: Notice) -> Outcome:
        _this_try.may_have_arrived = False
        kind = "warning" if notice.is_bad_news else "success"
        # Apprise escapes text for the services that read Markdown or HTML.
        if self._apprise.notify(notice.body, f"Paddock: {notice.title}", kind, body_format="text"):
            return "delivered"
        return "may have arrived" if _this_try.may_have_arrived else "missed"
