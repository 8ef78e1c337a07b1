"""Contests that had nothing to hand out, and when each is worth asking again."""

import time
from collections.abc import Collection

from orchestrator.scheduler.fleet import Fleet
from orchestrator.scheduler.jobs import Occupied, Offer

# A contest that had nothing for a host is asked again when it changes, or after this long.
_ASK_AGAIN_S = 5.0
# An occupied one is told of every change. Should one be missed, cards idle no longer than this.
_ASK_OCCUPIED_S = 60.0


class PollBackoff:
    def __init__(self) -> None:
        self._asked_at: dict[int, dict[Offer | None, float]] = {}
        self._occupied: dict[int, Occupied] = {}

    def is_due(self, contest_id: int, offer: Offer | None, fleet: Fleet) -> bool:
        asked_at = self._asked_at.get(contest_id, {}).get(offer)
        if offer is None:
            return asked_at is None
        if (occupied := self._occupied.get(contest_id)) and occupied.holds_for(offer.host, fleet):
            return time.monotonic() - occupied.since > _ASK_OCCUPIED_S
        return asked_at is None or time.monotonic() - asked_at > _ASK_AGAIN_S

    def note(self, contest_id: int, offer: Offer | None, answer: Occupied | None) -> None:
        if answer:
            self._occupied[contest_id] = answer
        else:
            # The asking may have ended its jobs, whose own end is then no news.
            self._occupied.pop(contest_id, None)
        self._asked_at.setdefault(contest_id, {})[offer] = time.monotonic()

    def attempt_arrived(self, contest_id: int) -> None:
        self._asked_at.pop(contest_id, None)
        if (occupied := self._occupied.get(contest_id)) and occupied.awaits_first_attempts:
            del self._occupied[contest_id]

    def end(self, contest_id: int) -> None:
        self._asked_at.pop(contest_id, None)
        self._occupied.pop(contest_id, None)

    def end_occupations(self) -> None:
        self._occupied.clear()

    def keep_only(self, contest_ids: Collection[int]) -> None:
        for contest_id in (self._asked_at.keys() | self._occupied.keys()) - set(contest_ids):
            self.end(contest_id)
