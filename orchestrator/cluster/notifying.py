"""Sends notices to the addresses in host.yaml, through Apprise.

Notices are read from the store, so none tells of what was not committed, and the scheduler knows
nothing of them. One that fails is tried again, unless it may have arrived all the same.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from agents.system import folders
from agents.system.frozen import content_hash
from orchestrator.cluster.undelivered import Undelivered
from orchestrator.results.notices import Notice, notices_since
from orchestrator.spec.host_file import Event
from orchestrator.spec.load import read_host_file
from orchestrator.store import leadership
from orchestrator.store.database import Store
from orchestrator.store.tables import now
from orchestrator.store.troubles import Unavailable

if TYPE_CHECKING:
    from orchestrator.cluster.notice_sender import Sender

_LOOK_EVERY_S = 3.0
# Apprise gives a server 4 s to connect and 4 s to answer, and a run ends with two notices.
_LAST_WAIT_S = 20.0
# A try that began later could be cut off by the end of that wait.
_LAST_RETRY_S = 11.0


@dataclass(frozen=True)
class Recipient:
    place: str
    """In host.yaml. Messages give this, and never the URL."""
    events: frozenset[Event]
    sender: "Sender" = field(repr=False)
    undelivered: Undelivered
    failure_file: Path
    """It is there while the latest notice has failed."""
    turn: threading.Lock = field(default_factory=threading.Lock)


def load_recipients() -> list[Recipient]:
    """Checks each URL, and contacts none."""
    document, settings = read_host_file()
    if not settings.notify:
        return []
    import apprise

    from orchestrator.cluster.notice_sender import Sender

    # By default it follows redirects, has readers load its icons from GitHub, and sends in a pool
    # of threads that a process can't exit without. Only its command reads files of settings.
    asset = apprise.AppriseAsset(
        app_id="Paddock",
        app_desc="Paddock",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        http_redirects=False,
        async_mode=False,
        service_timeout=0,
    )
    recipients = []
    for at, address in enumerate(settings.notify):
        try:
            service = apprise.Apprise.instantiate(address.url, asset)
        except Exception:  # noqa: BLE001 - a service's parser may raise anything, and quote the URL
            service = None
        if service is None:
            raise document.error(
                ["notify", at],
                "Apprise can't use this URL: its service is unknown or needs another package, or a "
                "part is missing. One looks like ntfys://ntfy.sh/TOPIC, and https://appriseit.com "
                "lists them all.",
            )
        place = f"{service.service_name} ({document.place(['notify', at])})"
        sender, events = Sender(service), frozenset(address.events)
        # By its URL, so that another address in its place gets none of them.
        waiting = folders.home() / "undelivered-notices" / content_hash(address.url)[:12]
        failure_file = folders.home() / "failed-notices" / str(at)
        recipients.append(Recipient(place, events, sender, Undelivered(waiting), failure_file))
    return recipients


class Notifier:
    def __init__(self, store: Store, warn: Callable[[str], None]) -> None:
        self._store, self._warn = store, warn
        self._recipients = load_recipients()
        self._since = now()
        self._unsent: list[Notice] = []
        self._sending: dict[threading.Thread, Recipient] = {}
        self._retries_until = math.inf

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """For a run, while it leads: nothing of ours wakes up beside its measurements."""
        self._since = now()
        try:
            yield
        finally:
            self._collect()

    @contextmanager
    def sending_after(self, *, retries: bool = True) -> Iterator[None]:
        try:
            yield
        finally:
            self._retries_until = time.time() + _LAST_RETRY_S if retries else 0
            self._send()
            deadline = time.monotonic() + _LAST_WAIT_S
            for thread, recipient in self._sending.items():
                thread.join(max(0, deadline - time.monotonic()))
                if thread.is_alive():
                    self._warn(f"{recipient.place} is too slow, and may miss a notice.")

    @contextmanager
    def beside_head(self, address: str) -> Iterator[None]:
        """Outside the scheduler's process, whose restarts therefore lose and repeat nothing."""
        ended = threading.Event()

        def look() -> None:
            while self._recipients and not ended.wait(_LOOK_EVERY_S):
                self._collect(address)
                self._send()

        thread = threading.Thread(target=look, name="notices", daemon=True)
        thread.start()
        with self.sending_after(retries=False):
            try:
                yield
            finally:
                ended.set()
                thread.join()
                self._collect(address)

    def _collect(self, head_address: str | None = None) -> None:
        if not self._recipients:
            return
        began, wanted = now(), {event for r in self._recipients for event in r.events}
        try:
            with self._store.read() as tx:
                leader = leadership.get(tx)
                if head_address and not (leader and leader.head_address == head_address):
                    self._since = began  # Another scheduler has the store, and tells its own news.
                    return
                notices, self._since = notices_since(tx, self._since, wanted)
            self._unsent += notices
        except Unavailable as error:
            if not head_address:  # A head looks again.
                self._warn(f"No notice was sent. {error}")
        except Exception as error:  # noqa: BLE001 - a notice must never fail an experiment
            self._since = began
            self._warn(f"No notice was sent, for a fault in Paddock: {error!r}. Please report it.")

    def _send(self) -> None:
        """A thread for each address, so that a dead one holds up no other."""
        unsent, self._unsent = self._unsent, []
        self._sending = {t: r for t, r in self._sending.items() if t.is_alive()}
        for recipient in self._recipients:
            own = [notice for notice in unsent if notice.events & recipient.events]
            if own or (recipient.undelivered.next_due_at() and not recipient.turn.locked()):
                thread = threading.Thread(target=self._deliver, args=(recipient, own), daemon=True)
                self._sending[thread] = recipient
                thread.start()

    def _deliver(self, recipient: Recipient, notices: Sequence[Notice]) -> None:
        with recipient.turn:
            for notice in notices:
                self._try(recipient, notice, None)
            while time.time() < self._retries_until:
                if waiting := recipient.undelivered.take_due():
                    self._try(recipient, waiting.notice, waiting.first_tried_at)
                # A head looks again by itself. A run has only these last seconds.
                elif (due_at := recipient.undelivered.next_due_at()) and (
                    time.time() < due_at < self._retries_until < math.inf
                ):
                    time.sleep(max(0, due_at - time.time()))
                else:
                    break

    def _try(self, recipient: Recipient, notice: Notice, first_tried_at: float | None) -> None:
        began = first_tried_at or time.time()
        outcome, failure = recipient.sender.send(notice), ""
        if outcome != "delivered":
            is_kept = outcome == "missed" and recipient.undelivered.keep(notice, began)
            fate = "It will be tried again." if is_kept else "It will not be sent again."
            failure = (
                f'{recipient.place} refused the notice "{notice.title}", or did not answer. {fate} '
                "Check that its URL is right and that this machine can reach it."
            )
            if not (is_kept and first_tried_at):
                self._warn(failure)
        elif first_tried_at:
            self._warn(f'{recipient.place} has now got the notice "{notice.title}".')
        _keep(recipient.failure_file, failure)


def _keep(file: Path, failure: str) -> None:
    with suppress(OSError):
        if failure:
            folders.make_folder(file.parent)
            file.write_text(f"On {now().astimezone():%Y-%m-%d at %H:%M}, {failure}", "utf-8")
        else:
            file.unlink()


def last_failures() -> list[str]:
    """For `doctor`, since nobody reads a head's log. Editing the settings clears them."""
    return [
        file.read_text("utf-8")
        for file in (recipient.failure_file for recipient in load_recipients())
        if file.is_file() and file.stat().st_mtime >= folders.host_file().stat().st_mtime
    ]
