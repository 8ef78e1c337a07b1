"""Dips: readings whose step rate lies far under their siblings' or their neighbours' in depth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import median, median_low

from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.ledger import GROSS_DIP, Cell, Reading, up_to

# Without a floor, a quiet card has most of its healthy trials flagged.
FLOOR = -math.log1p(-0.03)
# Far enough out that healthy noise is almost never trimmed, which would bias the mean upwards.
DEVIATIONS = 5
# Fewer gaps than this say nothing about the noise, so only a gross fall is a dip.
FEWEST_GAPS = 4
# A config noisier than the rest has only its own few gaps to go by. Unwidened, they trim its
# healthy lows, which in simulation doubles the false records of a very noisy challenger.
DOUBT = 6
# A normal distribution's standard deviation over its median absolute deviation.
MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True, slots=True)
class Dip:
    beside: tuple[Reading, ...]
    """What it fell short of: its siblings, or its two neighbours."""
    on_curve: bool


def gaps(paces: Sequence[float]) -> list[float]:
    """Distances from the middle pace, less its own zero, which would shrink a small sample's."""
    if len(paces) == 2:
        return [abs(paces[0] - paces[1]) / math.sqrt(2)]
    others = sorted(paces)
    middle = others.pop(len(others) // 2) if others else 0.0
    return [abs(pace - middle) for pace in others]


def _gaps_by_card(cells: Sequence[Cell]) -> list[float]:
    """On another day, a card is as good as another card."""
    paces: dict[tuple[str, int], list[float]] = {}
    for cell in cells:
        if reading := cell.counted:
            paces.setdefault((reading.attempt.card, cell.extension), []).append(reading.pace)
    return [gap for own in paces.values() for gap in gaps(own)]


def allowance(own: Sequence[float], pooled: float | None) -> float:
    """How far a healthy reading may fall, given its config's gaps and the median of everyone's."""
    gap = median_low(own) if len(own) > 1 else 0.0  # A single gap may be the dip itself.
    if pooled is not None:
        gap = gap * (1 + DOUBT / len(own)) if gap > pooled else pooled
    return max(GROSS_DIP if pooled is None else FLOOR, DEVIATIONS * MAD_TO_DEVIATION * gap)


class Dips:
    """Judges any reading of an experiment against the readings that count now."""

    def __init__(self, states: Sequence[LaneState]) -> None:
        self._states = {state.lane.id: state for state in states}
        self._curves: dict[str, list[LaneState]] = {}
        self._allowances: dict[tuple[str, str, int], float] = {}
        self._healthy_from: dict[tuple[str, str, int], float] = {}
        for state in sorted(states, key=lambda state: state.lane.depth):
            self._curves.setdefault(state.lane.curve or state.lane.id, []).append(state)
        # Pooled by curve: prefill and decode, or long and short requests, differ in noise.
        extensions = range(1 + max((state.extensions for state in states), default=0))
        for curve, extension in product(self._curves.values(), extensions):
            trials = {
                (state.lane.id, config, extension): up_to(extension, cells)
                for state in curve
                for config, cells in state.sheet.items()
            }
            own = {series: _gaps_by_card(rows) for series, rows in trials.items()}
            everyones = [gap for values in own.values() for gap in values]
            pooled = median(everyones) if len(everyones) >= FEWEST_GAPS else None
            for series, rows in trials.items():
                self._allowances[series] = allowance(own[series], pooled)
                if len(paces := [row.counted.pace for row in rows if row.counted]) > 1:
                    self._healthy_from[series] = max(paces) - self._allowances[series]

    def judge(self, cell: Cell, reading: Reading) -> Dip | None:
        series = (cell.lane.id, cell.config, cell.extension)
        if reading.pace >= self._healthy_from.get(series, math.inf):
            return None
        needed = reading.pace + self._allowances[series]
        cells = up_to(cell.extension, self._states[cell.lane.id].sheet[cell.config])
        if siblings := tuple(c.counted for c in cells if c.counted and c is not cell):
            today = (c.counted for c in cells if c is not cell and c.extension == cell.extension)
            if here := tuple(s for s in today if s and s.attempt.card == reading.attempt.card):
                siblings = here
            else:
                needed = max(needed, reading.pace + GROSS_DIP)
            # Siblings outrank neighbours: a cliff that they share is real, and is not rerun again.
            is_dip = median(sibling.pace for sibling in siblings) > needed
            return Dip(siblings, on_curve=False) if is_dip else None
        neighbours = self._neighbours(cell)
        is_dip = len(neighbours) == 2 and all(beside.pace > needed for beside in neighbours)
        return Dip(neighbours, on_curve=True) if is_dip else None

    def _neighbours(self, cell: Cell) -> tuple[Reading, ...]:
        shallower: list[Reading] = []
        deeper: list[Reading] = []
        for state in self._curves[cell.lane.curve or cell.lane.id]:
            other = state.sheet.get(cell.config, {}).get(cell.round.number)
            if other and other.counted and state.lane.depth != cell.lane.depth:
                side = shallower if state.lane.depth < cell.lane.depth else deeper
                side.append(other.counted)
        return (*shallower[-1:], *deeper[:1])
