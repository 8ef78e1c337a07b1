"""Which trials to run again, and which of a trial's measurements counts afterwards."""

from collections.abc import Iterator, Sequence

from orchestrator.decide import wording
from orchestrator.decide.dips import Dips
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.lane_state import LaneState, lane_states
from orchestrator.decide.ledger import MOST_RERUNS, Cell, Reading
from orchestrator.decide.steps import Rerun, Supersession
from orchestrator.model.plan import Policy


def rulings(states: Sequence[LaneState], dips: Dips) -> tuple[Supersession, ...]:
    """Leave each trial that has been rerun with one measurement in each lane."""
    return tuple(
        ruling
        for state in states
        for cells in state.sheet.values()
        for cell in cells.values()
        if len(cell.readings) > 1
        for ruling in _rule_on(cell, _opponents(state, cell), dips)
    )


def wanted(states: Sequence[LaneState], dips: Dips) -> Rerun | None:
    """Every rerun that the earliest round in need of any calls for."""
    needs = [
        (state, cell, reason)
        for state in states
        for config in state.running
        for cell in state.sheet[config].values()
        if (reason := _need(state, cell, dips))
    ]
    if not needs:
        return None
    number = min(cell.round.number for _, cell, _ in needs)
    needs = [need for need in needs if need[1].round.number == number]
    cells = [c for state, cell, _ in needs for c in (cell, *_opponents(state, cell))]
    reasons = {cell.config: reason for _, cell, reason in reversed(needs)}
    return Rerun(number, _in_order(cells), " ".join(reversed(reasons.values())))


def with_opponents(evidence: Evidence, attempt_id: str) -> Rerun:
    """A rerun by hand. It passes through the same rules, so it can't improve a healthy trial."""
    for round_ in evidence.rounds:
        for attempt in round_.attempts:
            if attempt.id == attempt_id:
                opponents = [
                    opponent
                    for state in lane_states(evidence, Policy())
                    if (cell := state.sheet.get(attempt.config, {}).get(round_.number))
                    for opponent in _opponents(state, cell)
                ]
                repeated = attempt_id, *_in_order(opponents)
                return Rerun(round_.number, repeated, wording.BY_HAND, by_hand=True)
    raise LookupError(f"no attempt {attempt_id} in this experiment")


def _opponents(state: LaneState, cell: Cell) -> list[Cell]:
    """Who is rerun beside this trial, so that the cool-down favours neither side of a pair.

    Nobody, in a race of three or more: all share the incumbent's trial, and to replace it would
    put the cool-down into every other pair. Such rounds never prove a record.
    """
    number = cell.round.number
    if cell.round.phase in ("confirm", "extend"):
        names = cell.duel_opponents()
    else:
        names = [c for c in state.running if c != cell.config and number in state.sheet[c]]
        names = names if len(names) == 1 else []
    cells = (state.sheet[name].get(number) for name in names if name in state.running)
    return [other for other in cells if other and other.attempts]


def _need(state: LaneState, cell: Cell, dips: Dips) -> str | None:
    if not 0 < len(cell.attempts) <= MOST_RERUNS:
        return None
    reading, last = cell.counted, cell.attempts[-1]
    if reading is None:
        rejected = last.outcome == "rejected" and cell.invalid is None and cell.used
        return wording.rerun_rejected(cell.config, last.reason) if rejected else None
    if (dip := dips.judge(cell, reading)) and cell.used:
        # After a rerun, the news is how that went.
        latest = cell.readings[-1]
        if last.outcome == "rejected":
            return wording.rerun_rejected(cell.config, last.reason)
        if latest is not reading and (again := dips.judge(cell, latest)):
            reading, dip = latest, again
        return wording.rerun_dip(cell, reading, dip.beside, dip.on_curve)
    if last.outcome == "rejected":
        for other in _opponents(state, cell):
            if other.counted and other.counted.batch > reading.batch:
                return wording.rerun_rejected(cell.config, last.reason)
    return None


def _in_order(cells: Sequence[Cell]) -> tuple[str, ...]:
    """One attempt of each trial, in the order that the round first ran them."""
    ids: dict[str, str] = {}
    for cell in sorted(cells, key=lambda cell: cell.round.configs.index(cell.config)):
        ids.setdefault(
            cell.config, (cell.counted.attempt if cell.counted else cell.attempts[-1]).id
        )
    return tuple(ids.values())


def _live(cell: Cell) -> list[Reading]:
    return [reading for reading in cell.readings if not reading.measurement.superseded]


def _on_its_merits(cell: Cell, dips: Dips) -> Reading | None:
    """The first reading, unless it is a dip and a rerun within the cap is not. Never the best."""
    if cell.counted and dips.judge(cell, cell.counted):
        for reading in _live(cell):
            if reading.retry <= MOST_RERUNS and not dips.judge(cell, reading):
                return reading
    return cell.counted


def _beside(cell: Cell, kept: Reading, other: Cell, dips: Dips) -> Reading:
    """A parted pair moves to the next batch that holds both, be that faster or slower."""
    theirs = _on_its_merits(other, dips)
    if theirs is None or theirs.batch == kept.batch:
        return kept
    batches = {reading.batch for reading in _live(other)}
    for reading in _live(cell):
        if reading.batch >= max(kept.batch, theirs.batch) and reading.batch in batches:
            # But not onto a dip with no rerun left to test it.
            untestable = reading.retry >= MOST_RERUNS and dips.judge(cell, reading)
            return kept if untestable else reading
    return kept


def _rule_on(cell: Cell, opponents: Sequence[Cell], dips: Dips) -> Iterator[Supersession]:
    live = _live(cell)
    if len(live) < 2:
        return
    kept = _on_its_merits(cell, dips) or live[0]
    for other in opponents:
        kept = _beside(cell, kept, other, dips)
    kept_dips = dips.judge(cell, kept) is not None
    for reading in live:
        if reading is kept:
            continue
        dip = dips.judge(cell, reading)
        if reading.retry > kept.retry:
            reason = wording.spare(cell, reading, kept, came_back=bool(dip) and kept_dips)
        elif dip and not kept_dips:
            reason = wording.dip_superseded(cell, reading, dip.beside, dip.on_curve, kept)
        else:
            reason = wording.moved_with_opponent(cell, reading, kept)
        transient = dip is not None and not kept_dips
        yield Supersession(reading.attempt.id, cell.lane.id, kept.attempt.id, reason, transient)
