"""One attempt's speed and its cards' readings, placed on one time axis.

The page draws these itself, in percent of its width. matplotlib takes about a second for the
panels, and a static site has them for each of thousands of attempts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from agents.protocol.attempt import Sample
from agents.protocol.config import Metric
from orchestrator.model import figures
from orchestrator.model.metrics import figure
from orchestrator.render.charts import palette
from orchestrator.results.attempts import AttemptLog

_GAUGES = (
    ("temperature_c", "temperature, °C", palette.RED, 1),
    ("clock_mhz", "clock, MHz", palette.PURPLE, 1),
    ("power_w", "power, W", palette.OLIVE, 1),
    ("vram_used_bytes", "memory in use, GiB", palette.TEAL, 1 << 30),
)
# Room around the temperatures, so that a steady card looks steady. The others start at zero.
_ROOM_C = 8


@dataclass(frozen=True)
class Tick:
    at: float
    """In percent from the left or from the top, like every place here."""
    label: str


@dataclass(frozen=True)
class Request:
    left: float
    right: float
    top: float
    words: str


@dataclass(frozen=True)
class Trace:
    colour: str
    points: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Panel:
    label: str
    ticks: tuple[Tick, ...]
    requests: tuple[Request, ...] = ()
    traces: tuple[Trace, ...] = ()


@dataclass(frozen=True)
class Timeline:
    panels: tuple[Panel, ...]
    ticks: tuple[Tick, ...]
    legend: dict[str, str]
    """Each card's colour, if there are several."""


@dataclass(frozen=True)
class _Scale:
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.start) / (self.end - self.start), 2)

    def ticks(self, most: int) -> tuple[Tick, ...]:
        low, high = sorted((self.start, self.end))
        values = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        return tuple(Tick(self(float(v)), f"{v:g}") for v in values if low <= v <= high)


def timeline(attempt: AttemptLog) -> Timeline | None:
    samples = [sample for measurement in attempt.measurements for sample in measurement.samples]
    trace = attempt.telemetry.trace
    ends = [attempt.duration_s or 0, *map(_end_s, samples), *(point.at_s for point in trace)]
    time = _Scale(0, max(ends) or 1)
    cards = list(dict.fromkeys(point.device_id for point in trace))
    legend = {card: palette.series_style(at)[0] for at, card in enumerate(cards, 1)}
    legend = legend if len(legend) > 1 else {}
    panels = (*_speed(samples, time), *_gauges(attempt, time, legend))
    return Timeline(panels, time.ticks(8), legend) if panels else None


def _end_s(sample: Sample) -> float:
    return sample.started_s + sample.wall_ms / 1000


def _speed(samples: Sequence[Sample], time: _Scale) -> Iterator[Panel]:
    """Decoding, and prefill too if some request decoded nothing."""
    decoding = [sample for sample in samples if figure("decode_tps", [sample])]
    shares: dict[Metric, Sequence[Sample]] = {
        "decode_tps": decoding,
        "prefill_tps": [sample for sample in samples if not figure("decode_tps", [sample])],
    }
    for metric, own in shares.items():
        if speeds := [(s, speed) for s in own if (speed := figure(metric, [s]))]:
            height = _Scale(1.15 * max(speed for _, speed in speeds), 0)
            requests = tuple(
                Request(
                    time(sample.started_s),
                    time(_end_s(sample)),
                    height(speed),
                    f"{sample.prompt_class}: {figures.number(speed)} t/s",
                )
                for sample, speed in speeds
            )
            label = f"{metric.removesuffix('_tps')} speed of each request, t/s"
            yield Panel(label, height.ticks(4), requests=requests)


def _gauges(attempt: AttemptLog, time: _Scale, legend: dict[str, str]) -> Iterator[Panel]:
    for field, label, colour, unit in _GAUGES:
        readings: dict[str, list[tuple[float, float]]] = {}
        for point in attempt.telemetry.trace:
            if (value := getattr(point, field)) is not None:
                readings.setdefault(point.device_id, []).append((point.at_s, value / unit))
        if not (values := [value for own in readings.values() for _, value in own]):
            continue
        if field == "temperature_c":
            height = _Scale(max(values) + _ROOM_C, min(values) - _ROOM_C)
        else:
            height = _Scale(1.15 * max(values) or 1, 0)
        traces = tuple(
            Trace(legend.get(card, colour), tuple((time(s), height(value)) for s, value in own))
            for card, own in readings.items()
        )
        yield Panel(label, height.ticks(4), traces=traces)
