"""The first rung: which configs are out whatever their speed, and why."""

from orchestrator.decide import wording
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.ledger import Cell

# Two trials lost with all their reruns are six disturbed attempts: more would fare no better.
LOST_TRIALS = 2


def out_everywhere(evidence: Evidence) -> dict[str, str]:
    """By config: it was refused, it failed, or it did worse on the canary than its reference."""
    out = {c.name: wording.refused(c.refused) for c in evidence.contenders if c.refused is not None}
    canaries: dict[str, tuple[int, int]] = {}
    for round_ in evidence.rounds:
        for attempt in round_.attempts:
            if attempt.outcome == "failed":
                out.setdefault(attempt.config, wording.failed(round_.number, attempt.reason))
            elif attempt.canary_total and attempt.canary_passed is not None:
                canaries[attempt.config] = attempt.canary_passed, attempt.canary_total
    for contender in evidence.contenders:
        reference = contender.canary_reference
        if contender.name in canaries and reference is not None and reference in canaries:
            own, needed = canaries[contender.name], canaries[reference]
            if own[0] * needed[1] < needed[0] * own[1]:
                out.setdefault(contender.name, wording.failed_canary(own, reference, needed))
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
