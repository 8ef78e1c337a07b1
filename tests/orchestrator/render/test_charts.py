from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

from orchestrator.render.charts import palette
from orchestrator.render.charts.drawing import NARROW_PT, WIDE_PT, svg
from orchestrator.render.charts.kinds import Chart, Gain, Gains, Level, Mark, Progress, Series, Step

# A warning of matplotlib's says that a chart collapsed or that its axis is empty.
pytestmark = pytest.mark.filterwarnings("error")


def drawn(chart, width_pt=WIDE_PT):
    return ElementTree.fromstring(svg(chart, width_pt))


def texts(picture):
    return [text.text for text in picture.iter("text")]


def test_labels_stay_text():
    names = [r"$\oops$", "_first", "</text><script>", "日本\x1b"]
    lines = tuple(Series(name, (Mark(1, 2), Mark(2, 3))) for name in names)
    picture = drawn(Chart("t", "$x$", "y", lines))
    assert {"$x$", *names[:3], "日本"} <= set(texts(picture))
    assert not list(picture.iter("script"))


def test_depths_are_labelled_in_k_and_gains_in_percent():
    marks = (Mark(0, -0.05), Mark(8192, 0.02), Mark(65536, 0.1))
    labels = texts(drawn(Chart("t", "depth", "gain", (Series("a", marks),), "gain")))
    assert {"0", "8k", "64k", "−5%", "0%", "+10%"} <= set(labels)


def test_a_level_beyond_the_figures_is_on_the_axis():
    marks = (Mark(2, 71), Mark(3, 72))
    labels = texts(drawn(Chart("t", "n", "t/s", (Series("a", marks),), levels=(Level("b", 20),))))
    assert "20" in labels


def test_a_vast_interval_does_not_flatten_the_figures():
    marks = (Mark(2, 70, 0.1, 7_000_000), Mark(3, 50))
    assert "60" in texts(drawn(Chart("t", "n", "t/s", (Series("a", marks),))))
    rows = (Gain("a", 0.1, -0.9, 750, "undecided", "plain"),)
    assert "+10%" in texts(drawn(Gains("t", "x", rows, 0.01)))


MOMENT = datetime(2026, 5, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "chart",
    [
        Chart("t", "x", "y", tuple(Series("n" * 200 + str(at), (Mark(0, 0),)) for at in range(9))),
        Progress("t", "y", (Step("#1", MOMENT, 5, None, None, True),) * 2),
    ],
)
def test_odd_figures_are_drawn_in_colours_that_have_a_dark_twin(chart):
    picture = drawn(chart, NARROW_PT)
    used = {element.get(part) for element in picture.iter() for part in ("fill", "stroke")}
    assert palette.MUTED in used
    assert used <= {None, "none", *palette.DARK}
