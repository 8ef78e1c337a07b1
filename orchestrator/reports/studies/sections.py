"""The form that every finding is worded into once, for the terminal, Markdown and HTML alike.

All text is plain: it may hold anything that a user or a model wrote, and is never markup.
"""

from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "best", "good", "poor", "bad", "faint"]


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone = "plain"
    """Only ever underlines what the text says."""


@dataclass(frozen=True)
class Column:
    header: str
    """A line break in it is a hint for narrow pages, and otherwise a space."""
    align: Literal["left", "right"] = "right"


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    footnotes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sentences:
    items: tuple[str, ...]
    warning: bool = False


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


Part = Table | Sentences | Chart


@dataclass(frozen=True)
class Section:
    title: str
    parts: tuple[Part, ...]
