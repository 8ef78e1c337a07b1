"""Figures as people read them. What is unknown is a dash, never 0."""

UNKNOWN = "–"


def number(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:.0f}" if value >= 1000 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return number(value)
    return f"{number(value)} ({number(low)}–{number(high)})"


def gain(fraction: float | None) -> str:
    return UNKNOWN if fraction is None else f"{fraction:+.1%}".replace("-", "−")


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


def unit_of(metric: str) -> str:
    return "ms" if metric == "ttft_ms" else "t/s"
