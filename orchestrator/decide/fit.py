"""The least-squares fit of score = config + round, which ranks a race and pools its noise."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from orchestrator.decide.ledger import Block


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
