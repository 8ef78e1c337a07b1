"""A lane's record over time."""

from datetime import UTC

from matplotlib.dates import AutoDateLocator, DateFormatter, date2num
from matplotlib.figure import Figure

from orchestrator.render.charts import axes as shared
from orchestrator.render.charts import palette
from orchestrator.render.charts.kinds import Progress

_SECOND = 1 / 86400
# By the days that the axis spans.
_DATE_FORMATS = (
    (300 * _SECOND, "%H:%M:%S"),
    (0.5, "%H:%M"),
    (3, "%H:%M\n%d %b"),
    (float("inf"), "%d %b\n%Y"),
)
# Numbers closer than this share of the axis would be printed over each other.
_LABEL_GAP = 0.04


def draw(figure: Figure, chart: Progress) -> None:
    shared.set_height(figure, 250 if shared.is_narrow(figure) else 300)
    axes = figure.add_subplot()
    days = [float(date2num(step.at)) for step in chart.steps]  # type: ignore[no-untyped-call]
    span = max(days[-1] - days[0], 10 * _SECOND)
    end = days[-1] + span * 0.08
    held = [(day, s.value) for day, s in zip(days, chart.steps, strict=True) if not s.retracted]
    if held:
        xs, ys = zip(*held, (end, held[-1][1]), strict=True)
        axes.step(xs, ys, where="post", color=palette.BLUE)
    labelled = float("inf")
    for day, step in reversed(list(zip(days, chart.steps, strict=True))):
        colour = palette.RED if step.retracted else palette.BLUE
        if step.low is not None and step.high is not None:
            axes.plot([day] * 2, [step.low, step.high], "_-", color=colour, lw=1.2, mew=1.2)
        axes.plot(day, step.value, "X" if step.retracted else "o", color=colour, ms=8)
        if labelled - day > _LABEL_GAP * span:
            labelled, place = day, (day, step.value)
            axes.annotate(step.label, place, (-6, 6), textcoords="offset points", ha="right")
    axes.set_xlim(days[0] - span * 0.09, end)
    shared.span_speeds(axes, [step.value for step in chart.steps], least_share=0.05)
    shared.name_y_axis(axes, chart.y_label)
    shared.plain_ticks(axes.yaxis)
    most = 5 if shared.is_narrow(figure) else 9
    dates = AutoDateLocator(UTC, minticks=2, maxticks=most)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(dates)
    written = next(written for longest, written in _DATE_FORMATS if span < longest)
    axes.xaxis.set_major_formatter(DateFormatter(written, UTC))  # type: ignore[no-untyped-call]
