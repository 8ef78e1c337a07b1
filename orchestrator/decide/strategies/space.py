"""What a search chooses from and what it has tried, as indices that know nothing of flags."""

from collections.abc import Callable
from dataclasses import dataclass

Choice = tuple[int, ...]
"""An index on each axis."""


@dataclass(frozen=True)
class Axis:
    name: str
    size: int
    ordered: bool
    major: bool
    hungrier: int = 0
    """+1 if a higher index takes more memory, -1 if it takes less, 0 if there is no order."""


def _itself(choice: Choice) -> Choice:
    return choice


@dataclass(frozen=True)
class Space:
    axes: tuple[Axis, ...]
    start: Choice
    canonical: Callable[[Choice], Choice | None] = _itself
    """Maps choices that are the same config to one of them; None if it is not allowed."""

    def moved(self, choice: Choice, axis: int, index: int) -> Choice | None:
        return self.canonical((*choice[:axis], index, *choice[axis + 1 :]))

    def along(self, choice: Choice, axis: int) -> list[Choice]:
        """The other configs that this axis alone leads to."""
        line = (self.moved(choice, axis, index) for index in range(self.axes[axis].size))
        return [other for other in line if other is not None and other != choice]


@dataclass(frozen=True)
class Probe:
    choice: Choice
    score: float | None
    """Log speed; None if the trial failed."""
    out_of_memory: bool = False
    card: str = ""
