"""Measuring a record again, beside what it beat. `Recheck` is public JSON: add to it, only."""

from collections.abc import Sequence
from typing import Literal

from agents.builds.carrying import Carried
from agents.system.errors import InputError
from agents.system.frozen import Frozen
from orchestrator.results.experiment import experiment_report
from orchestrator.results.leaderboard import RecordReport, labels_of_lanes, record_report
from orchestrator.results.lookup import find_record
from orchestrator.results.result import Result
from orchestrator.results.today import Today
from orchestrator.store import experiments, records
from orchestrator.store.database import Transaction

Outcome = Literal[
    "holds",  # it ran, and was again proved faster than what it beat, if anything
    "unproven",  # it keeps its lane, but its gain was not shown again
    "beaten",  # another config was proved faster, and holds the lane
    "behind",  # a former record ran, and did not win its lane back
    "stale",  # it can't run, or its output is now wrong, so it has left the lane
    "not_measured",
    "stays",  # its settings ran on newer source, and did not beat it
    "not_carried",  # a change of its conflicts with the newer source, so nothing was measured
]


class Recheck(Frozen):
    record: RecordReport
    """As it stands afterwards."""
    outcome: Outcome
    reason: str
    experiment: str | None = None
    value: float | None = None
    """Today's figure. It is of another day than the record's, so the two only describe."""
    low: float | None = None
    high: float | None = None
    carried: Carried | None = None
    """With --ref: what became of its patches and cherry-picks."""
    newer: Result | None = None
    """With --ref: its settings on that source."""


def records_to_recheck(tx: Transaction, wanted: Sequence[str]) -> list[str]:
    """Their ids. By default, of every current record."""
    holdings = [find_record(tx, name) for name in wanted] or records.current(tx)
    for record in (holding.record for holding in holdings):
        if record.state == "retracted":
            raise InputError(
                f"{record.id} was retracted ({record.retraction}). To let it compete again, run "
                f"the spec that `paddock export spec {record.id}` writes."
            )
    return list(dict.fromkeys(holding.record.id for holding in holdings))


def recheck_outcome(
    tx: Transaction, record_id: str, experiment_id: str | None, carried: Carried | None = None
) -> Recheck:
    holding = records.find(tx, record_id)
    words = labels_of_lanes(records.one_for_each_lane(tx))[holding.lane.id]
    record = record_report(holding, Today(tx), words)
    outcome: Outcome
    if experiment_id is None:
        conflicts = carried and any(change.state == "conflicts" for change in carried.changes)
        outcome = "not_carried" if conflicts else "not_measured"
        reason = (carried and carried.obstacle) or f"No {record.device} is here."
        return Recheck(record=record, outcome=outcome, reason=reason, carried=carried)
    report = experiment_report(tx, experiments.get(tx, experiment_id))
    in_lane = [result for result in report.results if result.lane == record.lane]
    own = next((r for r in in_lane if r.fingerprint == record.fingerprint), None)
    holder = next(iter(records.current(tx, [record.lane])), None)
    holds = holder is not None and holder.config.fingerprint == record.fingerprint
    rivals = [result for result in report.results if result.fingerprint != record.fingerprint]
    rival = next((r for r in rivals if r.verdict != "invalid"), next(iter(rivals), None))
    # The lane's holder may be there too, and has no baseline.
    newer = (
        next((r for r in rivals if r.baseline not in (None, r.config)), None) if carried else None
    )
    if record.state == "stale" and not holds and (own is None or own.value is None or own.alarm):
        outcome, reason = "stale", holding.record.stale_reason or ""
    elif own is None or own.value is None or report.state != "done":
        outcome, reason = "not_measured", _why_not(own, report.results, report.state)
    elif newer and (newer.value is None or newer.lane != record.lane):
        outcome, reason = "not_measured", _why_not(newer, report.results, report.state)
    elif newer and holds:
        outcome, reason = "stays", newer.reason
    elif not holds:
        winner = next((r for r in in_lane if r.verdict == "record" and r.gain is not None), None)
        outcome = "beaten" if winner or own.verdict == "slower" else "behind"
        reason = (winner or own).reason
    elif rival is None or rival.verdict in ("slower", "reference"):
        outcome, reason = "holds", (rival if rival and rival.gain is not None else own).reason
    else:
        outcome, reason = "unproven", rival.reason
    figure = own.model_dump(include={"value", "low", "high"}) if own else {}
    return Recheck(
        record=record,
        outcome=outcome,
        reason=reason,
        experiment=experiment_id,
        carried=carried,
        newer=newer,
        **figure,
    )


def _why_not(own: Result | None, results: Sequence[Result], state: str) -> str:
    if state == "cancelled" or not results:
        return f"Its experiment is {state}."
    tried = own or results[0]
    if tried.value is None:
        return tried.reason
    return "It ran, but in another lane: its prompts, a file or the card's cooling have changed."
