"""A figure with its interval, and figures as people read them. What is unknown is a dash."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PlainSerializer, SerializationInfo, WrapValidator

UNKNOWN = "–"
# Two noisy rounds can give ends a thousandfold apart, which fill a column and say only this.
_TOO_WIDE, _WIDEST_RATIO = "(very wide)", 10


class Scaled(float):
    """A speed that nobody measured: another config's, times a paired gain. It prints with a "≈"."""


def _read(value: object, as_float: Callable[[object], float]) -> float:
    if isinstance(value, dict) and "scaled" in value:
        return Scaled(as_float(value["scaled"]))
    return value if isinstance(value, Scaled) else as_float(value)


def _written(value: float, info: SerializationInfo) -> Any:
    """Public JSON has a plain number. A head's answer to another machine keeps the mark."""
    if not isinstance(value, Scaled):
        return value
    return {"scaled": float(value)} if info.round_trip else float(value)


Speed = Annotated[float, WrapValidator(_read), PlainSerializer(_written)]
"""For a field that may hold a `Scaled`, which pydantic would make a plain float."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure and its 95% interval; one observation has no interval."""

    value: Speed
    low: float | None = None
    high: float | None = None


def number(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if isinstance(value, Scaled):
        return f"≈{number(float(value))}"
    return f"{value:.0f}" if value >= 1000 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    return _joined(number(value), bounds(low, high))


def bounds(low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"({number(low)}–{number(high)})"


def gain(fraction: float | None) -> str:
    return UNKNOWN if fraction is None else f"{fraction:+.1%}".replace("-", "−")


def gain_span(fractions: Sequence[float]) -> str:
    """From the least to the greatest, or one figure where they read the same."""
    return " to ".join(dict.fromkeys([gain(min(fractions)), gain(max(fractions))]))


def estimate(figure: Estimate | None) -> str:
    return _joined(number(figure.value), interval(figure)) if figure else UNKNOWN


def interval(figure: Estimate) -> str:
    if isinstance(figure.value, Scaled):
        return ""
    is_wide = figure.low and figure.high and figure.high > _WIDEST_RATIO * figure.low
    return _TOO_WIDE if is_wide else bounds(figure.low, figure.high)


def ratio_interval(speedup: Estimate) -> str:
    if speedup.low is None or speedup.high is None:
        return ""
    is_wide = speedup.high > _WIDEST_RATIO * speedup.low
    return _TOO_WIDE if is_wide else f"({speedup.low:.2f}–{speedup.high:.2f})"


def gain_with_interval(change: Estimate | None) -> str:
    return _joined(gain(change.value), gain_interval(change)) if change else UNKNOWN


def gain_interval(change: Estimate) -> str:
    if change.low is None or change.high is None:
        return ""
    if 1 + change.high > _WIDEST_RATIO * (1 + change.low):
        return _TOO_WIDE
    low, high = (gain(bound).removesuffix("%") for bound in (change.low, change.high))
    return f"({low} to {high})"


def listed(items: Sequence[str], most: int = 8) -> str:
    """As "a, b and c"; a long list ends in a count."""
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else items
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def share(fraction: float | None) -> str:
    return UNKNOWN if fraction is None else f"{fraction:.0%}"


def size(count_bytes: int | None) -> str:
    if count_bytes is None:
        return UNKNOWN
    if count_bytes >= 1000 << 20:
        return f"{count_bytes / 2**30:.1f} GiB"
    return f"{count_bytes / 2**20:.{0 if count_bytes >= 10 << 20 else 1}f} MiB"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _joined(figure: str, its_interval: str) -> str:
    return f"{figure} {its_interval}" if its_interval else figure
