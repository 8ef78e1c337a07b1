"""What can be drawn. All text is plain."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from orchestrator.model.figures import Estimate, Scaled
from orchestrator.render.cells import Tone


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    """The 95% interval of `y`."""


@dataclass(frozen=True)
class Series:
    name: str
    marks: tuple[Mark, ...]
    """By rising `x`."""


@dataclass(frozen=True)
class Level:
    """A horizontal line, such as the speed of plain decoding."""

    name: str
    y: float


@dataclass(frozen=True)
class Chart:
    """It repeats figures of its section's tables, so a terminal loses nothing by skipping it."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    y_unit: Literal["number", "share", "gain"] = "number"
    """Shares and gains are fractions, to be labelled in percent."""
    levels: tuple[Level, ...] = ()
    title_names_y: bool = True
    """Then the axis needs no name of its own."""


def series(name: str, values: Iterable[tuple[float, Estimate | float | None]]) -> Series:
    known = sorted(((x, y) for x, y in values if y is not None), key=lambda pair: pair[0])
    return Series(name, tuple(_mark(x, y) for x, y in known))


def _mark(x: float, y: Estimate | float) -> Mark:
    if not isinstance(y, Estimate):
        return Mark(x, y)
    return Mark(x, y.value) if isinstance(y.value, Scaled) else Mark(x, y.value, y.low, y.high)


def chart(drawn: Chart) -> Chart | None:
    """Without its empty series; and not at all if no line joins two marks."""
    lines = tuple(line for line in drawn.series if line.marks)
    drawn_ys = [mark.y for line in lines for mark in line.marks] + [at.y for at in drawn.levels]
    if any(isinstance(y, Scaled) for y in drawn_ys):
        drawn = replace(drawn, title=f"{drawn.title} (includes ≈ estimates)")
    return replace(drawn, series=lines) if any(len(line.marks) > 1 for line in lines) else None


@dataclass(frozen=True)
class Gain:
    name: str
    gain: float
    low: float | None
    high: float | None
    verdict: str
    tone: Tone


@dataclass(frozen=True)
class Gains:
    title: str
    x_label: str
    rows: tuple[Gain, ...]
    margin: float


@dataclass(frozen=True)
class Step:
    label: str
    at: datetime
    value: float
    low: float | None
    high: float | None
    retracted: bool


@dataclass(frozen=True)
class Progress:
    title: str
    y_label: str
    steps: tuple[Step, ...]
    """Oldest first."""


@dataclass(frozen=True)
class Culprit:
    name: str
    x: float
    y: float


@dataclass(frozen=True)
class CommitLine:
    name: str
    marks: tuple[Mark, ...]
    """Gains, by rising `x`, which is a place among the commits."""
    culprits: tuple[Culprit, ...]
    assumed: tuple[int, ...]
    """The places that no measurement joins to the mark before."""


@dataclass(frozen=True)
class OverCommits:
    title: str
    commits: tuple[str, ...]
    lines: tuple[CommitLine, ...]


Drawable = Chart | Gains | Progress | OverCommits
