"""When a card that keeps throttling needs a rest, and when rests do not help."""

from collections.abc import Sequence

from orchestrator.decide.evidence import Attempt, Evidence

# Long enough to see a pattern, short enough that a card that has recovered is soon trusted again.
WINDOW = 8
# At the 3% of attempts that a healthy card loses, this many in the window is 1 chance in 700.
TOO_MANY = 3
# A heatsink sheds most of its heat within a minute; each further disturbance doubles the rest.
FIRST_REST_S = 60.0
# Past ten minutes the cause is not heat, and waiting won't cure it.
LONGEST_REST_S = 600.0


def keeps_throttling(recent: Sequence[bool]) -> bool:
    """Whether to flag a card, given whether each of its attempts was disturbed, oldest first."""
    return sum(recent[-WINDOW:]) >= TOO_MANY


def stays_hot(evidence: Evidence) -> bool:
    """Whether a card keeps slowing down for heat even on reruns, or in half of all its trials."""
    by_card: dict[str, list[Attempt]] = {}
    for round_ in evidence.rounds:
        for attempt in round_.attempts if round_.phase not in ("check", "fill") else ():
            by_card.setdefault(attempt.card, []).append(attempt)
    return any(
        keeps_throttling([attempt.slowed_by_heat for attempt in own if attempt.rerun_of])
        or sum(attempt.slowed_by_heat for attempt in own[-2 * WINDOW :]) >= WINDOW
        for own in by_card.values()
    )


def rest_s(recent: Sequence[bool]) -> float:
    """How long to rest it now. A clean attempt ends the resting, though not yet the flag."""
    if not keeps_throttling(recent) or not recent[-1]:
        return 0.0
    return min(FIRST_REST_S * 2.0 ** (sum(recent[-WINDOW:]) - TOO_MANY), LONGEST_REST_S)
