"""Findings that decide nothing but that a user should hear of: drift, instability, side gains."""

import math
from collections.abc import Callable, Hashable, Sequence

from agents.protocol.config import Metric
from orchestrator.decide import wording
from orchestrator.decide.dips import Dips
from orchestrator.decide.evidence import Measurement
from orchestrator.decide.intervals import Mean, t_quantile
from orchestrator.decide.lane_state import LaneState
from orchestrator.decide.ledger import Reading, counted
from orchestrator.decide.pairs import Comparison, Fit, with_pooled_noise
from orchestrator.decide.verdicts import tails
from orchestrator.model.metrics import METRICS

# Every lane is checked, so the note must be rare on a steady card.
DRIFT_TAIL = 0.001
# A healthy card wanders by about 1%; heat soak is about 5%.
SMALLEST_DRIFT = 0.02
# Two dips can be bad luck.
UNSTABLE_DIPS = 3
# The share of its trials, and how many times the others' share, at which the config is to blame.
UNSTABLE_SHARE, UNSTABLE_RATIO = 0.2, 3

Side = Callable[[Measurement], float | None]
# By name: how to read it, and its metric.
SIDES: dict[str, tuple[Side, Metric]] = {
    "wall time": (lambda measurement: measurement.wall_tps, "wall_tps"),
    "TTFT": (lambda measurement: measurement.ttft_ms, "ttft_ms"),
}


def drift(state: LaneState) -> str | None:
    """A slide along the order of the rounds' trials, or of the incumbent from round to round."""
    first = [r for config in state.running for r in counted(state.sheet[config]) if not r.retry]
    settings = [state.contenders[reading.attempt.config].fingerprint for reading in first]
    blocks = [reading.block for reading in first]
    if slide := _slide(first, [reading.position for reading in first], settings, blocks):
        return wording.drift(slide, within_rounds=True)
    own = [reading for reading in first if reading.attempt.config == state.incumbent]
    slide = _slide(own, [reading.block[0] for reading in own], [r.attempt.card for r in own])
    return wording.drift(slide, within_rounds=False) if slide else None


def _slide(
    readings: Sequence[Reading], times: Sequence[int], *factors: Sequence[Hashable]
) -> float | None:
    """The change in step rate from first to last that the factors don't explain, if it is sure."""
    if len(readings) < 4:
        return None
    columns = [
        [x == level for x in factor] for factor in factors for level in dict.fromkeys(factor)
    ]
    import numpy as np  # Slow to import, and not needed before a race has begun.

    design = np.array(columns, dtype=float).T
    both = np.array([times, [reading.pace for reading in readings]], dtype=float).T
    explained, _, rank, _ = np.linalg.lstsq(design, both, rcond=1e-9)
    time, pace = (both - design @ explained).T
    df, spread = len(readings) - int(rank) - 1, float(time @ time)
    if df < 1 or spread < 1e-9:
        return None
    slope = float(time @ pace) / spread
    error = math.sqrt(float(((pace - slope * time) ** 2).sum()) / df / spread)
    slide = math.expm1(slope * (max(times) - min(times)))
    sure = abs(slope) > t_quantile(df, DRIFT_TAIL) * error
    return slide if sure and abs(slide) >= SMALLEST_DRIFT else None


def unstable(state: LaneState, dips: Dips) -> dict[str, str]:
    """By config: it keeps dipping when the others don't, which its superseded dips would hide."""
    dipped = {
        config: [
            dips.judge(cell, cell.readings[0]) is not None
            for cell in state.sheet[config].values()
            if cell.readings
        ]
        for config in state.running
    }
    found = {}
    for config, own in dipped.items():
        if sum(own) >= max(UNSTABLE_DIPS, UNSTABLE_SHARE * len(own)):
            others = [flag for other, flags in dipped.items() if other != config for flag in flags]
            if others and sum(own) / len(own) >= UNSTABLE_RATIO * sum(others) / len(others):
                found[config] = wording.unstable(sum(own), len(own), sum(others), len(others))
    return found


def side_gains(state: LaneState, comparison: Comparison) -> list[str]:
    """Proven gains in wall time or TTFT, from the pairs that gave none in the lane's metric."""
    tail = tails(state, comparison)[1] / len(SIDES)
    found = []
    for name, (side, metric) in SIDES.items():
        values = [(side(a.measurement), side(b.measurement)) for a, b in comparison.pairs]
        logs = [math.log(METRICS[metric].ratio(a, b)) for a, b in values if a and b]
        if metric == state.lane.metric or not logs:
            continue
        gain = Mean.of(logs)
        if gain.value < state.margin:
            continue
        if not comparison.fresh:
            scores = {
                config: [(r.block, math.log(v)) for r in rows if (v := side(r.measurement))]
                for config, rows in state.raced.items()
            }
            gain = with_pooled_noise(gain, Fit.of(scores))
        if gain.low(tail) > 0:
            found.append(wording.side_gain(name, gain, state.policy.margin))
    return found
