"""A lane's record over time."""

from datetime import UTC

from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure

from orchestrator.reports.charts import axes as shared
from orchestrator.reports.charts import palette
from orchestrator.reports.charts.kinds import Progress

_SECOND = 1 / 86400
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
        axes.fill_between(xs, ys, step="post", color=palette.BLUE, alpha=0.07, lw=0)
    labelled = float("inf")
    for day, step in reversed(list(zip(days, chart.steps, strict=True))):
        colour = palette.RED if step.retracted else palette.BLUE
        if step.low is not None and step.high is not None:
            axes.plot([day] * 2, [step.low, step.high], "_-", color=colour, lw=1.2, mew=1.2)
        axes.plot(day, step.value, "X" if step.retracted else "o", color=colour, ms=8)
        if labelled - day > _LABEL_GAP * span:
            labelled, top = day, (day, step.high or step.value)
            axes.annotate(step.label, top, (0, 8), textcoords="offset points", ha="center")
    axes.set(xlim=(days[0] - span * 0.05, end), ylim=(0, axes.dataLim.y1 * 1.16))
    shared.name_y_axis(axes, chart.y_label)
    shared.plain_ticks(axes.yaxis)
    most = 5 if shared.is_narrow(figure) else 9
    dates = AutoDateLocator(UTC, minticks=2, maxticks=most)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(dates)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(dates, UTC))  # type: ignore[no-untyped-call]
