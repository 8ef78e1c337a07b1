"""Student's t on logs: the only distribution that the decisions use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from orchestrator.model.figures import Estimate

TAIL = 0.025
"""Each tail of a displayed 95% interval."""


@lru_cache(maxsize=8192)
def t_quantile(df: int, tail: float) -> float:
    """The t that is exceeded with probability `tail`."""
    from scipy.special import stdtrit  # Slow to import, and most commands never need it.

    return -float(stdtrit(df, tail))


@dataclass(frozen=True, slots=True)
class Mean:
    """A mean of logs. With no degrees of freedom its bounds are infinite."""

    value: float
    count: int
    deviation: float = 0.0
    df: int = 0

    @classmethod
    def of(cls, logs: Sequence[float]) -> "Mean":
        count = len(logs)
        mean = math.fsum(logs) / count
        if count == 1:
            return cls(mean, 1)
        squares = math.fsum([(log - mean) ** 2 for log in logs])
        return cls(mean, count, math.sqrt(squares / (count - 1)), count - 1)

    def reach(self, tail: float = TAIL) -> float:
        if not self.df or not tail:
            return math.inf
        return t_quantile(self.df, tail) * self.deviation / math.sqrt(self.count)

    def low(self, tail: float = TAIL) -> float:
        return self.value - self.reach(tail)

    def high(self, tail: float = TAIL) -> float:
        return self.value + self.reach(tail)

    def as_figure(self) -> Estimate:
        """The geometric mean, in the unit that the logs were taken of."""
        if not self.df:
            return Estimate(math.exp(self.value))
        return Estimate(math.exp(self.value), math.exp(self.low()), math.exp(self.high()))

    def as_gain(self) -> Estimate:
        if not self.df:
            return Estimate(math.expm1(self.value))
        return Estimate(math.expm1(self.value), math.expm1(self.low()), math.expm1(self.high()))
