"""The scheduler's answer to each host's news. It keeps nothing that it can't read back."""

import itertools
import time
from collections.abc import Iterable, Sequence

from agents.protocol.orders import Inventory, Job, News, Orders
from agents.system.progress import Activity
from orchestrator.model.refusals import by_cause, left_out_sentences
from orchestrator.scheduler.contest_cache import ContestCache
from orchestrator.scheduler.fleet import Fleet, read_fleet
from orchestrator.scheduler.jobs import Work, next_work
from orchestrator.scheduler.leadership import HEARTBEAT_S, Leadership
from orchestrator.scheduler.observer import Observer
from orchestrator.scheduler.poll_backoff import Offer
from orchestrator.scheduler.queue import Queue
from orchestrator.scheduler.recorder import Recorded, pause_after, record_news
from orchestrator.store import hosts, jobs
from orchestrator.store.contests import OpenContest

# A poll returns at once when an attempt ends. This only paces displays and idle hosts, and each
# poll takes a little from a CPU that is being measured.
POLL_S = 1.0
# Only `paddock run` goes this long without tending, which reads the fleet anew.
_FLEET_KEEPS_S = 5.0
# A head looks at its hosts every second, unless its store or its machine stands still.
_HELD_UP_S = 15.0


class Dispatcher:
    """Not for two threads at once. With `only`, one experiment runs on the hosts at hand."""

    def __init__(
        self, leadership: Leadership, observer: Observer, *, lease_s: float, only: str | None = None
    ) -> None:
        self._leadership = leadership
        self._observer = observer
        self._lease_s = lease_s
        self._only = only
        self._cache = ContestCache()
        self._queue = Queue(leadership, self._cache, only)
        self._count = itertools.count(1)
        self._listening_since = self._looked = self._beat = time.monotonic()
        self._heard: dict[str, float] = {}
        self._inventories: dict[str, Inventory] = {}
        self._fleet: Fleet | None = None
        self._held: dict[str, list[jobs.Held]] = {}
        """By host, as `tend` read them. Each serves for that host's next poll only."""
        self._activities: dict[str, Activity | None] = {}
        """By job, for the next beat to store."""
        self._labels: dict[str, list[str]] = {}
        self._has_new_labels = False

    def welcome(self, inventory: Inventory) -> Orders:
        self._forget_fleet_and_jobs()
        with self._leadership.write() as tx:
            hosts.note_arrival(tx, inventory)
            # Its cards were another host's: it has been renamed, or they were moved.
            own = {device.id for device in inventory.devices}
            for job in jobs.live(tx):
                if job.host != inventory.host and own.intersection(job.device_ids):
                    jobs.end(tx, job, "gone")
                    self._cache.touch(tx, job.contest_id)
        self._inventories[inventory.host] = inventory
        self.heard_from(inventory.host)
        return Orders(serial=self._serial())

    def heard_from(self, host: str) -> None:
        """Renews its leases. By a clock that nobody sets, and also while the store is away."""
        self._heard[host] = time.monotonic()

    def attend(self, host: str, news: News, *, assign: bool = True) -> Orders:
        """Store what the host delivered, and find it more to do."""
        if self._fleet and host in self._fleet.away:
            self._fleet = None
        recorded = self._record(host, news)
        started = self._assign(host, news) if assign else []
        return Orders(
            serial=self._serial(),
            start=tuple(Job(id=work.id, work=work.job, sent_at=work.sent_at) for work in started),
            keep=frozenset(recorded.wanted_jobs - self._builds_in_the_way(host)),
            stored=tuple(recorded.stored),
            unknown=tuple(recorded.unknown),
            wait_s=POLL_S if assign else 0,
        )

    def beat(self) -> None:
        """Stay the leader, and tell readers of the store which hosts answer and what they do."""
        if self._has_new_labels or time.monotonic() - self._beat > HEARTBEAT_S:
            with self._leadership.write() as tx:
                hosts.note_heard(tx, [h for h, at in self._heard.items() if at > self._beat])
                jobs.note_activities(tx, self._activities)
            self._beat, self._activities, self._has_new_labels = time.monotonic(), {}, False

    def tend(self) -> None:
        """What is no one host's affair: new experiments, decisions that need no card, endings."""
        self._fleet, self._held = None, {}
        fleet = self.fleet()
        self._queue.admit(fleet, self._heard.keys() - set(fleet.away))
        with self._leadership.store.read() as tx:
            live = jobs.held(tx)
        self._held = {host: [] for host in fleet.hosts}
        for job in live:
            self._held.setdefault(job.host, []).append(job)
        working = {job.contest_id for job in live if job.host not in fleet.away}
        for contest in self._queue.in_turn():
            if contest.id not in working and self._cache[contest.id].backoff.is_due(None, fleet):
                self._ask(contest, None, fleet)
        self._queue.finish()

    def fleet(self) -> Fleet:
        if self._fleet is None or time.monotonic() - self._looked > _FLEET_KEEPS_S:
            with self._leadership.store.read() as tx:
                if self._only:
                    self._fleet = read_fleet(tx, self._heard, alone=True)
                else:
                    self._fleet = read_fleet(tx, self._within_lease(hosts.everyone(tx)))
            self._looked = time.monotonic()
        return self._fleet

    def _forget_fleet_and_jobs(self) -> None:
        self._fleet, self._held = None, {}
        self._cache.doubt_all()

    def _within_lease(self, names: Iterable[str]) -> list[str]:
        """A scheduler that has just begun, or was held up, gives each host a whole lease anew."""
        moment = time.monotonic()
        if moment - self._looked > min(_HELD_UP_S, self._lease_s / 2):
            self._listening_since = moment
        since = self._listening_since
        return [n for n in names if moment - max(since, self._heard.get(n, since)) < self._lease_s]

    def _record(self, host: str, news: News) -> Recorded:
        self._note_activities(host, news)
        if (wanted := self._wanted_if_nothing_is_new(host, news)) is not None:
            return Recorded(wanted_jobs=wanted)
        try:
            with self._leadership.write() as tx:
                recorded = record_news(tx, host, news)
                for contest_id in sorted(recorded.attempted_in | recorded.changed):
                    self._cache.touch(
                        tx, contest_id, by_attempts=contest_id not in recorded.changed
                    )
        except BaseException:
            # It may have been stored all the same, and will then not be news again.
            self._forget_fleet_and_jobs()
            raise
        if recorded.changes_fleet:
            self._fleet = None
            self._cache.end_occupations()
        for configs, reason in by_cause(recorded.refusals):
            self._observer.refused(configs, reason)
        for sentence in left_out_sentences(recorded.left_out):
            self._observer.left_out(sentence)
        for attempt in recorded.fresh:
            self._observer.attempted(attempt)
        for fault in recorded.faults:
            self._observer.faulted(host, fault)
        return recorded

    def _note_activities(self, host: str, news: News) -> None:
        self._activities |= {job.id: job.activity for job in news.running}
        labels = [job.activity.label for job in news.running if job.activity]
        # `paddock run` shows them itself, and a write would take from the CPU that it measures.
        if labels != self._labels.get(host, []) and not (self._only and host in self._labels):
            self._labels[host], self._has_new_labels = labels, True

    def _wanted_if_nothing_is_new(self, host: str, news: News) -> set[str] | None:
        """Most polls bring nothing, and should not cost a write."""
        live = self._held.pop(host, None)
        if news.attempts or (live is None and len(news.running) < len(news.jobs)):
            return None
        if live is None:
            with self._leadership.store.read() as tx:
                live = jobs.held(tx, host)
        if not {job.id for job in live} <= {job.id for job in news.running}:
            return None
        return {job.id for job in live if job.is_wanted}

    def _giving_way(self, host: str) -> set[int]:
        """On the whole host, since a build or a trial can keep its other cards waiting too."""
        return self._queue.giving_way([device.id for device in self._inventories[host].devices])

    def _builds_in_the_way(self, host: str) -> set[str]:
        """A watch's build can take an hour, so it is stopped and begun again later."""
        if not (contest_ids := self._giving_way(host)):
            return set()
        with self._leadership.store.read() as tx:
            live = (job for job, _ in jobs.live_on(tx, host))
            return {j.id for j in live if j.round_id is None and j.contest_id in contest_ids}

    def _assign(self, host: str, news: News) -> list[Work]:
        taken = {card_id for job in news.running for card_id in job.device_ids}
        started: list[Work] = []
        while (free := self._free_cards(host, taken)) and (work := self._next_for(host, free)):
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
        fleet, in_turn, giving_way = self.fleet(), self._queue.in_turn(), self._giving_way(host)
        for contest in (contest for contest in in_turn if contest.id not in giving_way):
            own = [card_id for card_id in free if card_id in contest.device_ids]
            usable = tuple(card.id for card in fleet.usable(own, contest.id))
            if not usable or fleet.pause(contest.id, host):
                continue
            offer, known = Offer(host, usable), self._cache[contest.id]
            if known.backoff.is_due(offer, fleet) and (work := self._ask(contest, offer, fleet)):
                return work
            if len(usable) < known.most_cards <= self._cards_for(contest, host, fleet):
                # Kept for it until enough are free at once, or narrower rounds would starve it.
                free = [card_id for card_id in free if card_id not in usable]
        return None

    def _cards_for(self, contest: OpenContest, host: str, fleet: Fleet) -> int:
        own = contest.device_ids.intersection(fleet.hosts[host].device_ids)
        return len(fleet.usable(own, contest.id))

    def _ask(self, contest: OpenContest, offer: Offer | None, fleet: Fleet) -> Work | None:
        try:
            answer = next_work(self._leadership, self._cache, contest.id, offer, fleet)
        except Exception as error:  # noqa: BLE001 - the observer raises it again, or records it
            self._observer.broke(contest, error)
            if offer:
                with self._leadership.write() as tx:
                    fault = f"the scheduler could not go on ({error!r}); see the head's log"
                    pause_after(jobs.turn_of(tx, contest.id, offer.host), fault)
                self._fleet = None
            answer = None
        if isinstance(answer, Work):
            return answer
        self._cache[contest.id].backoff.note(offer, answer)
        return None

    def _serial(self) -> tuple[int, int]:
        return self._leadership.term, next(self._count)
