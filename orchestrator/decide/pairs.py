"""Paired gains: one config against another, within rounds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestrator.decide.fit import Fit
from orchestrator.decide.intervals import Mean
from orchestrator.decide.ledger import Reading

Pair = tuple[Reading, Reading]

# With fewer pairs than this, t is between 3.2 and 12.7: not even −20% could be called slower.
OWN_NOISE_FROM = 5
# Two pairs show twice their true deviation once in twenty. Past that, the config is probably
# noisier than the rest, and the rest can vouch for it less and less.
ALIKE = 2


@dataclass(frozen=True, slots=True)
class Comparison:
    pairs: Sequence[Pair]
    gain: Mean
    fresh: bool
    """From confirmation rounds, which played no part in choosing the challenger."""


def paired(ours: Iterable[Reading], theirs: Iterable[Reading]) -> list[Pair]:
    by_block = {reading.block: reading for reading in theirs}
    return [(reading, by_block[reading.block]) for reading in ours if reading.block in by_block]


def gain_of(pairs: Sequence[Pair]) -> Mean:
    return Mean.of([ours.score - theirs.score for ours, theirs in pairs])


def with_pooled_noise(own: Mean, fit: Fit) -> Mean:
    """Lend a few pairs the whole race's noise, but never less noise than they show themselves."""
    if not 1 < own.count < OWN_NOISE_FROM or fit.df <= own.df:
        return own
    pooled = fit.deviation * math.sqrt(2)
    if own.deviation <= pooled:
        return Mean(own.value, own.count, pooled, fit.df)
    trust = min(1.0, (ALIKE * pooled / own.deviation) ** 2)
    df = max(own.df, round(fit.df * trust))
    return Mean(own.value, own.count, own.deviation, df)
