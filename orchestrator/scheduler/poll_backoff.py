"""When a contest that had nothing to hand out is worth asking again."""

import time
from dataclasses import dataclass, field

from orchestrator.scheduler.fleet import Fleet

# A contest that had nothing for a host is asked again when it changes, or after this long.
_ASK_AGAIN_S = 5.0
# Should a change to an occupied one be missed, cards idle no longer than this.
_ASK_OCCUPIED_S = 60.0


@dataclass(frozen=True)
class Offer:
    """A host with cards to spare."""

    host: str
    free_ids: tuple[str, ...]


@dataclass(frozen=True)
class Occupied:
    """All of a contest's rounds are running, and it needs no other before one of them ends."""

    hosts: frozenset[str]
    ready_hosts: frozenset[str]
    """Those with nothing left to prepare."""
    awaits_first_attempts: bool
    """It will want another card once each config has run."""
    since: float = field(default_factory=time.monotonic)

    def holds_for(self, host: str, fleet: Fleet) -> bool:
        return host in self.ready_hosts and self.hosts.isdisjoint(fleet.away)


@dataclass
class PollBackoff:
    """What one version of a contest has answered."""

    occupied: Occupied | None = None
    asked_at: dict[Offer | None, float] = field(default_factory=dict)

    def is_due(self, offer: Offer | None, fleet: Fleet) -> bool:
        asked_at = self.asked_at.get(offer)
        if offer is None:
            return asked_at is None
        if self.occupied and self.occupied.holds_for(offer.host, fleet):
            return time.monotonic() - self.occupied.since > _ASK_OCCUPIED_S
        return asked_at is None or time.monotonic() - asked_at > _ASK_AGAIN_S

    def note(self, offer: Offer | None, answer: Occupied | None) -> None:
        self.occupied, self.asked_at[offer] = answer, time.monotonic()

    def after_attempts(self) -> "PollBackoff":
        """An occupied contest stays so until a round ends, or each of its configs has run."""
        lasts = self.occupied and not self.occupied.awaits_first_attempts
        return PollBackoff(self.occupied if lasts else None)
