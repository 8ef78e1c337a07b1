"""Each config's paired gain over its opponent, with the interval that the verdict rests on."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from orchestrator.model import figures
from orchestrator.render.charts import axes as shared
from orchestrator.render.charts import palette
from orchestrator.render.charts.kinds import Gain, Gains

_ROW_PT = 40


def draw(figure: Figure, chart: Gains) -> None:
    narrow = shared.is_narrow(figure)
    shared.set_height(figure, 56 + _ROW_PT * len(chart.rows))
    axes = figure.add_subplot()
    for at, row in enumerate(chart.rows):
        colour = palette.TONES[row.tone]
        axes.axhline(at, color=palette.GRID, lw=1, zorder=1)
        if row.low is not None and row.high is not None:
            axes.plot([row.low, row.high], [at, at], "|-", color=colour, lw=2.2, ms=8, mew=1.5)
        axes.plot(row.gain, at, "o", color=colour, ms=7)
        (_label_above if narrow else _label_beside)(axes, at, row, shared.width_pt(figure))
    axes.axvline(0, color=palette.MUTED, lw=1, zorder=1.5)
    if chart.margin:
        axes.axvspan(-chart.margin, chart.margin, color=palette.GRID, alpha=0.7, lw=0, zorder=0)
    axes.set_xlim(shared.span_of_gains([row.gain for row in chart.rows], axes.dataLim.intervalx))
    axes.set(ylim=(len(chart.rows) - 0.5, -0.7 if narrow else -0.5), yticks=[])
    shared.percent_ticks(axes.xaxis, signed=True, most=5 if narrow else 7)
    axes.set_xlabel(shared.label(chart.x_label, shared.width_pt(figure), 2))


def _label_beside(axes: Axes, at: int, row: Gain, width_pt: float) -> None:
    across = axes.get_yaxis_transform()
    name = shared.label(row.name, width_pt * 0.36, 2)
    axes.text(-0.02, at, name, ha="right", va="center", transform=across)
    axes.text(1.02, at, _said(row), va="center", color=palette.TONES[row.tone], transform=across)


def _label_above(axes: Axes, at: int, row: Gain, width_pt: float) -> None:
    """So that a long name takes no width from the intervals."""
    across = axes.get_yaxis_transform()
    backing = {"facecolor": palette.PAPER, "edgecolor": "none", "pad": 1.5}
    name, colour = shared.label(row.name, width_pt - 125), palette.TONES[row.tone]
    axes.text(0, at - 0.3, name, transform=across, bbox=backing)
    axes.text(1, at - 0.3, _said(row), ha="right", color=colour, transform=across, bbox=backing)


def _said(row: Gain) -> str:
    return f"{figures.gain(row.gain)} {row.verdict}"
