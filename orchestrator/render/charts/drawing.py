"""Turns a chart into a PNG file's bytes, or into SVG to be put inside a page."""

import hashlib
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
from matplotlib.figure import Figure

from orchestrator.render.charts import axes, commits, gains, lines, palette, progress
from orchestrator.render.charts.kinds import Drawable, Gains, OverCommits, Progress

WIDE_PT = 900
NARROW_PT = 400
_FILE_PT = 720
_FILE_DPI = 144

_STYLE: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": palette.RULE,
    "axes.facecolor": "none",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": palette.MUTED,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": axes.FONT_PT,
    "grid.color": palette.GRID,
    "legend.borderpad": 0.35,
    "legend.columnspacing": 1.4,
    "legend.frameon": False,
    "legend.handlelength": 1.8,
    "lines.linewidth": 1.8,
    "lines.markersize": 5.5,
    # Text stays text: a page sets it in its own font, and a `$` begins no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.color": palette.INK,
    "xtick.color": palette.RULE,
    "xtick.labelcolor": palette.MUTED,
    "ytick.labelcolor": palette.MUTED,
    "ytick.major.size": 0,
}
# matplotlib's settings are global, and a server draws in several threads.
_ONE_AT_A_TIME = threading.Lock()
_LEFT_TO_THE_PAGE = ("font", "font-family", "white-space")


def png(chart: Drawable) -> bytes:
    """With its title, on white, which reads on a dark page too."""
    file = io.BytesIO()
    with _drawn(chart, _FILE_PT) as figure:
        figure.set_layout_engine("constrained", w_pad=0.18, h_pad=0.1)
        title = axes.label(chart.title, _FILE_PT * 0.8, 2)
        figure.suptitle(title, x=0.018, ha="left", fontsize=14, fontweight="bold")
        more_pt = 50 + 18 * title.count("\n")
        axes.set_height(figure, figure.get_figheight() * axes.POINTS_PER_INCH + more_pt)
        figure.savefig(file, format="png", dpi=_FILE_DPI, metadata={"Software": None})
    return file.getvalue()


@lru_cache(maxsize=256)
def svg(chart: Drawable, width_pt: int) -> str:
    """An element with no inline style, which a strict content security policy would refuse."""
    file = io.StringIO()
    with _drawn(chart, width_pt) as figure:
        figure.savefig(file, format="svg", transparent=True)
    root = ElementTree.fromstring(file.getvalue())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element[:] = [x for x in element if not x.tag.endswith(("}metadata", "}style"))]
        element.tail = None
        _with_attributes_for_style(element)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": chart.title}
    return ElementTree.tostring(root, encoding="unicode")


@contextmanager
def _drawn(chart: Drawable, width_pt: int) -> Iterator[Figure]:
    # Several charts share a page, and must not share the ids of their clip paths.
    salt = hashlib.sha256(repr((chart, width_pt)).encode()).hexdigest()
    style = matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": salt}])
    with _ONE_AT_A_TIME, style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        size = (width_pt / axes.POINTS_PER_INCH, 1)
        figure = Figure(size, dpi=axes.POINTS_PER_INCH, layout="constrained")
        if isinstance(chart, Gains):
            gains.draw(figure, chart)
        elif isinstance(chart, Progress):
            progress.draw(figure, chart)
        elif isinstance(chart, OverCommits):
            commits.draw(figure, chart)
        else:
            lines.draw(figure, chart)
        yield figure


def _with_attributes_for_style(element: ElementTree.Element) -> None:
    for declaration in element.attrib.pop("style", "").split(";"):
        name, _, value = map(str.strip, declaration.partition(":"))
        if value and name not in _LEFT_TO_THE_PAGE:
            element.set(name, value)
    for name in [name for name in element.attrib if name.startswith("{")]:
        element.set(name.rpartition("}")[2], element.attrib.pop(name))
    if element.tag == "g":
        element.attrib.pop("id", None)
