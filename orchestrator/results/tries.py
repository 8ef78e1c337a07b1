"""What was tried in a lane before. A config is the same only if its fingerprint is.

These models are in the JSON of `paddock plan` and `paddock history --all`: add to them, only.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from agents.system.frozen import Frozen
from orchestrator.decide.steps import Verdict
from orchestrator.model.grouping import grouped
from orchestrator.results.differences import Difference, differences
from orchestrator.store import experiments, lane_entries, records
from orchestrator.store.database import Transaction
from orchestrator.store.lane_entries import Entry, Judged, Purpose


class Try(Frozen):
    """How a config fared in a lane: of several experiments, the latest that put it to the test."""

    config: str
    """As that experiment called it."""
    fingerprint: str
    experiment: str
    experiment_name: str
    note: str | None
    tried_at: datetime
    times: int
    """How many experiments have judged it there."""
    verdict: Verdict | Literal["retracted"]
    reason: str
    alarm: bool
    """A correctness alarm kept it from any record."""
    opponent: str | None
    gain: float | None
    gain_low: float | None
    gain_high: float | None


class DeadEnd(Try):
    changes: tuple[Difference, ...]
    """From its opponent."""


class TriedBefore(Frozen):
    config: str
    device: str
    workload: str
    lane: str
    before: Try


def tried_before(tx: Transaction, experiment_id: str) -> tuple[TriedBefore, ...]:
    """Of those of its configs that are prepared."""
    plan = experiments.get(tx, experiment_id).plan
    if plan.is_calibration or plan.is_recheck or plan.bisect:
        return ()
    start = plan.search and plan.search.start
    entries = [entry for entry in lane_entries.on_trial(tx, experiment_id) if entry.config != start]
    return earlier_tries(tx, entries, but_for=experiment_id)


def earlier_tries(
    tx: Transaction, entries: Sequence[Entry], but_for: str | None = None
) -> tuple[TriedBefore, ...]:
    judged = [each for each in lane_entries.judged_as(tx, entries) if each.experiment != but_for]
    tries = {(own.decision.lane_id, own.fingerprint): told for own, told in _tries(tx, judged)}
    return tuple(
        TriedBefore(config=config, device=device, workload=workload, lane=lane, before=before)
        for config, device, workload, lane, fingerprint in entries
        if (before := tries.get((lane, fingerprint)))
    )


def dead_ends(
    tx: Transaction, lane_id: str, chain: Iterable[records.Holding]
) -> tuple[DeadEnd, ...]:
    """The configs that never took the lane, oldest first."""
    winners = {holding.config.fingerprint for holding in chain}
    judged = [j for j in lane_entries.judged_in(tx, lane_id) if j.fingerprint not in winners]
    found = []
    for own, told in _tries(tx, judged):
        ours, met = lane_entries.with_opponent(tx, own.decision)
        changes = differences(met.config, ours.config, met.prepared, ours.prepared) if met else ()
        found.append(DeadEnd(**dict(told), changes=changes))
    return tuple(sorted(found, key=lambda end: end.tried_at))


def _tries(tx: Transaction, judged: Sequence[Judged]) -> list[tuple[Judged, Try]]:
    """One for each fingerprint in each lane."""
    purposes = lane_entries.purposes(tx, {each.experiment for each in judged})
    tried = (each for each in judged if not purposes[each.experiment].only_measures)
    alike = grouped(tried, lambda each: (each.decision.lane_id, each.fingerprint))
    found = []
    for own in alike.values():
        best = max(own, key=_how_telling)
        times = len({each.experiment for each in own})
        found.append((best, _try(best, purposes[best.experiment], times)))
    return found


def _how_telling(judged: Judged) -> tuple[bool, bool, datetime]:
    """To defend a record or to be a baseline says less about a config than its own test did."""
    decision = judged.decision
    is_aside = judged.serves_others or (decision.verdict == "record" and decision.gain is None)
    was_tested = judged.record_state is not None or not is_aside
    return was_tested, decision.value is not None or decision.barred, decision.decided_at


def _try(judged: Judged, purpose: Purpose, times: int) -> Try:
    decision = judged.decision
    return Try(
        config=judged.config,
        fingerprint=judged.fingerprint,
        experiment=judged.experiment,
        experiment_name=purpose.name,
        note=purpose.note,
        tried_at=decision.decided_at,
        times=times,
        verdict="retracted" if judged.record_state == "retracted" else decision.verdict,
        reason=decision.reason,
        alarm=decision.barred,
        opponent=decision.opponent,
        gain=decision.gain,
        gain_low=decision.gain_low,
        gain_high=decision.gain_high,
    )
