"""A table's cells. Each holds its value, so that no renderer has to read its text."""

from dataclasses import dataclass, replace
from typing import Literal

from orchestrator.model import figures
from orchestrator.model.figures import Estimate, Scaled

Tone = Literal["plain", "best", "good", "poor", "bad", "faint"]


@dataclass(frozen=True)
class Cell:
    value: Estimate | float | str | None
    """None for what is unknown, and in an empty cell."""
    main: str
    interval: str = ""
    """In its brackets. A page sets it apart."""
    tone: Tone = "plain"
    """Only ever underlines what the text says."""

    @property
    def text(self) -> str:
        return f"{self.main} {self.interval}" if self.interval else self.main

    @property
    def is_scaled(self) -> bool:
        value = self.value
        return isinstance(value.value if isinstance(value, Estimate) else value, Scaled)

    def followed_by(self, mark: str) -> "Cell":
        if self.interval:
            return replace(self, interval=self.interval + mark)
        return replace(self, main=self.main + mark)


def text(words: str | None, tone: Tone = "plain") -> Cell:
    """None is unknown."""
    return Cell(words or None, figures.UNKNOWN if words is None else words, tone=tone)


def number(value: Estimate | float | None) -> Cell:
    if isinstance(value, Estimate):
        return Cell(value, figures.number(value.value), figures.interval(value))
    return Cell(value, figures.number(value))


def gain(value: Estimate | float | None) -> Cell:
    if isinstance(value, Estimate):
        return Cell(value, figures.gain(value.value), figures.gain_interval(value))
    return Cell(value, figures.gain(value))


def ratio(value: Estimate | None) -> Cell:
    return (
        Cell(value, f"{value.value:.2f}×", figures.ratio_interval(value)) if value else text(None)
    )


def fixed(value: float | None, decimals: int = 0) -> Cell:
    return text(None) if value is None else Cell(value, f"{value:.{decimals}f}")


def share(fraction: float | None) -> Cell:
    return Cell(fraction, figures.share(fraction))


def size(count_bytes: int | None) -> Cell:
    return Cell(count_bytes, figures.size(count_bytes))


def duration(seconds: float) -> Cell:
    return Cell(seconds, figures.duration(seconds))
