"""The scheduler's answer to each host's news. It keeps nothing that it can't read back."""

import itertools
import time
from collections.abc import Iterable, Sequence

from agents.activity import Activity
from agents.contract import Attempt
from agents.orders import Inventory, Job, News, Orders
from orchestrator.scheduler.fleet import Fleet, read_fleet
from orchestrator.scheduler.jobs import Offer, Work, next_work
from orchestrator.scheduler.queue import Queue
from orchestrator.scheduler.recorder import Recorded, pause_after, record_news
from orchestrator.scheduler.seat import HEARTBEAT_S, Seat
from orchestrator.store import hosts, jobs
from orchestrator.store.contests import OpenContest

# A poll returns at once when an attempt ends. This only paces displays and idle hosts, and each
# poll takes a little from a CPU that is being measured.
POLL_S = 1.0
# A contest that had nothing for a host is asked again when it changes, or after this long.
_ASK_AGAIN_S = 5.0
# A head looks at its hosts every second, unless its store or its machine stands still.
_HELD_UP_S = 15.0


class Observer:
    """Told what happens, for display only."""

    def activity(self, activity: Activity | None) -> None: ...
    def assigned(self, work: Work) -> None: ...
    def refused(self, config: str, reason: str) -> None: ...
    def attempted(self, attempt: Attempt) -> None: ...
    def faulted(self, host: str, fault: str) -> None: ...

    def broke(self, contest: OpenContest, error: Exception) -> None:
        """A contest could not be advanced. To return is to go on with the others."""
        raise error


