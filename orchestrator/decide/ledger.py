"""Evidence sorted by lane and config, with the one measurement of each trial that counts."""

import math
from dataclasses import dataclass, field

from orchestrator.decide.evidence import Attempt, Evidence, Lane, Measurement, Phase, Round
from orchestrator.model.metrics import METRICS

# A transient that survives two cool-downs is not a transient.
MOST_RERUNS = 2
# Transients in public results are 11% and deeper.
GROSS_DIP = -math.log1p(-0.10)

Block = tuple[int, int]
"""A round and a sitting: readings are compared only within one."""


@dataclass(slots=True)
class Reading:
    """A valid measurement of an undisturbed attempt."""

    attempt: Attempt
    measurement: Measurement
    block: Block
    position: int
    """Of its attempt within the round."""
    batch: int
    """0 for a round's first attempts; reruns made together share a later number."""
    retry: int
    """How many attempts its trial had before this one."""
    score: float
    """The log of the metric, signed so that higher is better."""
    pace: float
    """The log of the step rate."""


@dataclass(slots=True)
class Cell:
    """One trial in one lane."""

    lane: Lane
    round: Round
    config: str
    attempts: list[Attempt]
    extension: int = 0
    """Which one its round belongs to, from 1; 0 in the first pass."""
    readings: list[Reading] = field(default_factory=list)
    counted: Reading | None = None
    """The first reading that no ruling has set aside, whatever the later ones say."""
    invalid: str | None = None

    @property
    def used(self) -> bool:
        """A confirmation runs each config in every lane, but only its duels are looked at."""
        return self.round.phase not in ("confirm", "extend") or bool(self.duel_opponents())

    @property
    def lost(self) -> bool:
        """Nothing counts, and no rerun is coming."""
        if self.counted or not self.attempts:
            return False
        return self.attempts[-1].outcome != "rejected" or len(self.attempts) > MOST_RERUNS

    @property
    def void(self) -> bool:
        """It ran well, and every prompt of its round was dropped."""
        ran_well = any(attempt.outcome == "ok" for attempt in self.attempts)
        return ran_well and not self.readings and self.invalid is None

    def duel_opponents(self) -> list[str]:
        return [
            duel.incumbent if duel.challenger == self.config else duel.challenger
            for duel in self.round.duels
            if duel.lane == self.lane.id and self.config in (duel.challenger, duel.incumbent)
        ]


Sheet = dict[str, dict[int, Cell]]
"""One lane's cells, by config and round number."""


def sheets_of(evidence: Evidence) -> dict[str, Sheet]:
    """Every lane's sheet, by lane id."""
    lanes = {lane.id: lane for lane in evidence.lanes}
    sheets: dict[str, Sheet] = {
        lane.id: {config: {} for config in lane.contenders} for lane in evidence.lanes
    }
    for round_ in evidence.rounds:
        trials: dict[str, list[Attempt]] = {config: [] for config in round_.configs}
        cells: dict[str, dict[str, Cell]] = {config: {} for config in round_.configs}
        extension = sum(each.first_round <= round_.number for each in evidence.extensions)
        for lane_id in round_.lanes:
            sheet = sheets.get(lane_id, {})
            for config, attempts in trials.items():
                if config in sheet:
                    cell = Cell(lanes[lane_id], round_, config, attempts, extension)
                    sheet[config][round_.number] = cells[config][lane_id] = cell
        _enter(round_, trials, cells)
    return sheets


def _enter(
    round_: Round, trials: dict[str, list[Attempt]], cells: dict[str, dict[str, Cell]]
) -> None:
    batch, in_batch = 0, set(round_.configs)
    for position, attempt in enumerate(round_.attempts):
        retry = len(trials[attempt.config])
        trials[attempt.config].append(attempt)
        if retry:
            if attempt.config in in_batch:
                batch, in_batch = batch + 1, set()
            in_batch.add(attempt.config)
        if attempt.outcome != "ok":
            continue
        block = (round_.number, attempt.sitting)
        for measurement in attempt.measurements:
            cell = cells[attempt.config].get(measurement.lane)
            if cell is None:
                continue
            if measurement.invalid is not None:
                cell.invalid = measurement.invalid
            elif not (0 < measurement.value < math.inf and 0 < measurement.step_rate < math.inf):
                cell.invalid = "its rate is not a positive number"
            else:
                score = METRICS[cell.lane.metric].score(measurement.value)
                pace = math.log(measurement.step_rate)
                reading = Reading(
                    attempt, measurement, block, position, batch if retry else 0, retry, score, pace
                )
                cell.readings.append(reading)
                if cell.counted is None and not measurement.superseded:
                    cell.counted = reading


def counted(cells: dict[int, Cell]) -> list[Reading]:
    return [cell.counted for cell in cells.values() if cell.counted]


def up_to(extension: int, cells: dict[int, Cell]) -> list[Cell]:
    """Later extensions, maybe on a warmer day, must not reopen what was judged before them."""
    return [cell for cell in cells.values() if cell.extension <= extension]


def counted_in(phase: Phase, cells: dict[int, Cell]) -> list[Reading]:
    return [cell.counted for cell in cells.values() if cell.counted and cell.round.phase == phase]
