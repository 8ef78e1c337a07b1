"""What can be drawn, besides a study's `Chart`. All text is plain."""

from dataclasses import dataclass
from datetime import datetime

from orchestrator.reports.studies.sections import Chart, Tone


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


Drawable = Chart | Gains | Progress