class Dispatcher:
    """Not for two threads at once. With `only`, one experiment runs on the hosts at hand."""

    def __init__(
        self, seat: Seat, observer: Observer, *, lease_s: float, only: str | None = None
    ) -> None:
        self._seat = seat
        self._observer = observer
        self._lease_s = lease_s
        self._only = only
        self._queue = Queue(seat, only)
        self._count = itertools.count(1)
        self._listening_since = self._looked = self._beat = time.monotonic()
        self._heard: dict[str, float] = {}
        self._inventories: dict[str, Inventory] = {}
        self._had_nothing: dict[int, dict[Offer | None, float]] = {}
        self._view: tuple[Fleet, list[OpenContest]] | None = None
        self._shown: dict[str, tuple[float, list[str]]] = {}

    def welcome(self, inventory: Inventory) -> Orders:
        with self._seat.write() as tx:
            hosts.note_arrival(tx, inventory)
            # Its cards were another host's: it has been renamed, or they were moved.
            own = {device.id for device in inventory.devices}
            for job in jobs.live(tx):
                if job.host != inventory.host and own.intersection(job.device_ids):
                    jobs.end(tx, job, "gone")
        self._inventories[inventory.host] = inventory
        self.heard_from(inventory.host)
        self._view = None
        return Orders(serial=self._serial())

    def heard_from(self, host: str) -> None:
        """Renews its leases. By a clock that nobody sets, and also while the store is away."""
        self._heard[host] = time.monotonic()

    def attend(self, host: str, news: News, *, assign: bool = True) -> Orders:
        """Store what the host delivered, and find it more to do."""
        if self._view and host in self._view[0].away:
            self._view = None
        recorded = self._record(host, news)
        started = self._assign(host, news) if assign else []
        return Orders(
            serial=self._serial(),
            start=tuple(Job(id=work.id, work=work.job, sent_at=work.sent_at) for work in started),
            keep=frozenset(recorded.wanted_jobs),
            stored=tuple(recorded.stored),
            unknown=tuple(recorded.unknown),
            wait_s=POLL_S if assign else 0,
        )

    def beat(self) -> None:
        """Keep the seat, and tell readers of the store which hosts answer."""
        if time.monotonic() - self._beat > HEARTBEAT_S:
            with self._seat.write() as tx:
                hosts.note_heard(tx, [h for h, at in self._heard.items() if at > self._beat])
            self._beat = time.monotonic()

    def tend(self) -> None:
        """What is no one host's affair: new experiments, decisions that need no card, endings."""
        self._view = None
        fleet, open_ = self._look()
        heard = self._heard.keys() - set(fleet.away)
        if self._queue.admit(fleet, heard):
            self._view, self._had_nothing = None, {}
            fleet, open_ = self._look()
        with self._seat.store.read() as tx:
            working = {job.contest_id for job in jobs.live(tx) if job.host not in fleet.away}
        for contest in open_:
            if contest.id not in working and None not in self._had_nothing.get(contest.id, ()):
                self._ask(contest, None, fleet)
                self._view = None
        _, open_ = self._look()
        self._had_nothing = {c.id: self._had_nothing.get(c.id, {}) for c in open_}
        self._queue.finish(open_)

    def fleet(self) -> Fleet:
        return self._look()[0]

    def _look(self) -> tuple[Fleet, list[OpenContest]]:
        if self._view is None:
            with self._seat.store.read() as tx:
                if self._only:
                    fleet = read_fleet(tx, self._heard, alone=True)
                else:
                    fleet = read_fleet(tx, self._within_lease(hosts.everyone(tx)))
                self._view = fleet, self._queue.in_turn(tx, fleet)
        return self._view

    def _within_lease(self, names: Iterable[str]) -> list[str]:
        """A scheduler that has just begun, or was held up, gives each host a whole lease anew."""
        moment = time.monotonic()
        if moment - self._looked > min(_HELD_UP_S, self._lease_s / 2):
            self._listening_since = moment
        self._looked = moment
        since = self._listening_since
        return [n for n in names if moment - max(since, self._heard.get(n, since)) < self._lease_s]

    def _record(self, host: str, news: News) -> Recorded:
        if (wanted := self._wanted_if_nothing_is_new(host, news)) is not None:
            return Recorded(wanted_jobs=wanted)
        with self._seat.write() as tx:
            recorded = record_news(tx, host, news)
        self._shown[host] = time.monotonic(), _labels(news)
        for contest_id in recorded.contest_ids:
            self._had_nothing.pop(contest_id, None)
            self._view = None
        for config, reason in recorded.refusals:
            self._observer.refused(config, reason)
        for attempt in recorded.fresh:
            self._observer.attempted(attempt)
        for fault in recorded.faults:
            self._observer.faulted(host, fault)
        return recorded

    def _wanted_if_nothing_is_new(self, host: str, news: News) -> set[str] | None:
        """Most polls bring nothing, and should not cost a write."""
        shown_at, labels = self._shown.get(host, (0.0, []))
        is_stale = bool(news.running) and time.monotonic() - shown_at > HEARTBEAT_S
        if news.attempts or is_stale or (self._only is None and labels != _labels(news)):
            return None
        with self._seat.store.read() as tx:
            live = {job.id: is_wanted for job, is_wanted in jobs.live_on(tx, host)}
        if not live.keys() <= {job.id for job in news.running}:
            return None
        return {job_id for job_id, is_wanted in live.items() if is_wanted}

    def _assign(self, host: str, news: News) -> list[Work]:
        taken = {card_id for job in news.running for card_id in job.device_ids}
        started: list[Work] = []
        while (free := self._free_cards(host, taken)) and (work := self._next_for(host, free)):
            self._had_nothing.pop(work.history.contest.id, None)
            self._observer.assigned(work)
            started.append(work)
            taken |= set(work.job.device_ids)
        return started

    def _free_cards(self, host: str, taken: set[str]) -> list[str]:
        inventory = self._inventories[host]
        if not taken:
            return [device.id for device in inventory.devices]
        # The CPU is every trial's neighbour, so it is measured only on an idle host.
        gpus = [device.id for device in inventory.devices if device.backend != "cpu"]
        shares = inventory.one_trial_per == "card" and taken <= set(gpus)
        return [card_id for card_id in gpus if card_id not in taken] if shares else []

    def _next_for(self, host: str, free: Sequence[str]) -> Work | None:
        fleet, open_ = self._look()
        for contest in open_:
            own = [card_id for card_id in free if card_id in contest.device_ids]
            usable = tuple(card.id for card in fleet.usable(own, contest.id))
            if not usable or fleet.pause(contest.id, host):
                continue
            offer = Offer(host, usable)
            asked_at = self._had_nothing.get(contest.id, {}).get(offer)
            is_due = asked_at is None or time.monotonic() - asked_at > _ASK_AGAIN_S
            if is_due and (work := self._ask(contest, offer, fleet)):
                return work
            if (
                len(usable)
                < self._queue.most_cards(contest)
                <= self._cards_for(contest, host, fleet)
            ):
                # Kept for it until enough are free at once, or narrower rounds would starve it.
                free = [card_id for card_id in free if card_id not in usable]
        return None

    def _cards_for(self, contest: OpenContest, host: str, fleet: Fleet) -> int:
        own = contest.device_ids.intersection(fleet.hosts[host].device_ids)
        return len(fleet.usable(own, contest.id))

    def _ask(self, contest: OpenContest, offer: Offer | None, fleet: Fleet) -> Work | None:
        try:
            work = next_work(self._seat, contest.id, offer, fleet)
        except Exception as error:  # noqa: BLE001 - the observer raises it again, or records it
            self._observer.broke(contest, error)
            if offer:
                with self._seat.write() as tx:
                    fault = f"the scheduler could not go on ({error!r}); see the head's log"
                    pause_after(jobs.turn_of(tx, contest.id, offer.host), fault)
            work = None
        if work is None:
            self._had_nothing.setdefault(contest.id, {})[offer] = time.monotonic()
        return work

    def _serial(self) -> tuple[int, int]:
        return self._seat.term, next(self._count)


def _labels(news: News) -> list[str]:
    return [job.activity.label for job in news.running if job.activity]
