"""What the trials so far say about the speed of any choice: a Bayesian linear model in logs.

Log speed is a sum of terms: one for each knob, one for each pair of major knobs, a drift and the
card. Each term learns its scale from the trials, and each weight may stand out from its term, so
that one cliff or one variable that matters does not make everything else look rough.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from orchestrator.decide.strategies.space import Axis, Choice, Probe, Space

Floats = NDArray[np.float64]

# Prior deviations, in logs, of about the size of published effects.
MAJOR, MINOR, PAIR = 0.2, 0.03, 0.05
NOISE, DRIFT_PER_TRIAL, BETWEEN_CARDS = 0.016, 0.0015, 0.02
# Knobs that do little seldom interact. A knob counts fully in a pair once its values lie this far
# apart, and never for less than this share.
FULL_SPREAD, LEAST_SHARE = 0.03, 0.35
# More knobs than this share the same amount of interaction, or it would drown their own effects.
FEW_KNOBS = 3
# How many trials' worth of evidence a term's prior scale is, and a weight's likeness to its term.
TERM_PRIOR, WEIGHT_PRIOR, NOISE_PRIOR = 2.0, 3.0, 2.0
# Dips that no guard sees: how often, how deep and how varied.
DIP_RATE, DIP_DEPTH, DIP_DEVIATION = 0.03, 0.3, 0.15
# At these odds a trial looks more like a dip than any trial does.
DOUBTED_FROM = 0.04
# The scales barely move after this many.
REFITS = 6
# A long ordered axis interacts in this many bands, which bounds the model's size.
BANDS = 8


class SpeedModel:
    def __init__(self, space: Space, probes: Sequence[Probe]) -> None:
        """At least one of the probes must have a score."""
        self._terms = _terms(space.axes)
        timed = [(n, probe) for n, probe in enumerate(probes) if probe.score is not None]
        cards = sorted({probe.card for _, probe in timed})
        times = np.array([n for n, _ in timed])
        knobs = self._features([probe.choice for _, probe in timed])
        # Both are 0 for a trial yet to run, so predictions are for now and for the first card.
        drift = (times[:, None] <= times[:-1]) * DRIFT_PER_TRIAL
        offsets = np.array([[probe.card == card for card in cards[1:]] for _, probe in timed])
        self._rows = np.hstack([knobs, drift, offsets * BETWEEN_CARDS])
        self._width = knobs.shape[1]
        self._groups = np.concatenate(
            [self._terms.groups, np.full(len(timed) - 1, _DRIFT), np.full(len(cards) - 1, _CARDS)]
        )
        scores = np.array([probe.score for _, probe in timed])
        self._fit(scores - np.median(scores))
        self.steady = [p.choice for (_, p), dip in zip(timed, self._dips, strict=True) if not dip]
        """The choice of each trial that was timed and does not look like a dip."""
        is_sure = self._odds_of_a_dip < math.log(DOUBTED_FROM)
        self.beyond_doubt = [p.choice for (_, p), sure in zip(timed, is_sure, strict=True) if sure]

    def mean(self, choices: Sequence[Choice]) -> Floats:
        """Log speeds, less a constant."""
        result: Floats = self._features(choices) @ self._weights
        return result

    def covariance(self, choices: Sequence[Choice]) -> Floats:
        features = self._features(choices)
        scaled = features * self._variances[: self._width]
        shared = scaled @ self._rows[:, : self._width].T
        result: Floats = scaled @ features.T - shared @ self._inverse @ shared.T
        return result

    def draws(self, choices: Sequence[Choice], count: int, rng: np.random.Generator) -> Floats:
        """A row for each choice, and a column for each of `count` truths that fit the trials."""
        prior = rng.standard_normal((len(self._variances), count)) * self._variances[:, None] ** 0.5
        noise = rng.standard_normal((len(self._rows), count)) * self._errors[:, None] ** 0.5
        pull = (self._rows * self._variances).T @ (self._inverse @ (self._rows @ prior + noise))
        weights = self._weights[:, None] + (prior - pull)[: self._width]
        result: Floats = self._features(choices) @ weights
        return result

    def _features(self, choices: Sequence[Choice]) -> Floats:
        terms = self._terms
        indices = np.array(choices, dtype=int) + terms.first_row
        mains = terms.main[indices[:, terms.main_axes], terms.main_columns]
        halves = terms.half[indices[:, terms.half_axes], terms.half_columns]
        pairs = halves[:, terms.left] * halves[:, terms.right]
        return np.hstack([np.ones((len(choices), 1)), mains, pairs])

    def _fit(self, scores: Floats) -> None:
        """MacKay's updates of the scales, in turn with a look for dips.

        The features carry the prior deviations, so a variance of 1 is as expected.
        """
        rows, groups, terms = self._rows, self._groups, self._terms
        own, expected = np.ones(len(groups)), np.ones(terms.group_count)
        # Pairs begin small, so that what one knob can explain is put down to it.
        expected[terms.pair_groups] = 1 / max(1, len(terms.pair_groups))
        variances = expected[groups]
        noise, self._dips = NOISE**2, np.zeros(len(scores), dtype=bool)
        for refit in range(REFITS + 1):
            kernel = (rows * variances) @ rows.T
            self._solve(kernel, noise)
            for _ in scores:
                if not self._rules_on_a_dip(scores, noise):
                    break
                self._solve(kernel, noise)
            pulls = self._inverse @ scores
            weights = variances * (pulls @ rows)
            # From 0 to 1: how far the trials, and not the prior, have set each weight.
            known = variances * ((self._inverse @ rows) * rows).sum(axis=0)
            self.spreads = terms.spreads(weights)
            """For each axis, how far apart its values probably lie."""
            if refit == REFITS:
                break
            shares = np.clip(self.spreads / FULL_SPREAD, LEAST_SHARE, 1) ** 2
            crowding = max(1, shares.sum() / FEW_KNOBS)
            expected[terms.pair_groups] = shares[terms.pairs].prod(axis=1) / crowding
            found = np.bincount(groups, weights**2 / own, len(expected))
            scales = (TERM_PRIOR * expected + found) / (
                TERM_PRIOR + np.bincount(groups, known, len(expected))
            )
            own = (WEIGHT_PRIOR + weights**2 / scales[groups]) / (WEIGHT_PRIOR + known)
            variances = own * scales[groups]
            steady = ~self._dips
            noise = (NOISE_PRIOR * NOISE**2 + ((noise * pulls[steady]) ** 2).sum()) / (
                NOISE_PRIOR + noise * self._inverse.diagonal()[steady].sum()
            )
        self._variances, self._weights = variances, weights[: self._width]
        self.noise = math.sqrt(noise)
        """The deviation of one trial."""
        self.spare = float(noise * self._inverse.diagonal()[~self._dips].sum())
        """Degrees of freedom: how many trials measured the noise, and not a knob."""

    def _solve(self, kernel: Floats, noise: float) -> None:
        self._errors = np.where(self._dips, 1.0, noise)
        self._inverse = np.linalg.inv(kernel + np.diag(self._errors))

    def _rules_on_a_dip(self, scores: Floats, noise: float) -> bool:
        """Hold each trial against what the others predict, and change the worst ruling."""
        spread = 1 / self._inverse.diagonal()
        surprise = self._inverse @ scores * spread
        usual = np.maximum(spread - self._errors, 0) + noise
        dipped = usual + DIP_DEVIATION**2
        odds = math.log(DIP_RATE) + 0.5 * (
            np.log(usual / dipped) + surprise**2 / usual - (surprise + DIP_DEPTH) ** 2 / dipped
        )
        self._odds_of_a_dip = odds = np.where(surprise < 0, odds, -np.inf)
        wrong = np.where(self._dips, -odds, odds)
        worst = int(wrong.argmax())
        if wrong[worst] <= 0:
            return False
        self._dips[worst] ^= True
        return True


_LEVEL, _DRIFT, _CARDS, _MINORS, _FIRST_MAJOR = range(5)


class _Terms:
    """Tables with a row for each value of each axis, from which features are looked up."""

    def __init__(self, axes: tuple[Axis, ...]) -> None:
        self.first_row = np.cumsum([0, *(axis.size for axis in axes)])[:-1]
        self.main, self.main_axes = _diagonal([_main(axis) for axis in axes])
        self.half, self.half_axes = _diagonal([_half_of_a_pair(axis) for axis in axes])
        self.main_columns = np.arange(len(self.main_axes))
        self.half_columns = np.arange(len(self.half_axes))
        groups = [_LEVEL, *(_FIRST_MAJOR + n if axes[n].major else _MINORS for n in self.main_axes)]
        left, right = [], []
        majors = [n for n, axis in enumerate(axes) if axis.major]
        self.pairs = np.array(list(combinations(majors, 2)), dtype=int).reshape(-1, 2)
        self.group_count = _FIRST_MAJOR + len(axes) + len(self.pairs)
        self.pair_groups = np.arange(_FIRST_MAJOR + len(axes), self.group_count)
        for group, (one, other) in zip(self.pair_groups, self.pairs, strict=True):
            for column in np.flatnonzero(self.half_axes == one):
                for partner in np.flatnonzero(self.half_axes == other):
                    left.append(column)
                    right.append(partner)
                    groups.append(group)
        self.left, self.right = np.array(left, dtype=int), np.array(right, dtype=int)
        self.groups = np.array(groups)
        self._sizes = np.array([axis.size for axis in axes])
        means = np.add.reduceat(self.main, self.first_row) / self._sizes[:, None]
        self._centred = self.main - np.repeat(means, self._sizes, axis=0)

    def spreads(self, weights: Floats) -> Floats:
        """For each axis, the deviation of its own term over its values."""
        own = slice(1, 1 + len(self.main_axes))
        squares = (self._centred @ weights[own]) ** 2
        result: Floats = np.sqrt(np.add.reduceat(squares, self.first_row) / self._sizes)
        return result


_terms = lru_cache(maxsize=16)(_Terms)


def _main(axis: Axis) -> Floats:
    """An ordered knob has a weight for each step up it, and any other one for each value."""
    deviation = MAJOR if axis.major else MINOR
    if axis.ordered or axis.size <= 2:
        step = deviation / math.pow(max(1, axis.size - 1), 0.25)
        return np.tri(axis.size, axis.size - 1, -1) * step
    return np.eye(axis.size) * deviation / math.sqrt(2)


def _half_of_a_pair(axis: Axis) -> Floats:
    if not axis.major:
        return np.zeros((axis.size, 0))
    if not axis.ordered:
        return np.eye(axis.size) * math.sqrt(PAIR)
    bands = np.arange(min(axis.size, BANDS))
    alike = np.exp(-2 * np.abs(bands[:, None] - bands) / len(bands))
    table: Floats = np.linalg.cholesky(alike)[np.arange(axis.size) * len(bands) // axis.size]
    return table * math.sqrt(PAIR)


def _diagonal(tables: Sequence[Floats]) -> tuple[Floats, NDArray[np.int_]]:
    """The tables corner to corner, and which of them each column came from."""
    whole = np.zeros((sum(t.shape[0] for t in tables), sum(t.shape[1] for t in tables)))
    row = column = 0
    for table in tables:
        whole[row : row + table.shape[0], column : column + table.shape[1]] = table
        row, column = row + table.shape[0], column + table.shape[1]
    return whole, np.repeat(np.arange(len(tables)), [table.shape[1] for table in tables])
