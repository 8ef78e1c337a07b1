"""The memory that configs have been seen to take."""

from collections.abc import Mapping

from sqlalchemy import BindParameter, Select, bindparam, func, select

from agents.protocol.attempt import Setting
from orchestrator.store.database import Transaction
from orchestrator.store.tables import AssignmentRow, AttemptRow, ConfigRow, RoundRow, TrialRow

# A few rounds. Looking there first spares reading all that a much-used config ever ran.
_RECENT = 64


def _latest_good(attempt_ids: Select[str] | None) -> Select[str, int | None, Setting]:
    """On a card, for each of some fingerprints."""
    rank = func.row_number().over(
        partition_by=ConfigRow.fingerprint, order_by=AttemptRow.started_at.desc()
    )
    ranked = (
        select(ConfigRow.fingerprint, AttemptRow.id, rank.label("rank"))
        .select_from(AttemptRow)
        .join(AssignmentRow, AssignmentRow.id == AttemptRow.id)
        .join(TrialRow)
        .join(ConfigRow)
        .join(RoundRow, RoundRow.id == TrialRow.round_id)
        # A reference runs without its drafter.
        .where(AttemptRow.outcome == "ok", RoundRow.phase != "check")
    )
    # Appending "" keeps the planner from the index that would lead through all of history.
    fingerprints: BindParameter[str] = bindparam("fingerprints", expanding=True)
    if attempt_ids is None:
        on_the_card = AttemptRow.device_id + "" == bindparam("device_id")
        ranked = ranked.where(ConfigRow.fingerprint.in_(fingerprints), on_the_card)
    else:
        is_wanted = (ConfigRow.fingerprint + "").in_(fingerprints)
        ranked = ranked.where(AttemptRow.id.in_(attempt_ids), is_wanted)
    best = ranked.subquery()
    return (
        select(best.c.fingerprint, AttemptRow.peak_memory_bytes, AttemptRow.setting)
        .join(best, best.c.id == AttemptRow.id)
        .where(best.c.rank == 1)
    )


_LATEST_GOOD_LATELY = _latest_good(
    select(AttemptRow.id)
    .where(AttemptRow.device_id == bindparam("device_id"))
    .order_by(AttemptRow.started_at.desc())
    .limit(_RECENT)
    .correlate(None)
)
_LATEST_GOOD_EVER = _latest_good(None)


def last_used_bytes(
    tx: Transaction, device_id: str, context_tokens: Mapping[str, int]
) -> dict[str, int | None]:
    """By fingerprint: what each config's latest good attempt on this card took, in any experiment.

    Only if that had the context given here, since one that Paddock sized is not in the fingerprint.
    """
    used: dict[str, int | None] = {}
    for query in (_LATEST_GOOD_LATELY, _LATEST_GOOD_EVER):
        if missing := list(context_tokens.keys() - used.keys()):
            rows = tx.execute(query, {"device_id": device_id, "fingerprints": missing})
            for fingerprint, peak_bytes, setting in rows:
                is_alike = setting.asked_context_tokens == context_tokens[fingerprint]
                used[fingerprint] = peak_bytes if is_alike else None
    return used
