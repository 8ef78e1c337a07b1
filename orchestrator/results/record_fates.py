"""What has become of the records that an experiment set or defended. Decisions never change."""

from collections.abc import Iterator, Sequence

from orchestrator.model import figures
from orchestrator.model.reasons import in_the_past
from orchestrator.results.leaderboard import fate_of
from orchestrator.results.result import Result, Results
from orchestrator.store import records
from orchestrator.store.database import Transaction
from orchestrator.store.tables import ContestRow


def as_they_stand(tx: Transaction, results: Results, contest: ContestRow) -> Results:
    return {
        key: _as_it_stands(tx, result, contest) if result.verdict == "record" else result
        for key, result in results.items()
    }


def fates(results: Sequence[Result]) -> Iterator[str]:
    """One sentence for all the records of a config that went the same way."""
    ids: dict[tuple[str, str], dict[str, None]] = {}
    for result in results:
        if result.record_id and result.record_fate:
            ids.setdefault((result.config, result.record_fate), {})[result.record_id] = None
    for (config, fate), own in ids.items():
        named = f"{'Records' if len(own) > 1 else 'Record'} {figures.listed(list(own), 3)}"
        yield f"{named} ({config}): {fate}"


def _as_it_stands(tx: Transaction, result: Result, contest: ContestRow) -> Result:
    decided_at = contest.concluded_at
    chain = records.of_lane(tx, result.lane or "")
    own = [
        holding
        for holding in chain
        if holding.config.fingerprint == result.fingerprint
        # Until it concludes, an experiment is judged against the lane's present holder.
        if (
            holding.record.set_at <= decided_at if decided_at else holding.record.state == "current"
        )
    ]
    if not own:
        return result
    record, fate = own[-1].record, fate_of(own[-1], chain)
    update = {"record_id": record.id, "record_state": record.state, "record_fate": fate}
    if own[-1].config.contest_id != contest.id:
        update["record_set_as"] = own[-1].config.name
    if fate:
        update["reason"] = in_the_past(result.reason)
    if record.state not in ("current", "superseded"):
        update["verdict"] = record.state
    return result.model_copy(update=update)
