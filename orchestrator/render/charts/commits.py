"""A watch's gains over the commits that it checked, with its culprits."""

import math
from itertools import pairwise

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from orchestrator.render.charts import axes as shared
from orchestrator.render.charts import palette
from orchestrator.render.charts.kinds import Culprit, OverCommits

# Closer than this, markers and bars would hide the line.
_ROOM_FOR_A_MARK_PT = 8
_ROOM_FOR_A_COMMIT_PT = 75


def draw(figure: Figure, chart: OverCommits) -> None:
    shared.set_height(figure, 260 if shared.is_narrow(figure) else 320)
    axes = figure.add_subplot()
    count, room_pt = len(chart.commits), shared.width_pt(figure) - 60
    is_roomy = room_pt / count > _ROOM_FOR_A_MARK_PT
    entries: list[tuple[Artist, str]] = []
    for index, line in enumerate(chart.lines):
        colour, marker = palette.series_style(index)
        xs, ys = [mark.x for mark in line.marks], [mark.y for mark in line.marks]
        joins = [((a.x, a.y), (b.x, b.y)) for a, b in pairwise(line.marks)]
        styles = [":" if end[0] in line.assumed else "-" for _, end in joins]
        axes.add_collection(LineCollection(joins, colors=colour, linestyles=styles))
        [key] = axes.plot([], [], color=colour, marker=marker if is_roomy else "")
        entries.append((key, line.name))
        if is_roomy:
            axes.plot(xs, ys, marker, color=colour, zorder=3)
        bounded = [(m.x, m.low, m.high) for m in line.marks if None not in (m.low, m.high)]
        if bounded:
            at, lows, highs = zip(*bounded, strict=True)
            axes.vlines(at, lows, highs, colors=colour, lw=1.2, alpha=0.6 if is_roomy else 0.15)
    shared.percent_ticks(axes.yaxis, signed=True)
    axes.axhline(0, color=palette.RULE, lw=1, zorder=1)
    ys = [mark.y for line in chart.lines for mark in line.marks]
    axes.set_ylim(shared.span_of_gains(ys, axes.dataLim.intervaly))
    if culprits := [culprit for line in chart.lines for culprit in line.culprits]:
        entries.append((_mark_culprits(axes, culprits, count, room_pt), "culprit found"))
    ticks = range(count - 1, -1, -math.ceil(count * _ROOM_FOR_A_COMMIT_PT / room_pt))
    axes.set_xticks(ticks, [chart.commits[tick] for tick in ticks])
    axes.set_xlim(-0.04 * count, count - 1 + 0.04 * count)
    axes.set_xlabel("commits that were checked")
    shared.add_legend(figure, entries)


def _mark_culprits(axes: Axes, culprits: list[Culprit], count: int, room_pt: float) -> Artist:
    """Named above the chart, the newest first, as far as there is room."""
    free_below = math.inf
    for x in sorted({culprit.x for culprit in culprits}, reverse=True):
        axes.axvline(x, color=palette.RED, lw=1, alpha=0.4, zorder=1)
        name, *others = sorted({c.name for c in culprits if c.x == x}, key=lambda n: (len(n), n))
        name += f", {len(others)} more" if others else ""
        half = (len(name) + 1) * shared.LETTER_PT / 2 * count / room_pt
        middle = min(max(x, half), count - 1 - half)
        if middle + half <= free_below:
            free_below = middle - half
            above = axes.get_xaxis_transform()
            axes.text(middle, 1.02, name, transform=above, ha="center", color=palette.RED)
    xs, ys = [culprit.x for culprit in culprits], [culprit.y for culprit in culprits]
    [crosses] = axes.plot(xs, ys, "X", color=palette.RED, mew=0, ms=12, zorder=4)
    return crosses
