"""The first rung: which configs are out whatever their speed, and why."""

from orchestrator.decide import wording
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.ledger import Cell

# Two trials lost with all their reruns are six disturbed attempts: more would fare no better.
LOST_TRIALS = 2


def out_everywhere(evidence: Evidence) -> dict[str, str]:
    """By config: it was refused, or a trial of it failed."""
    out = {c.name: wording.refused(c.refused) for c in evidence.contenders if c.refused is not None}
    # A check has its own alarm, and a settling round must not undo what was decided before it.
    for round_ in (round_ for round_ in evidence.rounds if round_.phase in ("race", "confirm")):
        for attempt in round_.attempts:
            if attempt.outcome == "failed":
                out.setdefault(attempt.config, wording.failed(round_.number, attempt.reason))
    return out


def out_of_lane(cells: dict[int, Cell]) -> str | None:
    """Why a config that has run in this lane has nothing there that counts, and won't have."""
    if any(cell.counted for cell in cells.values()):
        return None
    for cell in cells.values():
        if cell.invalid is not None:
            return wording.invalid_samples(cell.invalid)
    lost = [cell.attempts[-1] for cell in cells.values() if cell.lost]
    return wording.nothing_counted(lost[-1].reason) if len(lost) >= LOST_TRIALS else None
