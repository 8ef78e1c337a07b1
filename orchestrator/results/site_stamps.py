"""For each page that is slow to make, a stamp that changes whenever the page would."""

import hashlib
import time
from collections.abc import Collection, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import agents
import orchestrator
from agents.system.frozen import Frozen
from orchestrator.model.grouping import grouped
from orchestrator.results.leaderboard import fate_of, labels_of_lanes
from orchestrator.results.today import Today
from orchestrator.store import growth, leadership, records
from orchestrator.store.database import Transaction
from orchestrator.store.held_secrets import held_secrets
from orchestrator.store.records import Holding


class SiteStamps(Frozen):
    experiments: dict[str, str]
    """Each stands for its attempts' pages too."""
    lanes: dict[str, str]
    """Of every lane that has, or once had, a record."""


def site_stamps(tx: Transaction) -> SiteStamps:
    # The store's id is in no page, so no name can be guessed from a stamp that is published.
    leader = leadership.get(tx)
    common = (leader and leader.store_id, this_paddock(), len(held_secrets(tx)))
    today = Today(tx)
    chains = grouped(records.every(tx), lambda held: held.lane.id)
    fates = {
        held.record.id: repr(
            (held.record.state, held.record.output, fate_of(held, chain), today.changes(held))
        )
        for chain in chains.values()
        for held in chain
    }

    def bearing_on(lane: str, fingerprints: Collection[str | None]) -> object:
        """An experiment tells of its own configs' records, and of a chain that was mended."""
        return [
            (held.record.id, fates[held.record.id])
            for held in chains.get(lane, ())
            if held.config.fingerprint in fingerprints
            or held.record.retracted_at
            or held.record.stale_at
        ]

    def in_full(chain: Sequence[Holding]) -> object:
        """A rerun gives a record another decision."""
        return [
            (fates[h.record.id], h.record.id, h.decision.id, h.record.last_run, today.survey(h))
            for h in chain
        ]

    entered, labels = growth.entrants(tx), labels_of_lanes(records.one_for_each_lane(tx))
    return SiteStamps(
        experiments={
            id_: stamp(common, own, [bearing_on(*each) for each in sorted(entered[id_].items())])
            for id_, own in growth.of_experiments(tx).items()
        },
        lanes={lane: stamp(common, labels[lane], in_full(own)) for lane, own in chains.items()},
    )


def stamp(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]


@cache
def this_paddock() -> str:
    """By its files, since a checkout keeps its version. Some dates are in the local zone."""
    digest = hashlib.sha256()
    for package in (agents, orchestrator):
        for file in sorted(Path(package.__path__[0]).rglob("*")):
            if file.suffix in (".py", ".html", ".css"):
                digest.update(file.read_bytes())
    return stamp(version("llama-paddock"), digest.hexdigest(), time.tzname, time.timezone)
