"""What all charts share: labels, ticks and legends. Sizes are in points, a page's pixels."""

import re
from collections.abc import Iterable, Sequence
from typing import cast

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from orchestrator.render.charts import palette

FONT_PT = 12.5
POINTS_PER_INCH = 72
LETTER_PT = 0.6 * FONT_PT
_LEGEND_KEY_PT = 52
_LINE_PT = 1.5 * FONT_PT
# Two trials can give an interval a thousand times their figure. Beyond this share of the figures,
# it runs off the chart rather than flatten them.
_REACH = 0.25


def width_pt(figure: Figure) -> float:
    return figure.get_figwidth() * POINTS_PER_INCH


def is_narrow(figure: Figure) -> bool:
    return width_pt(figure) < 600


def set_height(figure: Figure, height_pt: float) -> None:
    figure.set_figheight(height_pt / POINTS_PER_INCH)


def label(text: str, room_pt: float, lines: int = 1) -> str:
    """Anybody's text, made to fit. It loses its middle: swept names differ at their end."""
    letters = max(8, int(room_pt / LETTER_PT))
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if len(text) > (most := letters * lines):
        text = f"{text[: most // 3]}…{text[-(most - most // 3 - 1) :]}"
    wrapped = [""]
    for word in re.findall(rf"[^ /]{{1,{letters}}}[ /]?|[ /]", text):
        if len((wrapped[-1] + word).rstrip()) > letters and wrapped[-1]:
            wrapped.append("")
        wrapped[-1] += word
    return "\n".join(line.strip() for line in wrapped)


def name_y_axis(axes: Axes, text: str) -> None:
    """Above the axis, where it reads level and costs a phone no width."""
    room_pt = width_pt(cast(Figure, axes.figure)) - 70
    axes.set_title(label(text, room_pt, 2), loc="left", fontsize=FONT_PT, color=palette.MUTED)


def plain_ticks(axis: Axis, most: int = 5) -> None:
    axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _minus(f"{round(value, 9) + 0:g}")))


def percent_ticks(axis: Axis, *, signed: bool, most: int = 5) -> None:
    def percent(fraction: float, _: object) -> str:
        value = round(fraction * 100, 6) + 0
        return _minus(f"{value:+g}%" if signed and value else f"{value:g}%")

    plain_ticks(axis, most)
    axis.set_major_formatter(FuncFormatter(percent))


def span_speeds(axes: Axes, speeds: Sequence[float], least_share: float) -> None:
    """Over at least that share of the highest figure, so that noise does not look like a cliff."""
    if not speeds:
        return
    low, high = _within_reach(speeds, axes.dataLim.intervaly, _REACH * max(speeds))
    span = max(high - low, least_share * high) or 1
    bottom = (low + high) / 2 - 0.62 * span
    # An axis that nearly reaches zero is read as if it did.
    axes.set_ylim(0 if bottom < span / 3 else bottom, (low + high) / 2 + 0.62 * span)


def span_of_gains(gains: Sequence[float], drawn: Iterable[float]) -> tuple[float, float]:
    """It holds zero and a percent on either side."""
    low, high = _within_reach([0, *gains], drawn, _REACH)
    low, high = min(low, -0.01), max(high, 0.01)
    return low - 0.07 * (high - low), high + 0.07 * (high - low)


def _within_reach(
    figures: Sequence[float], drawn: Iterable[float], reach: float
) -> tuple[float, float]:
    low, high = drawn
    return max(low, min(figures) - reach), min(high, max(figures) + reach)


def add_legend(figure: Figure, entries: list[tuple[Artist, str]]) -> None:
    """Under the chart, which grows to hold it."""
    room_pt = width_pt(figure)
    names = [label(name, room_pt - _LEGEND_KEY_PT, 2) for _, name in entries]
    widths = [len(name) * LETTER_PT + _LEGEND_KEY_PT for name in names]
    columns = len(names) if sum(widths) <= room_pt else max(1, int(room_pt // max(widths)))
    rows = -(-len(names) // columns) + sum(name.count("\n") for name in names)
    set_height(figure, figure.get_figheight() * POINTS_PER_INCH + rows * _LINE_PT + 16)
    handles = [handle for handle, _ in entries]
    # Given at first, a name that begins with an underscore would be left out.
    legend = figure.legend(handles, ["-"] * len(names), loc="outside lower center", ncols=columns)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _minus(text: str) -> str:
    return text.replace("-", "−")
