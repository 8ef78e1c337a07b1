"""Paired gains within rounds, and the fit of score = config + round that pools their noise."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from orchestrator.decide.intervals import Mean
from orchestrator.decide.ledger import Block, Reading

Pair = tuple[Reading, Reading]
# With fewer pairs than this, t is between 3.2 and 12.7: not even −20% could be called slower.
OWN_NOISE_FROM = 5
# Two pairs show twice their true deviation once in twenty. Past that, the config is probably
# noisier than the rest, and the rest can vouch for it less and less.
ALIKE = 2


@dataclass(frozen=True, slots=True)
class Fit:
    levels: Mapping[str, float]
    """Each config's score in an average round."""
    deviation: float
    """Of one trial, from the residuals."""
    df: int

    @classmethod
    def of(cls, scores: Mapping[str, Sequence[tuple[Block, float]]]) -> "Fit":
        configs = [config for config, rows in scores.items() if rows]
        if not configs:
            return cls({}, 0.0, 0)
        blocks = sorted({block for rows in scores.values() for block, _ in rows})
        rows = [dict(scores[config]) for config in configs]
        import numpy as np  # Slow to import, and not needed before a race has begun.

        table = np.array([[row.get(block, math.nan) for block in blocks] for row in rows])
        present = np.isfinite(table).astype(float)
        table = np.nan_to_num(table)
        trials = present.sum(axis=1)
        means = table.sum(axis=1) / trials
        centred = (table - means[:, None]) * present
        # Dropped configs leave holes, so the rounds' effects are solved for, not averaged.
        shares = present / trials[:, None]
        roots, axes = np.linalg.eigh(np.diag(present.sum(axis=0)) - present.T @ shares)
        known = roots > 1e-9
        effects = axes[:, known] @ (centred.sum(axis=0) @ axes[:, known] / roots[known])
        levels = means - shares @ effects
        residuals = (table - levels[:, None] - effects) * present
        df = int(trials.sum()) - len(configs) - int(known.sum())
        deviation = math.sqrt(float((residuals**2).sum()) / df) if df else 0.0
        return cls(dict(zip(configs, levels.tolist(), strict=True)), deviation, df)


@dataclass(frozen=True, slots=True)
class Comparison:
    pairs: Sequence[Pair]
    gain: Mean
    fresh: bool
    """From confirmation rounds, which played no part in choosing the challenger."""
    extended: bool = False
    """Somebody saw some of these pairs and then asked for more, which takes a stricter test."""

    @property
    def config(self) -> str:
        return self.pairs[0][0].attempt.config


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
