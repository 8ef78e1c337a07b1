"""How a record's card, binaries and models differ today from those that gave its figure."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from agents.protocol.builds import Source
from agents.protocol.config import Prepared, Survey
from agents.protocol.devices import Device
from agents.system.frozen import Frozen
from orchestrator.results.this_host import this_host
from orchestrator.store import devices, records
from orchestrator.store.database import Transaction
from orchestrator.store.records import Holding

if TYPE_CHECKING:
    from agents.service.survey import Surveyor

_CONDITIONS = {
    "driver": "driver",
    "max_clock_mhz": "top clock (MHz)",
    "max_memory_clock_mhz": "top memory clock (MHz)",
    "power_limit_w": "power limit (W)",
}


class Today:
    """This machine is looked at now. Of another, the store has what it last reported."""

    def __init__(self, tx: Transaction) -> None:
        self._cards = devices.last_seen(tx)

    def changes(self, holding: Holding) -> tuple[str, ...]:
        then = holding.record.device
        now = self._cards.get(then.id, then)
        if then.host == self._host:
            from agents.service.survey import loaded_driver

            now = now.model_copy(update={"driver": loaded_driver(then, Path("/")) or now.driver})
        return (*card_changes(then, now), *self.survey(holding).changes)

    def survey(self, holding: Holding) -> Survey:
        if runs := runs_on(self._host, holding):
            return self._surveyor.survey(holding.config.config.build.source, runs)
        return holding.record.survey or Survey()

    @cached_property
    def _host(self) -> str:
        return this_host()

    @cached_property
    def _surveyor(self) -> "Surveyor":
        from agents.service.survey import Surveyor

        return Surveyor()


def runs_on(host: str, holding: Holding) -> list[tuple[datetime, Prepared]]:
    """For `Surveyor.survey`. Empty unless that host set the record, or last ran it."""
    record, last = holding.record, holding.record.last_run
    runs = [(record.set_at, holding.config.prepared)] if holding.config.prepared else []
    if last and last.device.host == host:
        return [*runs, (last.at, last.prepared)]
    return runs if record.device.host == host else []


def card_changes(then: Device, now: Device) -> Iterator[str]:
    for field, words in _CONDITIONS.items():
        before, after = getattr(then, field), getattr(now, field)
        # A reading that failed is no change.
        if before != after and None not in (before, after):
            yield f"{words} was {before}, now {after}"


class Watched(Frozen):
    record_id: str
    source: Source
    runs: tuple[tuple[datetime, Prepared], ...]
    survey: Survey
    """As the store has it."""


def watched_by(tx: Transaction, host: str) -> list[Watched]:
    return [
        Watched(
            record_id=held.record.id,
            source=held.config.config.build.source,
            runs=tuple(runs_on(host, held)),
            survey=held.record.survey or Survey(),
        )
        for held in records.current_on(tx, host)
    ]
