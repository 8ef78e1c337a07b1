"""A study's series against what was swept, with their intervals."""

from itertools import pairwise

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from orchestrator.render.charts import axes as shared
from orchestrator.render.charts import palette
from orchestrator.render.charts.kinds import Chart

_DASHES = ((0, (5, 3)), (0, (1, 2)), (0, (6, 2, 1, 2)))


def draw(figure: Figure, chart: Chart) -> None:
    shared.set_height(figure, 260 if shared.is_narrow(figure) else 320)
    axes = figure.add_subplot()
    entries: list[tuple[Artist, str]] = []
    for index, series in enumerate(chart.series):
        colour, marker = palette.series_style(index)
        xs, ys = [mark.x for mark in series.marks], [mark.y for mark in series.marks]
        [line] = axes.plot(xs, ys, color=colour, marker=marker, zorder=3)
        entries.append((line, series.name))
        for mark in series.marks:
            if mark.low is not None and mark.high is not None:
                ends = [mark.low, mark.high]
                axes.plot([mark.x] * 2, ends, "_-", color=colour, lw=1.2, alpha=0.6, mew=1.2)
    for index, level in enumerate(chart.levels):
        dashes = _DASHES[index % len(_DASHES)]
        entries.append((axes.axhline(level.y, color=palette.MUTED, lw=1.2, ls=dashes), level.name))
    _y_axis(axes, chart)
    _x_axis(axes, chart, most_ticks=7 if shared.is_narrow(figure) else 14)
    if entries:
        shared.add_legend(figure, entries)


def _y_axis(axes: Axes, chart: Chart) -> None:
    if not chart.title_names_y:
        shared.name_y_axis(axes, chart.y_label)
    ys = [mark.y for series in chart.series for mark in series.marks]
    ys += [level.y for level in chart.levels]
    if chart.y_unit == "number":
        shared.plain_ticks(axes.yaxis, 6)
        shared.span_speeds(axes, ys, least_share=0.2)
    elif chart.y_unit == "share":
        shared.percent_ticks(axes.yaxis, signed=False, most=6)
        axes.set_ylim(0, 1.04)
    else:
        shared.percent_ticks(axes.yaxis, signed=True)
        axes.axhline(0, color=palette.RULE, lw=1)
        axes.set_ylim(shared.span_of_gains(ys, axes.dataLim.intervaly))


def _x_axis(axes: Axes, chart: Chart, most_ticks: int) -> None:
    axes.set_xlabel(shared.label(chart.x_label, 320))
    xs = sorted({mark.x for series in chart.series for mark in series.marks})
    ratios = {round(b / a, 6) for a, b in pairwise(xs)} if xs and xs[0] > 0 else set()
    if len(xs) > 3 and len(ratios) == 1:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xticks(xs[:: -(-len(xs) // most_ticks)])
    else:
        axes.set_xticks(_spaced(xs, most_ticks))
    in_kibi = bool(xs) and xs[-1] >= 4096 and all(x % 256 == 0 for x in xs)
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{x / 1024:g}k" if in_kibi and x >= 1024 else f"{x:g}")
    )


def _spaced(xs: list[float], most: int) -> list[float]:
    """The values that were measured, but for those whose labels would touch."""
    kept = xs[:1]
    gap = (xs[-1] - xs[0]) / (most * 1.5) if xs else 0
    if xs and all(x == int(x) and 0 <= x < 100 for x in xs):
        gap /= 2
    for x in xs[1:]:
        if x - kept[-1] >= gap:
            kept.append(x)
    return kept
