"""Where in a span its proven change lies. These rounds choose the suspect, and prove nothing.

Each gap between two built commits has a probability of holding the change, from every pair that
was run within the span. The likeliest gap is measured until it is all but certain, and then split.
So a commit is like the good end, like the bad end, or to be measured more; and no step is final,
since a later pair can make any gap the likeliest again.
"""

import math
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from itertools import combinations, pairwise
from statistics import fmean

from orchestrator.decide.bisection.line import Line, NextCommit, Span, holds, middle
from orchestrator.decide.evidence import Evidence
from orchestrator.decide.ledger import counted
from orchestrator.decide.pairs import Fit, paired
from orchestrator.decide.running_order import mirrored
from orchestrator.decide.steps import RunRound

# A wrong turn is found again, but costs builds, and a build costs more than a pair of trials.
SURE_ENOUGH_TO_BUILD = 0.98
# The confirmation measures the same two commits, so it may begin sooner.
SURE_ENOUGH_TO_CONFIRM = 0.8
# A gap that so many rounds leave in doubt holds only a part of the change.
MOST_ROUNDS_FOR_A_GAP = 10
# Of a change that is spread out, a narrower span must seem to hold this much.
MOST_OF_IT = 0.75
# In logs, far under any card's noise. Pairs that agree exactly would make a gap infinitely likely.
_LEAST_DEVIATION = 1e-4


class Locating:
    def __init__(self, evidence: Evidence, line: Line, span: Span, cleared: Collection[Span]):
        """`cleared` are gaps that a confirmation has found not to hold the change."""
        self._evidence, self._line, self._span, self._cleared = evidence, line, span, cleared
        self._built = sorted(c for c in line.names.keys() - line.broken if holds(span, (c, c)))
        self._readings = {c: counted(line.state.sheet[line.names[c]]) for c in self._built}

    def next(self) -> RunRound | NextCommit | Span | None:
        """A span is a gap to confirm. None: the change can't be pinned to one."""
        if self.likeliest is None:
            return None
        chance, untried = self._chances[self.likeliest], middle(self.likeliest, self._line.broken)
        if untried is None and chance >= SURE_ENOUGH_TO_CONFIRM:
            return self.likeliest
        if untried is not None and chance >= SURE_ENOUGH_TO_BUILD:
            return self._line.build(untried)
        if self._is_in_doubt(self.likeliest):
            return None
        number, names = len(self._evidence.rounds), [self._line.names[c] for c in self.likeliest]
        return RunRound(number, "bisect", mirrored(names, number), (self._line.state.lane.id,))

    @cached_property
    def likeliest(self) -> Span | None:
        can_run = not self._line.broken.intersection(self._span)
        return max(self._chances, key=self._chances.__getitem__, default=None) if can_run else None

    def part(self, least: float) -> Span | None:
        """The likeliest gap, if it stays in doubt and seems to hold this much of a gain."""
        gap = self.likeliest
        gains = [gain for span, gain in self._gains if span == gap]
        return (
            gap if gap and gains and self._is_in_doubt(gap) and fmean(gains) / least >= 1 else None
        )

    def narrower(self, gain: float) -> Span | None:
        """The shortest span that seems to hold most of this gain, if it is half as long or less."""
        scores = {str(c): [(r.block, r.score) for r in own] for c, own in self._readings.items()}
        levels = {int(commit): level for commit, level in Fit.of(scores).levels.items()}
        spans = [
            (low, high)
            for low, high in combinations(sorted(levels), 2)
            if (levels[high] - levels[low]) / gain >= MOST_OF_IT
            and 2 * (high - low) <= self._span[1] - self._span[0]
        ]
        return min(spans, key=lambda span: span[1] - span[0], default=None)

    @cached_property
    def _rounds(self) -> Counter[Span]:
        """How often each two commits were run together."""
        lane, commits = self._line.state.lane.id, self._line.commits
        met = (
            sorted(commits[name] for name in round_.configs if name in commits)
            for round_ in self._evidence.rounds
            if lane in round_.lanes
        )
        return Counter((both[0], both[1]) for both in met if len(both) == 2)

    def _is_in_doubt(self, gap: Span) -> bool:
        """More rounds are not worth running on it."""
        return self._rounds[gap] >= MOST_ROUNDS_FOR_A_GAP

    @cached_property
    def _gains(self) -> list[tuple[Span, float]]:
        return [
            (span, later.score - earlier.score)
            for span in self._rounds
            if span[0] in self._readings and span[1] in self._readings
            for later, earlier in paired(self._readings[span[1]], self._readings[span[0]])
        ]

    @cached_property
    def _chances(self) -> dict[Span, float]:
        gains = self._gains
        gaps = [gap for gap in pairwise(self._built) if gap not in self._cleared]
        logs = {gap: math.log(gap[1] - gap[0]) + _log_likelihood(gap, gains) for gap in gaps}
        weights = {gap: math.exp(log - max(logs.values())) for gap, log in logs.items()}
        return {gap: weight / sum(weights.values()) for gap, weight in weights.items()}


def _log_likelihood(gap: Span, gains: list[tuple[Span, float]]) -> float:
    """That pairs across this gap differ by one amount, and the others by none.

    Neither the amount nor the noise is known, and both are integrated out.
    """
    across = [gain for span, gain in gains if holds(span, gap)]
    count = max(len(across), 1)
    squares = math.fsum(gain**2 for _, gain in gains) - math.fsum(across) ** 2 / count
    squares = max(squares, len(gains) * _LEAST_DEVIATION**2, _LEAST_DEVIATION**2)
    return -(len(gains) - 1) / 2 * math.log(squares) - math.log(count) / 2
