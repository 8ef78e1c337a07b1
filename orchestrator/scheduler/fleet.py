"""Which cards can take work just now."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from agents.protocol.devices import Device
from orchestrator.store import devices, hosts, jobs
from orchestrator.store.cluster_tables import HostRow, TurnRow
from orchestrator.store.database import Transaction
from orchestrator.store.tables import now

# A first fault may pass in seconds. After this many, the host's round goes elsewhere if it can.
_FAULTS_BEFORE_MOVING = 3
# Past this, whoever has mended a host would be kept waiting for it to try again.
LONGEST_PAUSE_S = 600.0
# Four of the scheduler's heartbeats.
_LATELY = timedelta(seconds=20)


@dataclass(frozen=True)
class Obstacle:
    cause: str
    undrain: str | None = None
    """The host or card to name to `paddock undrain`, if that would lift it."""

    def __str__(self) -> str:
        advice = f" (`paddock undrain {self.undrain}` puts it back)" if self.undrain else ""
        return self.cause + advice


@dataclass(frozen=True)
class Fleet:
    hosts: Mapping[str, HostRow]
    cards: Mapping[str, Device]
    """What each host had when it last arrived."""
    quarantines: Mapping[str, tuple[datetime, str]]
    """By card: until when, and why."""
    turns: Mapping[tuple[int, str], TurnRow]
    """By contest and host, where the last try ended in a fault."""
    away: Collection[str]
    """Hosts that have been silent for longer than a lease."""
    drained: Collection[str]

    def obstacle(self, card_id: str, contest_id: int) -> Obstacle | None:
        """Why this card is not worth waiting for."""
        card = self.cards.get(card_id)
        if card is None:
            return Obstacle(f"no host has the card {card_id} now")
        if card.host in self.away:
            return Obstacle(f"{card.host} is away")
        if card.host in self.drained:
            return Obstacle(f"{card.host} is drained", card.host)
        if quarantine := self.quarantines.get(card_id):
            return Obstacle(f"{card.model} on {card.host} is quarantined: {quarantine[1]}", card_id)
        turn = self.turns.get((contest_id, card.host))
        if turn and turn.faults_in_a_row >= _FAULTS_BEFORE_MOVING:
            return Obstacle(pause) if (pause := self.pause(contest_id, card.host)) else None
        return None

    def pause(self, contest_id: int, host: str) -> str | None:
        """Why this host is not to try this contest again yet."""
        turn = self.turns.get((contest_id, host))
        left_s = (turn.retry_at - now()).total_seconds() if turn and turn.retry_at else 0
        # Longer than any pause, it would be the clock that was set back.
        if turn is None or not 0 < left_s <= LONGEST_PAUSE_S:
            return None
        return f"{host} tries again in {left_s:.0f} s, after a fault: {turn.fault}"

    def usable(self, card_ids: Iterable[str], contest_id: int) -> list[Device]:
        return [self.cards[i] for i in card_ids if self.obstacle(i, contest_id) is None]


def answers_lately(host: HostRow) -> bool:
    """For readers of the store. The scheduler itself goes by what it hears."""
    return not host.has_left and host.seen_at is not None and now() - host.seen_at < _LATELY


def read_fleet(tx: Transaction, present: Collection[str], *, alone: bool = False) -> Fleet:
    """`alone` is a `paddock run`: it uses the host at hand, drained or not, and awaits no other."""
    known = hosts.everyone(tx)
    rows = {row.id: row for row in devices.everything(tx)}
    # A card that was moved to another machine belongs to the one that showed it last.
    current = [
        rows[card_id]
        for host in known.values()
        for card_id in host.device_ids
        if rows[card_id].host == host.name
    ]
    away = known.keys() - set(present)
    return Fleet(
        hosts=known,
        cards={row.id: row.description for row in current},
        quarantines={
            row.id: (row.quarantined_until, row.quarantine_reason or "")
            for row in current
            if row.quarantined_until and row.quarantined_until > now()
        },
        turns={(turn.contest_id, turn.host): turn for turn in jobs.faulted_turns(tx)},
        away=away,
        drained=away if alone else {name for name, host in known.items() if host.is_drained},
    )
