"""One attempt's speed and its cards' readings, on one time axis."""

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from orchestrator.reports.charts import axes as shared
from orchestrator.reports.charts import palette
from orchestrator.reports.charts.kinds import Timeline

_PANEL_PT = 112
_PANEL_COLOURS = {"°C": palette.RED, "MHz": palette.PURPLE, "W": palette.OLIVE}


def draw(figure: Figure, chart: Timeline) -> None:
    count = bool(chart.requests) + len(chart.gauges)
    shared.set_height(figure, 44 + _PANEL_PT * count)
    panels = list(figure.subplots(count, sharex=True, squeeze=False)[:, 0])
    shading = "; shaded: a measured request" * bool(chart.requests)
    panels[-1].set_xlabel(f"seconds from the start{shading}")
    panels[-1].set_xlim(0, chart.duration_s or 1)
    shared.plain_ticks(panels[-1].xaxis, 6 if shared.is_narrow(figure) else 12)
    for axes in panels:
        shared.plain_ticks(axes.yaxis, 4)
        if chart.requests:
            spans = [(r.start_s, r.end_s - r.start_s) for r in chart.requests]
            across = axes.get_xaxis_transform()
            axes.broken_barh(
                spans, (0, 1), transform=across, color=palette.BLUE, alpha=0.07, lw=0, zorder=0
            )
    if chart.requests:
        axes = panels.pop(0)
        shared.name_y_axis(axes, chart.speed_label)
        speeds = [request.speed for request in chart.requests]
        starts, ends = [r.start_s for r in chart.requests], [r.end_s for r in chart.requests]
        axes.hlines(speeds, starts, ends, color=palette.BLUE, lw=2)
        middles = [(start + end) / 2 for start, end in zip(starts, ends, strict=True)]
        axes.plot(middles, speeds, "o", color=palette.BLUE, ms=4)
        axes.set_ylim(0, max(speeds) * 1.2)
    cards = list(dict.fromkeys(trace.name for gauge in chart.gauges for trace in gauge.traces))
    entries: dict[str, Artist] = {}
    for axes, gauge in zip(panels, chart.gauges, strict=True):
        shared.name_y_axis(axes, f"{gauge.name}, {gauge.unit}")
        for trace in gauge.traces:
            colour = _PANEL_COLOURS.get(gauge.unit, palette.TEAL)
            if len(cards) > 1:
                colour, _ = palette.series_style(1 + cards.index(trace.name))
            xs, ys = [mark.x for mark in trace.marks], [mark.y for mark in trace.marks]
            marker = "o" if len(xs) == 1 else ""
            [entries[trace.name]] = axes.plot(xs, ys, color=colour, lw=1.6, marker=marker)
        low, high = axes.dataLim.intervaly
        # A steady reading must look steady, however finely it is read.
        floor = max(0, low - 10) if gauge.unit == "°C" else 0
        axes.set_ylim(floor, high + 10 if gauge.unit == "°C" else high * 1.2 or 1)
    if len(cards) > 1:
        shared.add_legend(figure, [(line, name) for name, line in entries.items()])
